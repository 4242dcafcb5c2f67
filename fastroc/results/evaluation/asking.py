"""Check what an evaluation is asked for, and make the engine's job and the tables' plan of it."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NamedTuple

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_flag, require_share
from fastroc.engine.slices.job import Job
from fastroc.inference.variance import Design
from fastroc.inputs.keys.values import KeyType
from fastroc.results.comparison import pairs_of
from fastroc.results.evaluation.setting import Setting
from fastroc.results.evaluation.tables import METHODS, RESERVED, Key, Plan, has_delong_test
from fastroc.results.roc import Roc
from fastroc.summary.summary import Summary

Function = Callable[[Roc], float]
Figures = str | Function | Sequence[str | Function]
DEFAULT_FIGURES = ("auc", "average_precision")
FIGURES_OF_QUERIES = ("group_auc", "ndcg@top=10")


class Asked(NamedTuple):
    """The arguments that mean the same for rows and for summaries."""

    figures: Figures
    baseline: str | None = None
    level: float | None = None
    method: str = "influence"
    differences: bool = True
    thresholds: Any = None
    value: Any = None
    cost_fp: Any = 1
    cost_fn: Any = 1

    def setting(self, classes: int = 0, has_queries: bool = False) -> Setting:
        return Setting(
            self.thresholds, self.value, self.cost_fp, self.cost_fn, classes, has_queries
        )

    def planned(
        self, models: tuple[str, ...], design: Design, of_rows: Setting | None = None
    ) -> tuple[Job, Plan]:
        """The plan has no keys yet. Summaries have no setting `of_rows`."""
        asked, baseline, setting = _by_name(self.figures), self.baseline, of_rows or self.setting()
        level = None if self.level is None else require_share("level", self.level, ends=False)
        pairs = pairs_of(models, baseline) if baseline is not None or len(models) > 1 else []
        pairs = pairs if require_flag("differences", self.differences) else []
        functions = {name: each for name, each in asked.items() if callable(each)}
        named = {name: setting.figures(name, models) for name in asked if name not in functions}
        setting.require_used()
        if setting.amounts and not of_rows:
            keyword = Option(next(iter(setting.amounts)))
            raise InputError(keyword, " names a column, and a summary holds no rows")
        named = dict(sorted(named.items(), key=lambda item: setting.rank(item[1][0])))
        figures = tuple(each[0] for each in named.values())
        require_choice("method", self.method, METHODS)
        if self.method == "delong" and not any(map(has_delong_test, figures)):
            raise InputError(
                Option("method", "delong"), " is for the AUC: add 'auc' to the figures"
            )
        values = [functools.partial(_value_of, each) for each in functions.values()]
        job = Job(len(models), list(named.values()), design if level else None, pairs, values)
        return job, Plan(
            models,
            tuple(asked),
            tuple(map([*named, *functions].index, asked)),
            figures,
            (*(each.better for each in figures), *map(_better_of, functions.values())),
            tuple(pairs),
            (),
            level,
            design,
            self.method,
        )


def with_keys(
    plan: Plan, names: Sequence[str], types: Sequence[KeyType], reserved: frozenset[str] = RESERVED
) -> Plan:
    reserved |= {"target"} if plan.targets else set()

    def column_for(name: str) -> str:
        column = name
        while column in reserved or (column != name and column in names):
            column = f"key_{column}"
        return column

    return dataclasses.replace(plan, keys=tuple(map(Key, names, map(column_for, names), types)))


def _by_name(figures: object) -> dict[str, str | Function]:
    listed = [figures] if isinstance(figures, str) or callable(figures) else figures
    if not isinstance(listed, list | tuple):
        raise InputError(Option("figures"), " must be a list of names, as in ['auc', 'brier']")
    named = {getattr(f, "__name__", str(f)) if callable(f) else str(f): f for f in listed}
    if not named or len(named) < len(listed):
        raise InputError("name at least one figure, and each only once")
    return named


def _value_of(function: Function, summary: Summary) -> float:
    value = function(Roc(summary))
    if not isinstance(value, Real) and not hasattr(value, "__float__"):
        raise TypeError(f"a figure must be one number, but {function!r} gave {value!r}")
    return float(value)


def _better_of(function: Function) -> str:
    better = getattr(function, "better", "neither")
    if better not in ("higher", "lower", "neither"):
        raise InputError(
            f"a function's attribute better is 'higher' or 'lower', and not {better!r}"
        )
    return better
