"""Rows that wait to be sorted."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import in_order, in_turns, thread_count
from fastroc.kernels.sort.runs import append_by_class
from fastroc.summary.runs import Columns, Run, compressed, in_key_order
from fastroc.summary.store import Layer


class Buffer:
    """Keys and weights: positives before `front`, negatives from `back` on.

    After `promise`, call `fill` before the rows are copied or sorted.
    """

    def __init__(self, rows: int = 0, weighted: bool = False) -> None:
        self.keys = np.empty(rows, np.int64)
        self.weights = np.empty(rows if weighted else 0)
        self.front, self.back = 0, rows
        self._promised: list[Callable[[], object]] = []
        self.promised_rows = 0

    @property
    def filled(self) -> int:
        return self.front + len(self.keys) - self.back

    def append(self, scores: Array, positive: Array, weights: Array | None, flip: int) -> None:
        self.front, self.back = append_by_class(
            scores, positive, weights, flip, self.keys, self.weights, self.front, self.back
        )

    def promise(self, scores: Array, positive: Array, flip: int) -> None:
        """Only keep places for these rows, so that `fill` can copy many batches at a time."""
        places = self.keys, self.weights, self.front, self.back
        self._promised.append(partial(append_by_class, scores, positive, None, flip, *places))
        positives = int(np.count_nonzero(positive))
        self.front, self.back = self.front + positives, self.back - (len(scores) - positives)
        self.promised_rows += len(scores)

    def fill(self, asked_threads: int | None) -> None:
        threads = thread_count(asked_threads, self.promised_rows)
        in_turns(lambda share: [copy() for copy in share], self._promised, threads)
        self._promised, self.promised_rows = [], 0

    def _classes(self) -> list[Columns]:
        columns = (self.keys, self.weights) if len(self.weights) else (self.keys,)
        return [tuple(c[: self.front] for c in columns), tuple(c[self.back :] for c in columns)]

    def copied(
        self, rows: int, weighted: bool, convert: Callable[[Array], Array] = np.asarray
    ) -> Buffer:
        """The same rows in a buffer of another size."""
        new = Buffer(rows, weighted)
        new.front, new.back = self.front, rows - (len(self.keys) - self.back)
        for source, target in zip(self._classes(), new._classes(), strict=True):
            if len(source[0]):
                target[0][:] = convert(source[0])
                if weighted:
                    target[1][:] = source[1]
        return new

    def sorted(self, asked_threads: int | None) -> Layer:
        """The rows as runs, which may be views of this buffer: it must not be filled again."""
        classes, threads = self._classes(), thread_count(asked_threads, self.filled)
        if len(self.weights):
            classes = list(in_order(in_key_order, classes, min(2, threads)))
        else:
            sort_each([columns[0] for columns in classes], threads)
        forms = list(in_order(compressed, classes, min(2, threads)))
        runs = [(side == 0, columns) for side, each in enumerate(forms) for columns in each]
        # A small view would keep the whole buffer alive.
        viewed = sum(len(columns[0]) for _, columns in runs if columns[0].base is self.keys)
        if viewed < self.filled:
            runs = [(p, (c[0].copy(),) if c[0].base is self.keys else c) for p, c in runs]
        return tuple(Run.of(positive, columns) for positive, columns in runs)


def sort_each(arrays: list[Array], threads: int) -> None:
    """Sort the arrays in place. Large ones are halved at the median until all threads have work."""
    share = max(2, 1.3 * sum(map(len, arrays)) / threads)
    while large := [a for a in arrays if len(a) > share]:
        arrays = [a for a in arrays if len(a) <= share]
        for halves in in_order(_halve, large, min(threads, len(large))):
            arrays += halves
    for _ in in_order(np.ndarray.sort, sorted(arrays, key=len, reverse=True), threads):
        pass


def _halve(keys: Array) -> list[Array]:
    middle = len(keys) // 2
    keys.partition(middle)
    return [keys[:middle], keys[middle:]]
