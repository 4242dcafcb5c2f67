"""How a job on many classes or tasks reaches the engine: as several jobs on binary rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.inference.variance import Influences
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.summary.scored_rows import ScoredRows


@dataclass(frozen=True)
class Problem:
    """A job, and the binary rows that it is done on. By default, those that were read."""

    job: Job
    scales: Sequence[Scale]

    def rows(self, rows: Rows, made: dict[object, Array]) -> Rows:
        """`made` keeps what the problems of the same rows have in common."""
        return rows


class Tap(Protocol):
    """Sees the influences of some rows on their way to be summed, and hands them on."""

    def __call__(
        self, found: Findings, rows: ScoredRows, influences: Iterable[Sequence[Influences]]
    ) -> Iterator[Sequence[Influences]]: ...


def untapped(
    found: Findings, rows: ScoredRows, influences: Iterable[Sequence[Influences]]
) -> Iterator[Sequence[Influences]]:
    return iter(influences)
