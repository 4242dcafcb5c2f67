"""What every part of `Roc` builds on: the summary, and its totals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastroc.analysis.estimate import known_weight_kind
from fastroc.errors import InputError
from fastroc.summary.summary import Summary


class Totals:
    _summary: Summary

    def __init__(self, summary: Summary) -> None:
        vars(self)["_summary"] = summary

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a Roc cannot be changed")

    @property
    def positives(self) -> Any:
        """The number of positive rows, or the sum of their weights."""
        return self._summary.total.pos

    @property
    def negatives(self) -> Any:
        """The number of negative rows, or the sum of their weights."""
        return self._summary.total.neg

    @property
    def rows(self) -> int:
        """The rows used."""
        return self._summary.facts.rows

    @property
    def dropped(self) -> int:
        """The rows left out as missing."""
        return self._summary.facts.dropped

    @property
    def exact(self) -> bool:
        """False for a sketch that has joined different scores."""
        return not self._summary.level

    @property
    def weighted(self) -> bool:
        return self._summary.facts.weighted

    @property
    def classes(self) -> tuple[Any, Any]:
        """The negative and the positive label; None for one that was not seen."""
        return self._summary.facts.labels.classes

    @property
    def direction(self) -> str:
        return self._summary.scale.direction

    @property
    def name(self) -> str | None:
        """The score column's name, if it had one."""
        return self._summary.facts.name

    def _weight_kind(self, asked: str | None) -> str | None:
        return known_weight_kind(self.weighted, self._summary.facts.weight_kind, asked)


def summaries_of(rocs: Iterable[Totals]) -> Iterator[Summary]:
    if not isinstance(rocs, Iterable):
        raise InputError(f"expected a list of Rocs, not a {type(rocs).__name__}")
    for each in rocs.values() if isinstance(rocs, Mapping) else rocs:
        if not isinstance(each, Totals):
            raise InputError(f"expected a Roc, not a {type(each).__name__}: see roc() and load()")
        yield each._summary
