"""The flags for other kinds of model: many classes or tasks, lists for each user, and money."""

from __future__ import annotations

import csv
import dataclasses
from typing import Annotated, Any

from fastroc.cli.flags import KINDS, column, flag, parse_threshold
from fastroc.core.errors import InputError

Classes = Annotated[
    str | None,
    flag(KINDS, "A,B,C", "More than two classes. Name each model, as in --score 'new=new_*'."),
]


@dataclasses.dataclass(kw_only=True)
class Money:
    thresholds: Annotated[
        list[str] | None,
        flag(KINDS, "MODEL=SCORE", "A model's own threshold, for recall@threshold. Repeat."),
    ] = None
    value: Annotated[
        str | None, column(KINDS, "What each row is worth, for value_recall@flagged=0.005.")
    ] = None
    cost_fp: Annotated[
        str | None, flag(KINDS, "NUMBER|COLUMN", "What a false positive costs. The default is 1.")
    ] = None
    cost_fn: Annotated[
        str | None, flag(KINDS, "NUMBER|COLUMN", "What a false negative costs. The default is 1.")
    ] = None

    def __post_init__(self) -> None:
        costs = {"cost_fp": parse_threshold(self.cost_fp), "cost_fn": parse_threshold(self.cost_fn)}
        given = {**costs, "value": self.value, "thresholds": self._thresholds()}
        # The fields of `Asked` that these flags give.
        self.setting = {name: each for name, each in given.items() if each is not None}

    def _thresholds(self) -> dict[str, Any] | None:
        found: dict[str, Any] = {}
        for text in (each for given in self.thresholds or () for each in listed(given)):
            model, _, score = text.rpartition("=")
            if not model or model in found:
                raise InputError("--thresholds names each model once, as in --thresholds new=0.4")
            found[model] = parse_threshold(score)
        return found or None


@dataclasses.dataclass(kw_only=True)
class Kinds(Money):
    classes: Classes = None
    task: Annotated[
        list[str] | None,
        flag(KINDS, "COLUMN", "One of many labels, or a pattern, in place of --label. Repeat."),
    ] = None
    averages: Annotated[
        list[str] | None,
        flag(KINDS, "weighted|micro", "A further mean over classes or tasks. Repeat for both."),
    ] = None
    query: Annotated[
        str | None, column(KINDS, "The user or search whose list a row is in, for ndcg and mrr.")
    ] = None


def listed(text: str) -> list[str]:
    """As in a line of CSV, so that quotes keep a comma."""
    return next(csv.reader(text.splitlines()[:1] or [""], skipinitialspace=True))


def matrices(texts: list[str]) -> dict[str, Any]:
    """Each model of `--score new=new_*`, `--score new=a,b,c` or `--score list_column`."""
    found: dict[str, Any] = {}
    for text in dict.fromkeys(texts):
        name, equals, columns = text.partition("=")
        own = listed(columns if equals else text) or [""]
        if found.setdefault(name, own if len(own) > 1 else own[0]) not in (own, own[0]):
            raise InputError(f"two models are called {name!r}: give each its own name")
    return found
