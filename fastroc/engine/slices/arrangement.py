"""The order in which a task takes its rows: each slice's positives, then its negatives."""

from __future__ import annotations

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.keys.numbering import ordered
from fastroc.inputs.keys.values import Key, taken
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.collapsing import put_keys, take_keys
from fastroc.kernels.sort.hashing import place_by_bucket, put
from fastroc.kernels.sort.runs import append_by_class
from fastroc.summary.scored_rows import positive_in

FEW_SLICES = 256  # up to here, putting rows in their places is twice as quick as taking them


class Arrangement:
    """`spans` says where each class of each slice starts, and where the last one ends.

    Rows that were dropped or weigh nothing are left out.
    """

    def __init__(
        self, positive: Array, spans: Array, order: Array | None, places: Array | None = None
    ) -> None:
        """`order` has the row for each place, and `places` the place of each row.

        With neither, all rows are one slice, whose negatives come in reverse.
        """
        self._positive, self.spans, self._order, self._places = positive, spans, order, places
        self.length: int = spans.item(-1)

    @classmethod
    def of(cls, rows: Rows, slices: Array | None = None, count: int = 1) -> Arrangement:
        idle, positive = rows.idle(), rows.positive
        has_idle = idle is not None and idle.any()
        if count == 1 and not has_idle:
            return cls(positive, np.array([0, np.count_nonzero(positive), rows.length]), None)
        spans = (~positive).astype(np.int32) if slices is None else 2 * slices + ~positive
        if has_idle:
            spans[idle] = 2 * count
        elif count <= FEW_SLICES:
            places, starts = np.empty(rows.length, np.int32), np.zeros(2 * count + 1, np.int64)
            place_by_bucket(spans, starts, places)
            return cls(positive, starts, None, places)
        order, starts = ordered(spans, 2 * count + 1)
        return cls(positive, starts[:-1], order[: starts[-2]])

    def of_slices(self, first: int, stop: int) -> Arrangement:
        spans = self.spans[2 * first : 2 * stop + 1]
        if len(spans) == len(self.spans):
            return self
        return Arrangement(self._positive, spans - spans[0], self.order[spans[0] : spans[-1]])

    @property
    def order(self) -> Array:
        if self._order is None and self._places is not None:
            self._order = np.empty(self.length, np.int64)
            put(np.arange(self.length), self._places, self._order)
        elif self._order is None:
            classes = np.flatnonzero(self._positive), np.flatnonzero(~self._positive)[::-1]
            self._order = np.concatenate(classes)
        return self._order

    @property
    def positive(self) -> Array:
        return positive_in(self.spans)

    def take(self, column: Key | None) -> Key:
        return None if column is None else taken(column, self.order)

    def keys(self, scale: Scale, scores: Array) -> Array:
        keys = np.empty(self.length, np.int64)
        if self._places is not None:
            put_keys(scores, self._places, scale.flip, keys)
        elif self._order is None:  # one pass over the rows, and no order to read
            append_by_class(
                scores, self._positive, None, scale.flip, keys, np.empty(0), 0, len(keys)
            )
        else:
            take_keys(scores, self._order, scale.flip, keys)
        return keys
