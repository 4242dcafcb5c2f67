"""A candidate is a slice that up to three conditions describe. Here are its rows and findings."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Scorer
from fastroc.inputs.keys.values import KeyType
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale


class Bins(NamedTuple):
    """A condition: that a row is in one of these bins of a view."""

    low: int
    high: int  # the first that it does not hold

    def overlaps(self, other: Bins) -> bool:
        return self.low < other.high and other.low < self.high


# By the view's number. With no condition, it is all rows.
Candidate: TypeAlias = dict[int, Bins]


def is_in(candidate: Candidate, rows: Rows) -> Array:
    """For rows whose keys are their bins."""
    inside = np.ones(rows.length, bool)
    for view, (low, high) in candidate.items():
        inside &= rows.keys[view] - np.uint16(low) < high - low  # lower bins wrap around
    return inside


def is_outside(candidates: Sequence[Candidate], rows: Rows) -> Array:
    outside = np.ones(rows.length, bool)
    for candidate in candidates:
        outside &= ~is_in(candidate, rows)
    return outside


def overlaps(data: Dataset, candidates: Sequence[Candidate]) -> Array:
    """For each pair, whether they share a row."""
    shared = np.zeros((len(candidates), len(candidates)), bool)
    for rows in data.batches() if len(candidates) > 1 else ():
        packed = np.stack([np.packbits(is_in(each, rows)) for each in candidates])
        shared |= [(packed & own).any(axis=1) for own in packed]
    return shared


def findings_of(
    data: Dataset, job: Job, candidates: Sequence[Candidate], without: Sequence[Candidate] = ()
) -> Findings | None:
    """Exact, and in order, for those that have rows. Their one key is their place in the list."""
    number, cluster = KeyType(Scale("int64", "lower")), data.shape.layout.key_types[-1:]
    make = functools.partial(_copies, candidates, without, job.clustered)
    copies = data.with_keys(make, [number, *cluster * job.clustered])
    if not copies.length:
        return None
    found = Scorer(copies, job).score(job, (0,)).whole()
    return found.take(found.keys[0].argsort())


def _copies(
    candidates: Sequence[Candidate], without: Sequence[Candidate], is_clustered: bool, rows: Rows
) -> Rows:
    """Candidates overlap, so each gets a copy of its rows."""
    is_kept = is_outside(without, rows)
    places = [np.flatnonzero(is_in(each, rows) & is_kept) for each in candidates]
    copies = rows._replace(keys=rows.keys[-1:] * is_clustered).take(np.concatenate(places))
    return copies._replace(
        keys=[np.arange(len(places)).repeat(list(map(len, places))), *copies.keys]
    )
