"""Labels as scikit-learn reads them: binary, multiclass, or a matrix of indicators."""

from __future__ import annotations

import re
from numbers import Number, Real
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike
from fastroc.inputs.columns import as_column, library_of
from fastroc.inputs.values import Values, labels_of
from fastroc.inputs.widening import distinct
from fastroc.metrics.arguments import array_of, finite, one_column


class Target(NamedTuple):
    classes: list[Any]  # ascending
    codes: Array  # each cell's position among the classes; bool for at most two

    @property
    def multilabel(self) -> bool:
        return self.codes.ndim == 2

    @property
    def is_plain(self) -> bool:
        """Whether it goes without saying that 1 is the positive label."""
        return set(self.classes) <= {0, 1} or set(self.classes) <= {-1, 1}

    def require_among(self, listed: list[Any]) -> None:
        if unknown := set(self.classes) - set(listed):
            raise InputError(f"y_true holds {min(unknown)!r}, which is not in ", Option("labels"))

    def rows_of(self, label: object) -> Array:
        """Mark the cells that hold this label."""
        if label not in self.classes:
            return np.zeros(self.codes.shape, bool)
        code = self.classes.index(label)
        if self.codes.dtype.kind == "b":
            return self.codes if code else ~self.codes
        return np.asarray(self.codes == code)

    def recoded(self, classes: list[Any]) -> Array:
        """Each row's position in another list of classes, or its length if it is not there."""
        if classes[: len(self.classes)] == self.classes:
            return self.codes.view(np.uint8) if self.codes.dtype.kind == "b" else self.codes
        positions = {label: i for i, label in enumerate(classes)}
        places = np.array([positions.get(c, len(classes)) for c in self.classes], np.int32)
        return places.take(self.codes)

    def shown(self) -> str:
        return repr(self.classes[:6]).replace("]", ", ...]" if len(self.classes) > 6 else "]")


def target_of(value: object, title: str = "y_true") -> Target:
    if (texts := _arrow_texts(value, title)) is not None:
        return Target(*_sorted_codes(texts, title))
    array = array_of(value, title)
    if not array.size:
        raise InputError(f"{title} is empty: there are no rows to score")
    if array.dtype.kind in "cmMV":
        raise _not_labels(title, array.dtype)
    if isinstance(array.flat[0], bytes):
        raise TypeError(f"{title} holds bytes: decode the labels to text")
    flat = array.reshape(-1)
    classes, codes = distinct(flat) if array.dtype.kind in "biuf" else _encoded(flat, title)
    if array.dtype.kind in "fO" and any(isinstance(c, float) and c % 1 != 0 for c in classes):
        finite(array, title)
        raise InputError(f"{title} holds continuous values, not class labels: is it the scores?")
    target = Target(classes, codes.reshape(array.shape))
    if array.ndim == 2 and not target.is_plain:
        raise InputError(f"{title} has several columns, so it must hold indicators: 0 and 1")
    return target


def _arrow_texts(value: Any, title: str) -> Values | None:
    """Text or categories of text that need not become a Python object for each row."""
    if type(value) is np.ndarray or library_of(value) not in ("pandas", "polars", "pyarrow"):
        return None
    kind = (
        getattr(value, "dtype", None)
        if library_of(value) != "pyarrow"
        else getattr(value, "type", None)
    )
    if not re.match(r"(?i)(large_)?str|categor|dictionary|enum", str(kind)) or not len(value):
        return None
    column = as_column(value, title)
    found = labels_of(column.combine_chunks() if hasattr(column, "chunks") else column, title)
    listed = found.categories or [None]
    return found if all(type(label) is str for label in listed) else None


def _encoded(labels: Array, title: str) -> tuple[list[Any], Array]:
    values = labels_of(labels, title)
    # Other objects would be ordered by how they print, which may swap the classes.
    if values.absent is None and not isinstance(labels[0], str | Number | np.bool_):
        raise _not_labels(title, type(labels[0]).__name__)
    return _sorted_codes(values, title)


def _sorted_codes(values: Values, title: str) -> tuple[list[Any], Array]:
    """Categories that no row has are no classes."""
    if values.absent is not None:
        raise InputError(f"{title} is missing in row {values.absent.argmax()}: fill in or drop it")
    used, codes = distinct(values.data)
    found = [(values.categories or [])[place] for place in used]
    require_one_kind(found, title)
    classes = sorted(set(found))
    codes = Target(found, codes).recoded(classes)
    return classes, codes.astype(bool) if len(classes) <= 2 else codes


def _not_labels(title: str, kind: object) -> InputError:
    return InputError(f"{title} holds values of type {kind}: make the labels numbers or text")


def require_one_kind(labels: list[Any], title: str) -> None:
    if len({isinstance(label, str) for label in labels}) > 1:
        raise InputError(f"{title} mixes text and numbers: convert the labels to one type")


def listed_labels(labels: ColumnLike) -> list[Any]:
    return list(one_column(array_of(labels, "labels"), "labels").tolist())


def require_label(pos_label: object) -> None:
    if not isinstance(pos_label, int | str | Real | np.bool_):
        raise InputError(Option("pos_label", pos_label), " must be a number, a bool or text")


def positives_of(target: Target, pos_label: object) -> Array:
    """Mark the positive rows for a curve: those with `pos_label`, against all others."""
    if target.multilabel:
        raise InputError("y_true has several columns, but a curve needs one: pass each in turn")
    if pos_label is not None:
        require_label(pos_label)
        return target.rows_of(pos_label)
    if not target.is_plain:
        cause = "pos_label is not specified"
        if len(target.classes) > 2:
            cause = f"multiclass format is not supported when {cause}"
        raise InputError(
            f"{cause}, and y_true holds the labels {target.shown()}: say which is positive, as in ",
            Option("pos_label", target.classes[-1]),
        )
    return target.rows_of(1)
