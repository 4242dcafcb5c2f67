"""From what `update` is given to `Cells`, with no wait for the device."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from fastroc.core.errors import InputError
from fastroc.core.options import require_choice, require_count
from fastroc.inputs import tensors
from fastroc.inputs.tensors import LEFT_OUT, STRAY, Cells, equals

TASKS = ("binary", "multiclass", "multilabel")
_FLOATS = (torch.float32, torch.bfloat16, torch.float16, torch.float64)


class Batch(NamedTuple):
    """Copies, with a row for each sample, or for each of a sample's pixels or steps."""

    preds: torch.Tensor  # with a column for each class or label, unless the task is binary
    target: torch.Tensor
    weights: torch.Tensor | None
    ids: torch.Tensor | None  # one for each sample

    def of_samples(self, is_kept: torch.Tensor) -> Batch:
        rows = is_kept.to(self.preds.device).repeat_interleave(len(self.preds) // len(is_kept))
        preds, target, weights = self.preds[rows], self.target[rows], self.weights
        return Batch(preds, target, None if weights is None else weights[rows], None)


class Task(NamedTuple):
    kind: str
    columns: int
    ignore_index: int | None
    on_host: bool = False

    @classmethod
    def of(
        cls, task: Any, num_classes: Any, num_labels: Any, ignore_index: Any, on_host: bool
    ) -> Task:
        if task is None and (num_classes is not None or num_labels is not None):
            raise InputError("say which task this is: task='multiclass' or task='multilabel'")
        # torchmetrics has an enum for it.
        kind = "binary" if task is None else str(getattr(task, "value", task)).lower()
        require_choice("task", kind, TASKS)
        if kind == "multiclass":
            require_count("num_classes", num_classes, 2)
        if kind == "multilabel":
            require_count("num_labels", num_labels, 1)
        if ignore_index is not None:
            require_count("ignore_index", ignore_index, -(2**63))
        columns = {"multiclass": num_classes, "multilabel": num_labels}.get(kind, 1)
        return cls(kind, int(columns), ignore_index, on_host)

    def batch(self, preds: Any, target: Any, weights: Any, ids: Any) -> Batch:
        if not (isinstance(preds, torch.Tensor) and isinstance(target, torch.Tensor)):
            raise InputError("preds and target must be tensors: convert them with torch.as_tensor")
        if preds.dtype not in _FLOATS:
            preds = _as_floats(preds)
        if not preds.is_cpu and (self.on_host or not tensors.is_on_device(preds)):
            preds = preds.cpu()
        if self.kind == "binary" and weights is ids is None and preds.shape == target.shape:
            return Batch(
                _flat_copy(preds, preds.device), _flat_copy(target, preds.device), None, None
            )
        preds, target = self._shaped(preds.detach(), target.detach().to(preds.device))
        if weights is not None:
            weights = self._rows(
                _spread(_on(preds, weights, "sample_weight"), target), self.kind == "multilabel"
            )
        if ids is not None:
            ids = _on(preds, ids, "ids").reshape(-1).clone()
            is_whole = not (ids.is_floating_point() or ids.dtype == torch.bool)
            if len(ids) != len(preds) or (len(ids) and not is_whole):
                raise InputError(
                    f"ids must be a whole number for each of the {len(preds):,} samples"
                )
        preds = self._rows(preds, self.kind != "binary")
        return Batch(preds, self._rows(target, self.kind == "multilabel"), weights, ids)

    def _shaped(
        self, preds: torch.Tensor, target: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """With the samples on the first axis, and the target in the shape that it should have."""
        preds = preds.reshape(1) if self.kind == "binary" and not preds.ndim else preds
        if self.kind != "binary" and (preds.ndim < 2 or preds.shape[1] != self.columns):
            raise InputError(
                f"preds has shape {tuple(preds.shape)}, but must have the samples first and then "
                f"the {self.columns:,} classes or labels"
            )
        wanted = (len(preds), *preds.shape[2:]) if self.kind == "multiclass" else tuple(preds.shape)
        if [size for size in target.shape if size != 1] != [size for size in wanted if size != 1]:
            raise InputError(
                f"target has shape {tuple(target.shape)}, but must have {wanted} to go with preds"
            )
        return preds, target.reshape(wanted)

    def _rows(self, tensor: torch.Tensor, has_columns: bool) -> torch.Tensor:
        """A copy, since the caller may fill the tensor again."""
        tensor = tensor.movedim(1, -1) if has_columns else tensor
        copy = tensor.clone(memory_format=torch.contiguous_format)
        return copy.view(-1, self.columns) if has_columns else copy.view(-1)

    def cells(self, batches: Sequence[Batch]) -> Cells:
        weights = [each.weights for each in batches if each.weights is not None]
        scores = _by_column(_joined([each.preds for each in batches]))
        targets = itertools.groupby((each.target for each in batches), lambda each: each.dtype)
        labels = _by_column(_joined([self._labels(_joined(list(own))) for _, own in targets]))
        own = _by_column(_joined(weights).double()).expand(scores.shape) if weights else None
        return Cells(scores, labels, own)

    def _labels(self, target: torch.Tensor) -> torch.Tensor:
        """Each cell's: see `Cells`."""
        if target.dtype == torch.bool and self.kind != "multiclass":
            labels = target.to(torch.uint8)
        elif self.kind == "multiclass":
            is_class = target.double()[:, None] == torch.arange(self.columns, device=target.device)
            labels = is_class.to(torch.uint8).masked_fill_(~is_class.any(1, keepdim=True), STRAY)
        else:
            is_one = target == 1
            labels = is_one.to(torch.uint8).masked_fill_(target.bool() ^ is_one, STRAY)
        if self.ignore_index is not None:
            is_out = equals(target, self.ignore_index)
            labels.masked_fill_(is_out[:, None] if self.kind == "multiclass" else is_out, LEFT_OUT)
        return labels

    def require_sound(self, faults: Sequence[bool]) -> None:
        """For `Cells.faults`."""
        known = f"0 to {self.columns - 1}" if self.kind == "multiclass" else "0 and 1"
        messages = [
            f"target holds values other than {known}: correct them, or give ignore_index",
            "preds holds NaN: the model has diverged, or has overflowed in 16 bits",
            "sample_weight holds a value that is negative or not finite: correct it",
        ]
        for message in itertools.compress(messages, faults):
            raise InputError(message)


def _joined(each: Sequence[torch.Tensor]) -> torch.Tensor:
    """On the device of the last, since a model may have been moved."""
    if len(each) == 1:
        return each[0]
    device = each[-1].device
    return torch.cat([one if one.device == device else one.to(device) for one in each])


def _flat_copy(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Most batches take this way, and each call that it spares is a tenth of their time."""
    tensor = tensor.detach() if tensor.requires_grad else tensor
    copy = tensor.clone() if tensor.device == device else tensor.to(device)
    return copy if copy.ndim == 1 else copy.reshape(-1)


def _by_column(rows: torch.Tensor) -> torch.Tensor:
    return rows[None] if rows.ndim == 1 else rows.T.contiguous()


def _as_floats(preds: torch.Tensor) -> torch.Tensor:
    if not preds.is_floating_point():
        raise InputError(f"preds has the type {preds.dtype}: pass scores, and not predicted labels")
    return preds.float()


def _on(preds: torch.Tensor, given: Any, title: str) -> torch.Tensor:
    """Python's floats keep all their digits."""
    if not isinstance(given, torch.Tensor):
        if (array := np.array(given)).dtype.kind not in "biuf":
            raise InputError(f"{title} must hold numbers, but has the type {array.dtype}")
        given = torch.from_numpy(array)
    return given.detach().to(preds.device)  # type: ignore[no-any-return]


def _spread(weights: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    if weights.numel() == len(target):
        weights = weights.reshape(len(target), *[1] * (target.ndim - 1))
    elif weights.squeeze().shape == target.squeeze().shape:
        weights = weights.reshape(target.shape)
    else:
        raise InputError(
            f"sample_weight has shape {tuple(weights.shape)}: give one for each of the "
            f"{len(target):,} samples, or in the shape of target"
        )
    return weights.expand(target.shape)
