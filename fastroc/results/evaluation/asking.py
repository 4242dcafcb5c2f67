"""Check what an evaluation is asked for, and make the engine's job and the tables' plan of it."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from numbers import Real
from typing import NamedTuple

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_flag, require_share
from fastroc.engine.slices.job import Job
from fastroc.figures.registry import figure_named
from fastroc.inference.variance import Design
from fastroc.inputs.keys.values import KeyType
from fastroc.results.comparison import pairs_of
from fastroc.results.evaluation.tables import METHODS, RESERVED, Key, Plan, has_delong_test
from fastroc.results.roc import Roc
from fastroc.summary.summary import Summary

Function = Callable[[Roc], float]
Figures = str | Function | Sequence[str | Function]
DEFAULT_FIGURES = ("auc", "average_precision")


class Asked(NamedTuple):
    """The arguments that mean the same for rows and for summaries."""

    figures: Figures
    baseline: str | None = None
    level: float | None = None
    method: str = "influence"
    differences: bool = True

    def planned(self, models: tuple[str, ...], design: Design) -> tuple[Job, Plan]:
        """The plan has no keys yet."""
        asked, baseline = _by_name(self.figures), self.baseline
        level = None if self.level is None else require_share("level", self.level, ends=False)
        pairs = pairs_of(models, baseline) if baseline is not None or len(models) > 1 else []
        pairs = pairs if require_flag("differences", self.differences) else []
        named = [figure_named(figure) for figure in asked.values() if not callable(figure)]
        require_choice("method", self.method, METHODS)
        if self.method == "delong" and not any(map(has_delong_test, named)):
            raise InputError(
                Option("method", "delong"), " is for the AUC: add 'auc' to the figures"
            )
        functions = [functools.partial(_value_of, f) for f in asked.values() if callable(f)]
        figures = [[figure] * len(models) for figure in named]
        order = sorted(asked, key=lambda name: callable(asked[name]))
        places = tuple(map(order.index, asked))
        return (
            Job(len(models), figures, design if level else None, pairs, functions),
            Plan(
                models,
                tuple(asked),
                places,
                tuple(named),
                tuple(pairs),
                (),
                level,
                design,
                self.method,
            ),
        )


def with_keys(
    plan: Plan, names: Sequence[str], types: Sequence[KeyType], reserved: frozenset[str] = RESERVED
) -> Plan:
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
