"""The order in which a task takes its rows: each slice's positives, then its negatives."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import each_of, stretches
from fastroc.inputs.keys.values import Key, taken
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.collapsing import put_keys
from fastroc.kernels.sort.hashing import count_spans, place_from, put
from fastroc.summary.scored_rows import positive_in


class Arrangement:
    """`spans` says where each class of each slice starts, and where the last one ends.

    Rows that were dropped or weigh nothing are left out: their `places` lie past that end.
    """

    def __init__(
        self,
        rows: Rows,
        slices: Array | None = None,
        count: int = 1,
        threads: int = 1,
        room: Array | None = None,
    ) -> None:
        """`slices` has a number below `count` for each row. `room` may be that very array."""
        self._threads, self._stretches = threads, stretches(rows.length)
        self.places, idle = np.empty(rows.length, np.int32) if room is None else room, rows.idle()

        def counted(some: slice) -> Array:
            sizes, own = np.zeros(2 * count + 1, np.int64), self.places[some]
            if slices is not None and slices is not room and count > 1:
                own[:] = slices[some]
            count_spans(rows.positive[some], None if idle is None else idle[some], own, sizes)
            return sizes

        sizes = np.array(each_of(counted, self._stretches, threads)).T
        firsts = (sizes.cumsum().reshape(sizes.shape) - sizes).T.copy()
        self.spans = firsts[0].copy()
        self.length: int = self.spans.item(-1)
        places = [self.places[some] for some in self._stretches]
        each_of(lambda i: place_from(firsts[i], places[i]), range(len(places)), threads)

    @functools.cached_property
    def order(self) -> Array:
        """The row for each place."""
        return self.take(np.arange(len(self.places)))  # type: ignore[no-any-return]

    @property
    def positive(self) -> Array:
        return positive_in(self.spans)

    def take(self, column: Key | None, out: Array | None = None) -> Key:
        if not isinstance(column, np.ndarray):
            return None if column is None else taken(column, self.order)
        out = np.empty_like(column) if out is None else out
        given, bits = (each.view(f"u{column.itemsize}") for each in (column, out))
        self._in_stretches(lambda some: put(given[some], self.places[some], bits))
        return out[: self.length]

    def keys(self, scale: Scale, scores: Array) -> Array:
        out = np.empty(len(scores), np.int64)
        self._in_stretches(lambda some: put_keys(scores[some], self.places[some], scale.flip, out))
        return out[: self.length]

    def _in_stretches(self, work: Callable[[slice], None]) -> None:
        each_of(work, self._stretches, self._threads)
