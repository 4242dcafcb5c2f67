"""PyTorch tensors on a GPU, checked where they are. Only torch operations touch their rows.

That code runs on any device, so the tests run it on the CPU too. Nothing here imports torch before
a caller has.
"""

from __future__ import annotations

from numbers import Real
from typing import Any, NamedTuple

from fastroc.core.errors import InputError
from fastroc.core.lazy import torch
from fastroc.core.options import Options
from fastroc.inputs.labelling.labels import Labels, plain_label
from fastroc.inputs.scale import FLOAT_TYPES

DEVICES = ("cuda",)  # on which rows are reduced; those of others are copied to the host
LEAST_ROWS = 1 << 16  # fewer are copied too, which takes less time than a few calls on the device

NEGATIVE, POSITIVE, LEFT_OUT, STRAY = range(4)  # what a cell's label may be


class Cells(NamedTuple):
    """Scores with a row for each class or task, and for each score its label and any weight."""

    scores: torch.Tensor
    labels: torch.Tensor  # uint8
    weights: torch.Tensor | None = None  # float64

    @property
    def type(self) -> str:
        return type_of(self.scores)

    def between(self, start: int, stop: int) -> Cells:
        return Cells._make(None if each is None else each[:, start:stop] for each in self)

    def faults(self) -> list[bool]:
        """Whether any label is stray, any score that counts is NaN, and any such weight is bad."""
        # Two maxima, which NaN spoils, settle the usual case without an array of flags.
        if self.weights is None and not ((self.labels.max() == STRAY) | self.scores.max().isnan()):
            return [False] * 3
        used, weights = self.labels < LEFT_OUT, self.weights
        found = [(self.labels == STRAY).any(), (self.scores.isnan() & used).any()]
        if weights is not None:
            found.append((~((weights >= 0) & weights.isfinite()) & used).any())
        return [*torch.stack(found).tolist(), False][:3]


def type_of(tensor: torch.Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def is_tensor(value: object) -> bool:
    return hasattr(value, "is_cuda") and isinstance(value, torch.Tensor)


def is_on_device(value: Any) -> bool:
    return is_tensor(value) and value.device.type in DEVICES


def few_as_numpy(value: Any, widened: bool = False) -> Any:
    """A short column as an array, so that it takes the quick ways for those. Else as it is.

    With `widened`, 16-bit scores are converted too, and no longer round thresholds as they did.
    """
    if not is_tensor(value) or value.numel() >= LEAST_ROWS or value.shape[1:] not in ((), (1,)):
        return value
    is_narrow = value.element_size() <= 2 and value.is_floating_point()
    if is_narrow and not widened:
        return value
    try:
        array = (value.float() if is_narrow else value).numpy(force=True)
    except (TypeError, RuntimeError):  # the usual way says why
        return value
    return array[:, 0] if array.ndim == 2 else array


def equals(labels: torch.Tensor, label: float) -> torch.Tensor:
    """torch would first wrap or round the number to the labels' type, so that -1 were 255."""
    kept = torch.tensor(label, dtype=torch.float64, device="cpu").to(labels.dtype).item()
    return labels == kept if kept == label else torch.zeros_like(labels, dtype=torch.bool)


class Checked(NamedTuple):
    cells: Cells
    labels: Labels
    dropped: int


def checked_on_device(
    y_true: Any, y_score: Any, weights: Any, options: Options, any_shape: bool = False
) -> Checked | None:
    """One column. None for anything unusual, which the host then accepts or explains."""
    if not is_on_device(y_score) or y_score.numel() < max(1, LEAST_ROWS):
        return None
    given = [y_score, y_true, *([] if weights is None else [weights])]
    if not (_is_usual(options) and type_of(y_score) in FLOAT_TYPES and all(map(is_tensor, given))):
        return None
    shapes = {
        each.shape if any_shape or each.shape[1:] != (1,) else each.shape[:1] for each in given
    }
    if len(shapes) > 1 or not (any_shape or len(shapes.pop()) == 1):
        return None
    if any(each.layout != torch.strided or each.is_complex() for each in given):
        return None
    try:
        return _checked(
            [each.detach().to(y_score.device).reshape(1, -1) for each in given], options
        )
    except (InputError, NotImplementedError, torch.OutOfMemoryError):
        return None


def _is_usual(options: Options) -> bool:
    as_they_are = options.where is options.join is options.missing_label is None
    are_two = not options.one_vs_rest and type(options.pos_label) is not tuple
    are_numbers = all(isinstance(label, Real) for label in options.ignore_label or ())
    return as_they_are and are_two and are_numbers and options.directions == ()


def _checked(given: list[torch.Tensor], options: Options) -> Checked | None:
    scores, labels, *weights = given
    labels = labels.to(torch.uint8) if labels.dtype == torch.bool else labels
    is_out = torch.zeros_like(labels, dtype=torch.bool)
    for ignored in options.ignore_label or ():
        is_out |= equals(labels, ignored)
    for column in given if options.missing == "drop" else ():
        is_out |= column.isnan()
    dropped = int(is_out.sum())
    if dropped == labels.numel():
        return None
    ends = [end.item() for end in (labels[~is_out] if dropped else labels).aminmax()]
    if ends[0] != ends[0]:
        return None
    is_bool = given[1].dtype == torch.bool
    seen = Labels.of(options).including(map(bool if is_bool else plain_label, ends), "y_true")
    codes = torch.full_like(labels, STRAY, dtype=torch.uint8)
    for end in ends:
        codes.masked_fill_(labels == end, POSITIVE if seen.is_positive(end) else NEGATIVE)
    cells = Cells(
        scores, codes.masked_fill_(is_out, LEFT_OUT), *(each.double() for each in weights)
    )
    return None if any(cells.faults()) else Checked(cells, seen, dropped)
