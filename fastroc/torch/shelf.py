"""Cells that wait side by side, in tensors with room for more."""

from __future__ import annotations

import numpy as np
import torch

from fastroc.inputs.tensors import Cells

HOST_GROWTH = 8  # room on the host takes no memory until it is filled


class Shelf:
    def __init__(self) -> None:
        self._room: Cells | None = None
        self.rows = 0

    @property
    def cells(self) -> Cells | None:
        return self._room and self._room.between(0, self.rows)

    def __getstate__(self) -> dict[str, object]:
        """A copy does without the spare room."""
        cells = self.cells
        own = cells and Cells._make(None if each is None else each.clone() for each in cells)
        return {"_room": own, "rows": self.rows}

    def add(self, cells: Cells) -> None:
        self.rows = self.with_more(cells).scores.shape[1]

    def with_more(self, cells: Cells) -> Cells:
        """Its cells and these, which the next call may write over."""
        room, stop = self._room, self.rows + cells.scores.shape[1]
        if room is None or not self.rows:
            self._room = cells._replace(
                weights=None if cells.weights is None else cells.weights.contiguous()
            )
            return self._room
        dtype = torch.promote_types(room.scores.dtype, cells.scores.dtype)
        is_unlike = (dtype, cells.scores.device) != (room.scores.dtype, room.scores.device)
        # What was made while validating cannot be written to while training.
        is_locked = room.scores.is_inference() and not torch.is_inference_mode_enabled()
        if stop > room.scores.shape[1] or is_unlike or is_locked:
            like = cells._replace(scores=cells.scores[:, :0].to(dtype))
            self._room = Cells._make(None if own is None else _with_room(own, stop) for own in like)
            _copy(room.between(0, self.rows), self._room.between(0, self.rows))
            room = self._room
        _copy(cells, room.between(self.rows, stop))
        return room.between(0, stop)


def _with_room(like: torch.Tensor, rows: int) -> torch.Tensor:
    if not like.is_cpu:
        return like.new_empty((len(like), 2 * rows))
    # numpy asks for huge pages, which are filled several times as fast as torch's are.
    room = np.empty((len(like), HOST_GROWTH * rows), f"i{like.element_size()}")
    return torch.from_numpy(room).view(like.dtype)


def _copy(source: Cells, target: Cells) -> None:
    for ours, theirs in zip(source, target, strict=True):
        if ours is not None and theirs is not None:
            theirs.copy_(ours)
