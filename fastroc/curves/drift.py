"""How far two sets of scores differ: the population stability index (PSI) and KS.

The reference becomes the negative class of one summary, and the current scores its positive
class. Both figures are then questions put to its blocks, at any size.
"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.figures.figure import value_on
from fastroc.figures.ks import Ks
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.scale import Scale
from fastroc.summary.block import Block
from fastroc.summary.builders.collector import Collector
from fastroc.summary.metadata import Metadata
from fastroc.summary.runs import summed
from fastroc.summary.segments import Segments
from fastroc.summary.store import RunStore
from fastroc.summary.summary import Summary

CHANCE_LEVEL = 0.95
_EMPTY_BIN_ROWS = 0.5  # what an empty bin counts as, so that its logarithm is finite
_ROUNDING = 1e-9  # of sums of weights, which must not move a score past a quantile


class Shift(NamedTuple):
    psi: float
    ks: float
    psi_by_chance: float | None
    ks_by_chance: float | None
    exact: bool
    bins: dict[str, Array]


class Scores(NamedTuple):
    """One set of scores, without its labels."""

    metadata: Metadata
    level: int  # of a sketch
    mass: float
    independent_rows: float | None
    blocks: Iterable[tuple[Any, ...]]  # keys, masses and, in a sketch, first keys; read once
    store: RunStore | None = None  # the same scores, if their runs can serve as they are

    @classmethod
    def of(cls, summary: Summary, options: Options) -> Scores:
        blocks = (
            (block.keys, block.pos + block.neg, *([block.firsts] if summary.level else []))
            for block in summary.blocks()
        )
        size = _independent_rows(summary, options)
        store = summary.store if isinstance(summary.store, RunStore) else None
        return cls(summary.metadata, summary.level, sum(summary.total), size, blocks, store)


def shift(reference: Scores, current: Scores, bins: int, options: Options) -> Shift:
    """Compare two sets that both have rows."""
    both = _as_classes(_rounded(reference, current), _rounded(current, reference), options)
    low, high, masses = _binned(both, bins)
    sizes = [reference.independent_rows, current.independent_rows]
    shares = masses / masses.sum(axis=1, keepdims=True)
    rows = [
        [size or side.metadata.positive_rows + side.metadata.negative_rows]
        for size, side in zip(sizes, (reference, current), strict=True)
    ]
    before, after = np.where(shares > 0, shares, _EMPTY_BIN_ROWS / np.maximum(rows, 1))
    # Half a row of a small set can be a greater share than the other set has there.
    before = np.where(shares[0] > 0, before, np.minimum(before, after))
    after = np.where(shares[1] > 0, after, np.minimum(before, after))
    terms = (after - before) * np.log(after / before)
    table = {
        "bin": np.arange(1, len(low) + 1),
        "low": low,
        "high": high,
        "reference_rows": masses[0],
        "current_rows": masses[1],
        "reference_share": shares[0],
        "current_share": shares[1],
        "psi": terms,
    }
    # A sketch's buckets are taken as ties, which can only lower KS.
    ks = value_on(both, Ks())
    return Shift(
        math.fsum(terms), ks, *_by_chance(sizes[0], sizes[1], len(low)), not both.level, table
    )


def _rounded(own: Scores, other: Scores) -> Scores:
    """Floats in the other set's type, if that is narrower: a float32's 0.1 is a CSV file's 0.1."""
    wide, narrow = own.metadata.scale, other.metadata.scale
    if not (wide.floats and narrow.floats) or narrow.dtype.itemsize >= wide.dtype.itemsize:
        return own
    if own.level:  # a sketch's buckets are wider than any rounding
        return own
    scale = dataclasses.replace(narrow, direction=wide.direction)
    metadata = dataclasses.replace(own.metadata, scale=scale)
    return own._replace(metadata=metadata, blocks=_rounded_blocks(own, scale), store=None)


def _rounded_blocks(scores: Scores, scale: Scale) -> Iterator[tuple[Array, Array]]:
    """Each block's last score waits for the next block, whose first may round to the same."""
    waiting: list[tuple[Array, Array]] = []
    for keys, mass in scores.blocks:
        with np.errstate(over="ignore"):
            values = scores.metadata.scale.shown(keys).astype(scale.dtype).astype(np.float32)
        keys, mass = map(np.concatenate, zip(*waiting, (scale.keys(values), mass), strict=True))
        keys, starts = np.unique(keys, return_index=True)
        mass = summed(mass, np.append(starts, len(mass)))
        if len(keys) > 1:
            yield keys[:-1], mass[:-1]
        waiting = [(keys[-1:], mass[-1:])]
    yield from waiting


def _as_classes(reference: Scores, current: Scores, options: Options) -> Summary:
    sides = reference.metadata, current.metadata
    blank = Metadata(
        reference.metadata.scale,
        Labels(frozenset({False, True})),
        approximate=any(side.approximate for side in sides),
        weighted=any(side.weighted for side in sides),
    )
    budget = Budget.of(options.memory or STREAM_MEMORY)
    are_alike = all((side.scale, side.weighted) == (blank.scale, blank.weighted) for side in sides)
    if reference.store and current.store and are_alike and not blank.approximate:
        layers = [
            tuple(run._replace(positive=bool(positive)) for run in layer)
            for positive, store in enumerate((reference.store, current.store))
            for layer in store.layers
        ]
        store = RunStore(layers, blank.weighted, budget, options.threads)
        return Summary(blank, store, options, budget)
    collector = Collector(blank, options, budget)
    for positive, side in enumerate((reference, current)):
        metadata = dataclasses.replace(blank, scale=side.metadata.scale, rows=side.metadata.rows)
        collector.add_blocks(metadata, _one_class(side, bool(positive), blank.weighted), side.level)
    return collector.summary()


def _one_class(scores: Scores, positive: bool, weighted: bool) -> Iterator[Block]:
    for keys, mass, *firsts in scores.blocks:
        mass = mass.astype(np.float64 if weighted else np.int64, copy=False)
        masses = (mass, np.zeros_like(mass))[:: 1 if positive else -1]
        # Neither figure uses squared weights, but a weighted block must have some.
        squares = masses if weighted and not scores.level else (None, None)
        yield Block(keys, masses[0], masses[1], squares[0], squares[1], *firsts)


def _bins_of_block(bins: int, segment: Segments) -> tuple[Array, ...]:
    """A bin ends with the score at which the reference reaches a quantile."""
    ascending = segment.scale.direction == "lower"

    def quantiles_reached(mass: Array) -> Array:
        if segment.weighted or segment.whole.neg * bins >= 2**63:
            reached = (mass / segment.whole.neg * bins + _ROUNDING).astype(np.int64)
        else:
            reached = mass * bins // segment.whole.neg
        return np.asarray(np.minimum(reached, bins - 1))

    firsts = segment.keys if segment.block.firsts is None else segment.block.firsts
    outside = (segment.above if ascending else segment.below)[1]
    masses = segment.total - segment.above - segment.below
    if (
        not segment.weighted
        and len(set(quantiles_reached(outside + masses[1] * np.arange(2)))) == 1
    ):
        return quantiles_reached(outside), firsts[:1], segment.keys[-1:], masses[1], masses[0]
    through = segment.fp if ascending else segment.tn + segment.neg
    number = quantiles_reached(through - segment.neg)
    # A tie that holds several quantiles gets a bin to itself, so that a move below it shows too.
    number += quantiles_reached(through) - number > 1
    return _joined(number, firsts, segment.keys, segment.neg, segment.pos)


def _joined(number: Array, firsts: Array, lasts: Array, *masses: Array) -> tuple[Array, ...]:
    starts = np.flatnonzero(np.diff(number, prepend=-1, append=-1))
    sums = (summed(mass, starts) for mass in masses)
    return number[starts[:-1]], firsts[starts[:-1]], lasts[starts[1:] - 1], *sums


def _binned(both: Summary, bins: int) -> tuple[Array, Array, Array]:
    """Each bin's least and greatest score, and a row of masses for each set. Lowest bin first."""
    both.prepare(question := functools.partial(_bins_of_block, bins), Ks())
    parts = both.parts(question)
    _, firsts, lasts, *masses = _joined(*map(np.concatenate, zip(*parts, strict=True)))
    firsts, lasts = both.scale.shown(firsts), both.scale.shown(lasts)
    if both.scale.direction == "lower":
        return firsts, lasts, np.stack(masses)
    return lasts[::-1], firsts[::-1], np.stack(masses)[:, ::-1]


def _independent_rows(summary: Summary, options: Options) -> float | None:
    """How many unweighted rows would vary as much; None if the weights' meaning is not known."""
    metadata, total = summary.metadata, sum(summary.total)
    kind = (options.weight_kind or metadata.weight_kind) if metadata.weighted else "counts"
    if kind == "sampling" and not summary.level:
        return float(total / (math.fsum(summary.map(_squared_weights)) / total))
    return float(total) if kind == "counts" else None


def _squared_weights(segment: Segments) -> float:
    return float(np.sum([segment.block.pos_squares, segment.block.neg_squares]))


def _by_chance(n: float | None, m: float | None, bins: int) -> tuple[float | None, float | None]:
    """The PSI and the KS that two samples of one population pass once in twenty times."""
    from scipy.special import chdtri, kolmogi

    if n is None or m is None:
        return None, None
    noise = 1 / n + 1 / m
    psi = noise * float(chdtri(bins - 1, 1 - CHANCE_LEVEL)) if bins > 1 else 0.0
    return psi, min(1.0, math.sqrt(noise) * float(kolmogi(1 - CHANCE_LEVEL)))
