"""Check the rows of a part, and hand them on as arrays that kernels take."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.keys.values import Key, KeyType, key_of, taken
from fastroc.inputs.labelling.classes import classes_of, labels_named
from fastroc.inputs.labelling.labels import Locator
from fastroc.inputs.parts import Part
from fastroc.inputs.scale import ScoreType
from fastroc.inputs.values import Values, labels_of, numbers_of, ranks_of
from fastroc.inputs.widening import distinct, widened, widened_labels
from fastroc.kernels.count.checks import are_weights, has_nan

# In `Rows.gaps`: this row was dropped, and is here only so that its slice is listed.
DROPPED = 1 << 62
FIRST_SCORE = 3  # its place in `Rows.columns`


class SliceKey(str):
    """The title of a key that cuts the rows into slices. A row without it is still a row."""


class ClassKey(str):
    """The title of a column of more than two classes, which is read as labels are."""


class ColumnTitles(NamedTuple):
    """What messages call each column. A part's columns come in this order."""

    scores: tuple[str, ...]
    weights: str | None
    label: str | None  # None where the classes are read as a key
    keys: tuple[str, ...] = ()


class Rows(NamedTuple):
    """Checked rows. Arrays are contiguous and may be the caller's own: never write to them."""

    positive: Array  # bool
    scores: list[Array]  # float64, float32, int64, int32 or uint64; no NaN
    types: list[ScoreType]
    weights: Array | None  # float64
    keys: list[Key]  # for a `ClassKey`, each row's position in `classes`
    labels: list[Any]  # the labels seen
    dropped: int = 0
    locate: Locator | None = None
    key_types: tuple[KeyType, ...] = ()
    gaps: Array | None = None  # int64, in which bit `k` is set where key `k` is missing
    left_out: Rows | None = None  # the dropped rows' slices
    classes: Sequence[Any] = ()  # the labels seen under a `ClassKey`
    filtered: int = 0  # rows that `where` left out

    @property
    def length(self) -> int:
        return len(self.positive)

    @property
    def columns(self) -> list[Any]:
        return [self.positive, self.weights, self.gaps, *self.scores, *self.keys]

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns if column is not None)

    @classmethod
    def of_columns(cls, columns: Sequence[Any], scores: int) -> Rows:
        """The reverse of `columns`, for rows with this many scores."""
        positive, weights, gaps, *others = columns
        return cls(positive, others[:scores], [], weights, others[scores:], [], gaps=gaps)

    def were_dropped(self) -> Array:
        return np.zeros(self.length, bool) if self.gaps is None else self.gaps >= DROPPED

    def idle(self) -> Array | None:
        """The rows that add nothing to a figure, if there may be any."""
        if self.weights is None:
            return None if self.gaps is None else self.were_dropped()
        return np.asarray(self.were_dropped() | (self.weights == 0))

    def without_dropped(self) -> Rows:
        return self if self.gaps is None else self.take(np.flatnonzero(~self.were_dropped()))

    def take(self, rows: Array) -> Rows:
        return Rows.of_columns([taken(column, rows) for column in self.columns], len(self.scores))


def check(part: Part, titles: ColumnTitles, options: Options) -> Rows:
    """Apply the rules for missing values, labels and weights to a part."""
    count = len(titles.scores)
    absent: list[tuple[Array, str, str]] = []
    scores, types, weights, usable = [], [], None, True
    for column, title in zip(part.numbers, titles.scores, strict=False):
        values, categories = ranks_of(column, title) or (numbers_of(column, title), None)
        data, name = widened(values.data, title)
        _note_absent(values, data, title, absent)
        scores.append(data)
        types.append(categories or name)
    if titles.weights:
        values = numbers_of(part.numbers[count], titles.weights)
        weights = np.require(values.data, np.float64, ("C", "A"))
        usable = are_weights(weights)
        if not usable or values.absent is not None:
            _note_absent(values, weights, titles.weights, absent)
    many_classes = bool(titles.keys) and isinstance(titles.keys[0], ClassKey)
    label_title = titles.keys[0] if many_classes else titles.label
    key_titles, key_columns = titles.keys[many_classes:], part.categories[bool(label_title) :]
    keys, key_types, gaps = _keys(key_columns, key_titles, absent) if key_titles else ([], (), None)
    labels = Values(np.zeros(0, bool))
    if label_title:
        labels = labels_of(part.categories[0], label_title)
        labels = labels._replace(data=widened_labels(labels.data))
        _note_absent(labels, labels.data, label_title, absent)

    dropped, kept, left_out = 0, None, None
    if absent:
        if options.missing == "raise":
            row, title, word = min((int(rows.argmax()), t, w) for rows, t, w in absent)
            raise InputError(
                f"{part.locate(row)}: {title} is {word}: fill it in, or leave such rows out with ",
                Option("missing", "drop"),
            )
        kept = ~np.logical_or.reduce([rows for rows, _, _ in absent])
        dropped = len(kept) - int(np.count_nonzero(kept))
        if any(isinstance(title, SliceKey) for title in key_titles):
            left_out = _left_out(scores, weights, keys, gaps, np.flatnonzero(~kept))
        places = np.flatnonzero(kept)
        scores, keys = [s[kept] for s in scores], [taken(key, places) for key in keys]
        gaps = taken(gaps, places)
        weights = None if weights is None else weights[kept]
        labels = labels._replace(data=labels.data[kept]) if label_title else labels
    if weights is not None and not (usable or are_weights(weights)):
        bad = int(((weights < 0) | np.isinf(weights)).argmax())
        where = _place(part, kept, bad)
        fault = "negative" if weights[bad] < 0 else "not finite"
        raise InputError(f"{where}: {titles.weights} is {fault} ({weights[bad]}): correct it")
    if many_classes:
        found, codes = distinct(labels.data) if len(labels.data) else ([], labels.data)
        seen = labels_named(labels, found)
        return Rows(
            np.zeros(len(codes), bool), scores, types, weights, [codes], [], dropped, classes=seen
        )
    locate = functools.partial(_rarest, part, kept, labels)
    positive, seen = classes_of(labels, options, titles.label or "", locate)
    if not label_title and scores:  # rows without a label are all of one class
        positive = np.zeros(len(scores[0]), bool)
    return Rows(
        positive, scores, types, weights, keys, seen, dropped, locate, key_types, gaps, left_out
    )


def _keys(
    columns: Sequence[Any], titles: Sequence[str], absent: list[tuple[Array, str, str]]
) -> tuple[list[Key], tuple[KeyType, ...], Array | None]:
    keys, gaps = list(map(key_of, columns, titles)), None
    for number, (key, title) in enumerate(zip(keys, titles, strict=True)):
        if key.missing is not None and isinstance(title, SliceKey):
            gaps = (0 if gaps is None else gaps) | key.missing.astype(np.int64) << number
        elif key.missing is not None and key.missing.any():
            absent.append((key.missing, title, key.word))
    return [key.values for key in keys], tuple(key.type for key in keys), gaps


def _left_out(
    scores: list[Array], weights: Array | None, keys: list[Key], gaps: Array | None, rows: Array
) -> Rows:
    zeros = np.zeros(len(rows), np.int64)
    return Rows(
        zeros.astype(bool),
        [zeros.astype(column.dtype) for column in scores],
        [],
        None if weights is None else zeros.astype(np.float64),
        [taken(key, rows) for key in keys],
        [],
        gaps=DROPPED | (zeros if gaps is None else gaps[rows]),
    )


def _place(part: Part, kept: Array | None, row: int) -> str:
    return part.locate(row if kept is None else int(np.flatnonzero(kept)[row]))


def _rarest(part: Part, kept: Array | None, labels: Values, among: frozenset[Any]) -> str:
    """Where the rarest of these labels first stands, since a stray one is likely a slip."""
    codes, firsts, counts = np.unique(labels.data, return_index=True, return_counts=True)
    names = labels_named(labels, codes.tolist())
    _, row, name = min(f for f in zip(counts, firsts, names, strict=True) if f[2] in among)
    return f"{_place(part, kept, int(row))} has {repr(name)[:40]}"


def _note_absent(values: Values, data: Array, title: str, absent: list[Any]) -> None:
    if values.absent is not None and values.absent.any():
        absent.append((values.absent, title, values.word))
    if data.dtype.kind == "f" and has_nan(data):
        nan = np.isnan(data) if values.absent is None else np.isnan(data) & ~values.absent
        if nan.any():
            absent.append((nan, title, "NaN"))
