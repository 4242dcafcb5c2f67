"""One pass for the report: the summaries and, while they fit in memory, the rows too."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Request, Source


class KeepingSource(Source):
    """Files and streams are read once, so their rows are copied as they pass."""

    def __init__(self, request: Request, options: Options) -> None:
        super().__init__(request, options)
        self._kept: list[list[Any]] | None = []
        if self.parts is None:  # the rows take a fifth share of the memory, beside the usual four
            self.budget = dataclasses.replace(self.budget, share=self.budget.share * 4 // 5)

    def batches(self) -> Iterator[Rows]:
        if self.parts is not None:
            yield from super().batches()
            return
        size, several = 0, len(self.request.scores) > 1
        for batch in super().batches():
            columns = _columns(batch)
            size += sum(column.nbytes + 128 for column in columns)  # 128 for the array itself
            if self._kept is not None and several and size <= self.budget.share:
                self._kept.append([column.copy() for column in columns])
            else:
                self._kept = None
            yield batch

    def take_rows(self) -> Request | None:
        """After reading, the rows used, as arrays with bool labels; None if they were not kept."""
        kept = self._kept if self.parts is None else list(map(_columns, self.batches()))
        self._kept = None
        if not kept:
            return None
        positive, *numbers = map(_joined, zip(*kept, strict=True))
        weights = None if self.request.weights is None else numbers.pop()
        return Request(positive, dict(zip(self.request.scores, numbers, strict=True)), weights)


def _columns(batch: Rows) -> list[Any]:
    return [batch.positive, *batch.scores, *([] if batch.weights is None else [batch.weights])]


def _joined(pieces: tuple[Any, ...]) -> Any:
    """One type is known to hold them all, but numpy would make floats of int64 with uint64."""
    if {piece.dtype.kind for piece in pieces} == {"i", "u"}:
        kind = np.int64 if any((piece < 0).any() for piece in pieces) else np.uint64
        return np.concatenate(pieces, dtype=kind, casting="unsafe")
    return np.concatenate(pieces)
