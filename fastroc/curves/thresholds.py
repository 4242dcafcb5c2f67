"""Choose a threshold: the best by a rule, or the best that meets constraints."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, get_args

import numpy as np

from fastroc.core.choices import ThresholdRule
from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_share
from fastroc.core.types import Array
from fastroc.curves.confusion import Confusion
from fastroc.curves.points import Points
from fastroc.curves.promising import promising_blocks, promising_points
from fastroc.figures.measures import Cells, Parameters, measure
from fastroc.inference import binomial
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

# Values to maximise: the first, then the next among equals. NaN rules a point out.
Objective = Callable[[Segments | Points], list[Array]]

WEIGHTED_BITS = 44
WEIGHTED_SLACK = 1e-15  # relative: three rows of ten are 0.3, whatever each weighs
SUBTRACTION_SLACK = 2.0**-52  # absolute: 1 - 0.9 falls short of 0.1 by less than this
RULES = get_args(ThresholdRule)
CONSTRAINTS = {
    "max_fpr": "fpr",
    "min_recall": "tpr",
    "min_precision": "precision",
    "max_flagged": "flagged",
}


def _best_row(objective: Objective, points: Segments | Points) -> Array:
    """The first best row, or none."""
    values = objective(points)
    if points.tp.dtype.kind == "f":
        values = list(map(_blurred, values))
    rows = np.flatnonzero(values[0] == values[0])
    for value in values if len(rows) else ():
        rows = rows[value[rows] == value[rows].max()]
    return rows[:1]


def _blurred(values: Array) -> Array:
    """Drop the last bits, in which sums of weights that should be equal differ."""
    fractions, exponents = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fractions * 2**WEIGHTED_BITS), exponents - WEIGHTED_BITS))


def _best_of(objective: Objective, is_rule: bool, segment: Segments) -> Points:
    points = promising_points(segment, objective) if is_rule else segment
    return Points.of(points, _best_row(objective, points))


def _best(summary: Summary, objective: Objective, is_rule: bool = False) -> Confusion | None:
    summary.require_exact("a best threshold")
    summary.require_classes()
    blocks = promising_blocks(summary, objective) if is_rule else None
    candidates = summary.map(functools.partial(_best_of, objective, is_rule), blocks)
    points = Points.joined([Points.origin(summary), *candidates])
    for row in _best_row(objective, points).tolist():
        key = points.keys[row] if row else summary.store.firsts[0]
        return points.confusion(summary, row, summary.scale.score(key), strict=not row)
    return None


def best_threshold(
    summary: Summary, rule: str, parameters: Parameters, prevalence: float | None
) -> Confusion:
    other_names = {"f1": "f", "f_beta": "f", "fbeta": "f", "topleft": "closest_topleft"}
    rule = other_names.get(rule, rule) if isinstance(rule, str) else rule
    require_choice("rule", rule, RULES)
    if prevalence is not None:
        prevalence = require_share("prevalence", prevalence, ends=False)
    costed = (parameters.cost_fp, parameters.cost_fn, prevalence) != (1, 1, None)
    if costed and rule != "cost":
        raise InputError("costs and a prevalence need ", Option("rule", "cost"))
    if parameters.beta != 1 and rule != "f":
        raise InputError(Option("beta"), " needs ", Option("rule", "f"))
    best = _best(summary, functools.partial(_by_rule, rule, parameters, prevalence), is_rule=True)
    assert best is not None
    setting = best._setting._replace(parameters=parameters, prevalence=prevalence)
    return dataclasses.replace(best, setting=setting)


def _by_rule(
    rule: str, given: Parameters, prevalence: float | None, points: Segments | Points
) -> list[Array]:
    """Products in place of rates, so that points that are equally good compare equal."""
    c = Cells(points, given).wide
    if rule == "youden":
        return [-(c.fp * c.pos + c.fn * c.neg)]
    if rule == "closest_topleft":
        return [-((c.fp * c.pos) ** 2 + (c.fn * c.neg) ** 2)]
    if rule == "f":
        return [measure("f", c)]
    if prevalence is None:
        return [-(given.cost_fp * c.fp + given.cost_fn * c.fn)]
    alarms, misses = given.cost_fp * (1 - prevalence), given.cost_fn * prevalence
    return [-(alarms * (c.fp * c.pos) + misses * (c.fn * c.neg))]


def threshold_for(
    summary: Summary, asked: Mapping[str, Any], confidence: float | None, weight_kind: str | None
) -> Confusion:
    """The most recall within the constraints or, if recall is one, the fewest false positives."""
    if not asked:
        raise InputError(f"give a constraint: {', '.join(CONSTRAINTS)} or min_specificity")
    limits = [_limit(name, value) for name, value in asked.items()]
    if confidence is not None:
        limits = [_sure_limit(summary, asked, confidence, weight_kind)]
    best = _best(summary, functools.partial(_within, limits, "min_recall" in asked))
    if best is None:
        named: list[Any] = [part for item in asked.items() for part in (" and ", Option(*item))]
        raise InputError("no threshold meets ", *named[1:], ": loosen the constraint")
    return best


def _limit(name: str, value: object) -> tuple[str, bool, float]:
    """A constraint's measure, whether it is at most the limit, and the limit."""
    share, at_most = require_share(name, value), name.startswith("max")
    if name == "min_specificity":
        name, share, at_most = "max_fpr", _complement(share), True
    slack = min(SUBTRACTION_SLACK, 1e-3 * share, 1e-3 * (1 - share))  # 0 and 1 stay exact
    return CONSTRAINTS[name], at_most, share + slack if at_most else share - slack


def _complement(share: float) -> float:
    """1 less the share as it is written, so that 0.9 gives just 0.1."""
    return float(1 - Decimal(repr(float(share))))


def _within(
    limits: list[tuple[str, bool, float]], spare_negatives: bool, points: Segments | Points
) -> list[Array]:
    cells = Cells(points, Parameters())
    met = np.ones(len(points.keys), bool)
    for name, at_most, limit in limits:
        value, slack = measure(name, cells), limit * WEIGHTED_SLACK * (cells.tp.dtype.kind == "f")
        met &= value <= limit + slack if at_most else value >= limit - slack * (limit < 1)
    first, second = (-cells.fp, cells.tp) if spare_negatives else (cells.tp, -cells.fp)
    return [np.where(met, first, np.nan), second]


def _sure_limit(
    summary: Summary, asked: Mapping[str, Any], confidence: float, weight_kind: str | None
) -> tuple[str, bool, float]:
    """The errors to allow in these rows, so that the constraint holds for new ones."""
    confidence = require_share("confidence", confidence, ends=False)
    if list(asked) not in (["max_fpr"], ["min_specificity"], ["min_recall"]):
        raise InputError(
            Option("confidence"), " needs max_fpr alone, min_specificity alone, or min_recall alone"
        )
    binomial.require_counts(weight_kind)
    summary.require_classes()
    ((name, value),) = asked.items()
    on_fpr, rate = name != "min_recall", value if name == "max_fpr" else _complement(value)
    rows = summary.total.neg if on_fpr else summary.total.pos
    errors = binomial.most_errors(rows, rate, confidence)
    if errors < 0:
        named = "no threshold meets ", Option(name, value), f" with confidence {confidence}: "
        if not rate:
            raise InputError(*named, "no number of rows can show that there are no errors at all")
        enough = math.ceil(math.log1p(-confidence) / math.log1p(-rate))
        kind = "negatives" if on_fpr else "positives"
        raise InputError(*named, f"that takes {enough:,} {kind}, and there are {rows:,}")
    return "fp" if on_fpr else "fn", True, errors
