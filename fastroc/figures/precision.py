"""Areas under the precision-recall curve."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.figures.figure import (
    Caveats,
    Figure,
    Fit,
    Partial,
    added,
    register,
    units_of,
    value_on,
)
from fastroc.figures.support import POSITIVES, Sample, Support
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.stats.sums import add, unit_of
from fastroc.summary.block import Block, Mass
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary
from fastroc.summary.sums import Part, part_sum, whole_sum

STRIP = 256
FEW_NEGATIVES = 50  # for a note: as many negatives as weigh what all positives do

U = np.uint64


@dataclass(frozen=True)
class AveragePrecision(Figure):
    """The precision at each threshold, times the recall that is gained there."""

    limits = 0.0, 1.0
    needs_every_score = False
    caveats = Caveats(
        ("each negative weighs much, so the value runs high and the interval may miss",)
    )

    def partial(self, block: Segments) -> Partial:
        sums = np.empty((4, block.count))
        _sum_precisions(
            block.pos, block.neg, block.starts, block.above, units_of(block.total[0]), sums
        )
        return list(sums)

    def finish(self, parts: Partial, total: Array) -> Fit:
        value = np.minimum(1.0, added(*parts[:2]) / (total[0] * units_of(total[0])))
        pulls = np.stack(parts[2:], axis=1)
        return Fit(value, np.concatenate([pulls[::-1].cumsum(axis=0)[::-1], 0 * pulls[:1]]))

    def support(self, fit: Fit, sample: Sample) -> Support:
        found = sample.of_smaller_class()
        rows = np.fmin(found.rows, sample.in_heavier_rows(sample.mass[POSITIVES]))
        return found._replace(rows=rows, remark=sample.has_heavy_negatives & (rows < FEW_NEGATIVES))

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        """A row changes the precision of every positive at or below its score."""
        out, through = np.empty((2, len(block.keys))), block.total - block.below
        later = np.ascontiguousarray(fit.state[block.number + 1])
        _pull(block.pos, block.neg, block.starts, through, block.total[0], fit.value, later, out)
        return out[0], out[1]


register("average_precision", AveragePrecision)


@kernel
def _sum_precisions(
    pos: Array, neg: Array, starts: Array, above: Array, units: Array, out: Out
) -> None:
    _add_precisions(pos, neg, starts, above, units, out)


@kernel
def _of_whole(pos: Array, neg: Array, positives: float) -> float:
    sums, unit = np.empty((4, 1)), unit_of(positives)
    above = np.zeros((2, 1), pos.dtype)
    _add_precisions(pos, neg, np.arange(2) * len(pos), above, np.full(1, unit), sums)
    return float(min(1.0, (sums[0, 0] + sums[1, 0]) / (positives * unit)))


@helper
def _add_precisions(
    pos: Array, neg: Array, starts: Array, above: Array, units: Array, out: Out
) -> None:
    """Store the sum in two parts; then how much one more positive above all these entries would
    raise it, and how much one more negative would lower it.
    """
    places = np.empty(STRIP, np.int64)
    flagged = np.empty((2, STRIP), pos.dtype)
    for s in range(len(units)):
        tp, fp = above[0, s], above[1, s]
        tp_lost = fp_lost = tp * 0
        total = lost = up = down = 0.0
        for first in range(starts[s], starts[s + 1], STRIP):
            found = 0  # the entries with positives, which are gathered without a branch
            for i in range(first, min(first + STRIP, starts[s + 1])):
                tp, tp_lost = add(tp, tp_lost, pos[U(i)])
                fp, fp_lost = add(fp, fp_lost, neg[U(i)])
                places[U(found)], flagged[0, U(found)], flagged[1, U(found)] = (
                    i,
                    tp + tp_lost,
                    fp + fp_lost,
                )
                found += int(pos[U(i)] > 0)
            for k in range(found):
                mass, rows = pos[U(places[k])], flagged[0, k] + flagged[1, k]
                precision = flagged[0, k] / rows
                total, lost = add(total, lost, mass * units[s] * precision)
                up += mass / rows * (1 - precision)
                down += mass / rows * precision
        out[0, s], out[1, s], out[2, s], out[3, s] = total, lost, up, down


@kernel
def _pull(
    pos: Array,
    neg: Array,
    starts: Array,
    through: Array,
    positives: Array,
    values: Array,
    later: Array,
    out: Out,
) -> None:
    for s in range(len(values)):
        tp, fp, up, down = through[0, s], through[1, s], later[0, s], later[1, s]
        value, per_pos = values[s], 1.0 / np.float64(positives[s])
        for i in range(starts[s + 1] - 1, starts[s] - 1, -1):
            mass = pos[U(i)]
            # Sums of weights may lose their last digits on the way back.
            tp, fp = max(tp, mass), max(fp, neg[U(i)])
            per_row = 1.0 / np.float64(tp + fp) if tp + fp else 0.0
            precision = tp * per_row
            up += mass * per_row * (1 - precision)
            down += mass * per_row * precision
            out[0, U(i)], out[1, U(i)] = (precision - value + up) * per_pos, -down * per_pos
            tp -= mass
            fp -= neg[U(i)]


def average_precision_of(block: Block, total: Mass) -> float:
    """What `AveragePrecision` gives when all rows are one block, in one call."""
    return _of_whole(block.pos, block.neg, float(total.pos))


def average_precision(summary: Summary) -> float:
    summary.require_exact("the average precision")
    summary.require_classes()
    if (block := summary.only_block) is None:
        return value_on(summary, AveragePrecision())
    return average_precision_of(block, summary.total)


def interpolated_area(summary: Summary) -> float:
    """Trapezoids through the best precision at each recall, from precision 1 at recall 0.

    A step of more than two positives gets a point for each (Davis and Goadrich 2006).
    """
    summary.require_exact("the precision-recall area")
    summary.require_classes()
    if summary.metadata.weighted and summary.metadata.weight_kind != "counts":
        raise InputError("this area steps row by row, so needs ", Option("weight_kind", "counts"))
    parts, before = [], np.zeros(2)
    for first, inner, last in filter(None, summary.map(_inner_trapezoids)):
        parts += [inner, _trapezoids(*np.stack([before, first], axis=1))]
        before = last
    return min(1.0, whole_sum(parts) / float(summary.total.pos))


def _inner_trapezoids(segment: Segments) -> tuple[Array, Part, Array] | None:
    points = np.stack([segment.tp, segment.fp], dtype=np.float64)[:, segment.pos > 0]
    return (points[:, 0], _trapezoids(*points), points[:, -1]) if points.size else None


def _trapezoids(tp: Array, fp: Array) -> Part:
    precision = np.divide(tp, tp + fp, out=np.ones(len(tp)), where=tp > 0)
    gain, before, after = np.diff(tp), precision[:-1], precision[1:]
    areas = gain * (before + after) / 2
    if len(wide := np.flatnonzero(gain > 2)):
        # The x-th positive has the precision (tp + x) / (rate * (start + x)).
        gain, rate = gain[wide], 1 + np.diff(fp)[wide] / gain[wide]
        start = (tp + fp)[wide] / rate
        precisions = (gain + (tp[wide] - start) * _harmonic(start + 1, gain)) / rate
        areas[wide] = precisions + (before - after)[wide] / 2
    return part_sum(areas)


def _harmonic(first: Array, count: Array) -> Array:
    """1 / first + 1 / (first + 1) + ..., for `count` terms."""
    from scipy.special import digamma

    end = first + count
    far = np.log1p(count / first) + count / (2 * first * end) + (first**-2 - end**-2) / 12
    near = digamma(end) - digamma(first)  # which cancels far out
    return np.asarray(np.where(first > 1000, far, near))
