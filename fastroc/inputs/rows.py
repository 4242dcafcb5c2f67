"""Check the rows of a part, and hand them on as arrays that kernels take."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.keys.searched import Searched, missing_words, searched_key, words_for
from fastroc.inputs.keys.values import Key, KeyType, key_of, taken
from fastroc.inputs.labelling.classes import classes_of, labels_named, positive_among
from fastroc.inputs.labelling.labels import Locator
from fastroc.inputs.labelling.many import CodedLabel, TaskLabel
from fastroc.inputs.labelling.relabelling import labelled, relabelled
from fastroc.inputs.parts import Part, TextCells
from fastroc.inputs.scale import ScoreType
from fastroc.inputs.values import Values, labels_of, numbers_of, ranks_of
from fastroc.inputs.widening import widened, widened_labels
from fastroc.kernels.count.checks import are_weights, has_nan

# In `Rows.gaps`. A dropped row is there only so that its slice is listed, and so that a gate can
# count it: in place of each score it has the number of rows that this model has left unscored.
DROPPED = 1 << 62
UNLISTED = 1 << 61  # it had no partner in a join, and lists no slice
MARKS = DROPPED | UNLISTED
FIRST_SCORE = 3  # its place in `Rows.columns`


class SliceKey(str):
    """The title of a key that cuts the rows into slices. A row without it is still a row."""


class Amount(str):
    """The title of a column that is read after the scores, and then carried: a value or a cost."""


class AmountOfPositives(Amount):
    """Only the positives need one, as with a value or the cost of a miss."""


class AmountOfNegatives(Amount):
    """Only the negatives need one."""


class Candidate(str):
    """The title of a score that a gate may judge, whose missing values are therefore counted."""


class Baseline(str):
    """The title of the score that candidates are compared with, and whose gaps excuse theirs."""


class ColumnTitles(NamedTuple):
    """What messages call each column. A part's columns come in this order."""

    scores: tuple[str, ...]
    weights: str | None
    label: str | None  # None for rows without labels; see also `labelling/many.py`
    keys: tuple[str, ...] = ()

    @property
    def true_keys(self) -> tuple[str, ...]:
        """One for each key of checked rows."""
        titles = [key for key in self.keys if not isinstance(key, TaskLabel)]
        if places := [place for place, key in enumerate(titles) if isinstance(key, Searched)]:
            titles[places[-1] + 1 : places[-1] + 1] = [""] * words_for(len(places))
        return tuple(titles)

    @property
    def carried(self) -> int:
        """How many columns follow the models' scores in checked rows."""
        titles = *self.scores, self.label, *self.keys
        return sum(isinstance(title, Amount | CodedLabel | TaskLabel) for title in titles)


class Rows(NamedTuple):
    """Checked rows. Arrays are contiguous and may be the caller's own: never write to them."""

    positive: Array  # bool
    scores: list[Array]  # float64, float32, int64, int32 or uint64; no NaN
    types: list[ScoreType]
    weights: Array | None  # float64
    keys: list[Key]
    labels: list[Any]  # the labels seen
    dropped: int = 0
    locate: Locator | None = None
    key_types: tuple[KeyType, ...] = ()
    gaps: Array | None = None  # int64, in which bit `k` is set where key `k` is missing
    left_out: Rows | None = None  # the rows that are marked as `DROPPED`
    classes: Sequence[Any] = ()  # the labels seen before any were gathered
    filtered: int = 0  # rows that `where` left out
    unpaired: Rows | None = None  # the rows that are marked as `UNLISTED` too
    unmatched: frozenset[str] | None = None  # see `Part.unmatched`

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

    @classmethod
    def of_keys(cls, keys: Sequence[Key], gaps: Array) -> Rows:
        """Rows that only name slices."""
        return cls(np.zeros(len(gaps), bool), [], [], None, list(keys), [], gaps=gaps)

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


def check(part: Part, titles: ColumnTitles, options: Options, only_left_out: bool = False) -> Rows:
    """Apply the rules for missing values, labels and weights to a part."""
    count = len(titles.scores)
    absent: list[tuple[Array, str, str]] = []
    lacking: list[list[Array]] = []  # for each score, the masks of its missing values
    scores, types, weights, usable = [], [], None, True
    for column, title in zip(part.numbers, titles.scores, strict=False):
        values, categories = ranks_of(column, title) or (numbers_of(column, title), None)
        data, name = widened(values.data, title)
        known = len(absent)
        _note_absent(values, data, title, absent)
        lacking.append([rows for rows, _, _ in absent[known:]])
        scores.append(data)
        types.append(categories or name)
    if titles.weights:
        values = numbers_of(part.numbers[count], titles.weights)
        weights = np.require(values.data, np.float64, ("C", "A"))
        usable = are_weights(weights)
        if not usable or values.absent is not None:
            _note_absent(values, weights, titles.weights, absent)
    label_title, key_titles = titles.label, titles.keys
    key_columns = part.categories[bool(label_title) :]
    keys, key_types, gaps = _keys(key_columns, key_titles, absent) if key_titles else ([], (), None)
    labels, ignored, given = Values(np.zeros(0, bool)), None, list[Any]()
    if label_title:
        labels, ignored, given = read_labels(part.categories[0], label_title, options)
        _note_absent(labels, labels.data, label_title, absent)

    if label_title and not isinstance(label_title, CodedLabel):
        absent = _excuse_amounts(absent, titles, scores, labels, options)

    dropped, kept, left_out, all_labels = 0, None, None, labels
    if only_left_out:  # no other row is used, so none must meet the rules
        absent.append((np.ones(part.rows, bool), "", ""))
    if absent and options.missing == "raise":
        refuse_missing(part, absent, ignored)
    if ignored is not None and ignored.any():
        absent.append((ignored, "", ""))
        labels = labels._replace(absent=ignored | ~labelled(labels))
    if absent:
        kept = ~np.logical_or.reduce([rows for rows, _, _ in absent])
        dropped = len(kept) - int(np.count_nonzero(kept))
        unscored = _unscored(titles, lacking, labels, len(kept))
        has_slices = any(isinstance(title, SliceKey) for title in key_titles)
        if has_slices or unscored.any():
            everything = Rows(kept, scores, types, weights, keys, [], gaps=gaps)
            rows = np.flatnonzero(~kept if has_slices else unscored.any(axis=0))
            left_out = _left_out(everything.take(rows), unscored[:, rows], labels, rows, options)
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
    for title, column in zip(titles.scores, scores, strict=True):
        if isinstance(title, Amount) and (bad_rows := (column < 0) | np.isinf(column)).any():
            where, amount = _place(part, kept, int(bad_rows.argmax())), column[bad_rows.argmax()]
            raise InputError(f"{where}: {title} is {amount}, but must be finite, and 0 or more")
    locate = functools.partial(_rarest, part, kept, labels)
    if isinstance(label_title, CodedLabel):
        (positive, codes), seen = label_title.coded(labels), list[Any]()
        scores.append(codes)
        if left_out is not None:
            own, counted = np.zeros(left_out.length, codes.dtype), unscored[:, rows].any(axis=0)
            own[counted] = label_title.coded(
                all_labels._replace(data=all_labels.data[rows[counted]])
            )[1]
            left_out.scores.append(own)
    else:
        positive, seen = classes_of(labels, options, titles.label or "", locate)
    if not label_title and scores:  # rows without a label are all of one class
        positive = np.zeros(len(scores[0]), bool)
    return Rows(
        positive,
        scores,
        types,
        weights,
        keys,
        seen,
        dropped,
        locate,
        key_types,
        gaps,
        left_out,
        given,
    )


def _excuse_amounts(
    absent: list[tuple[Array, str, str]],
    titles: ColumnTitles,
    scores: list[Array],
    labels: Values,
    options: Options,
) -> list[tuple[Array, str, str]]:
    """A row may lack an amount that its class does not use. It gets 0 there, in `scores`."""
    left = []
    for rows, title, word in absent:
        if isinstance(title, AmountOfPositives | AmountOfNegatives):
            places, needed = np.flatnonzero(rows & labelled(labels)), np.zeros(len(rows), bool)
            positive = positive_among(labels._replace(data=labels.data[places]), options)
            needed[places] = positive == isinstance(title, AmountOfPositives)
            column = next(place for place, own in enumerate(titles.scores) if own is title)
            scores[column], rows = (
                np.where(rows, scores[column].dtype.type(0), scores[column]),
                needed,
            )
        left += [(rows, title, word)] * bool(rows.any())
    return left


def read_labels(
    column: Any, title: str, options: Options
) -> tuple[Values, Array | None, list[Any]]:
    """See `relabelled`."""
    labels = labels_of(column, title)
    labels = labels._replace(data=widened_labels(labels.data))
    if options.relabels:
        return relabelled(labels, options, isinstance(column, TextCells))
    return labels, None, []


def refuse_missing(
    part: Part, absent: Sequence[tuple[Any, str, str]], ignored: Array | None
) -> None:
    """A row whose label is ignored needs no other value."""
    masks = ((rows if ignored is None else rows & ~ignored, t, w) for rows, t, w in absent)
    if firsts := [(int(rows.argmax()), title, word) for rows, title, word in masks if rows.any()]:
        row, title, word = min(firsts)
        raise InputError(
            f"{part.locate(row)}: {title} is {word}: fill it in, or leave such rows out with ",
            Option("missing", "drop"),
        )


def _keys(
    columns: Sequence[Any], titles: Sequence[str], absent: list[tuple[Array, str, str]]
) -> tuple[list[Key], tuple[KeyType, ...], Array | None]:
    keys, gaps, searched = [], None, []
    for number, (column, title) in enumerate(zip(columns, titles, strict=True)):
        keys.append(key := (searched_key if isinstance(title, Searched) else key_of)(column, title))
        if isinstance(title, Searched):
            searched.append(number)
        elif key.missing is not None and isinstance(title, SliceKey):
            gaps = (0 if gaps is None else gaps) | key.missing.astype(np.int64) << number
        elif key.missing is not None and key.missing.any():
            absent.append((key.missing, title, key.word))
    if searched:
        keys[searched[-1] + 1 : searched[-1] + 1] = missing_words([keys[k] for k in searched])
    return [key.values for key in keys], tuple(key.type for key in keys), gaps


def _unscored(titles: ColumnTitles, lacking: list[list[Array]], labels: Values, rows: int) -> Array:
    """For each score, the labelled rows that it lacks. The baseline's gaps excuse the others'."""
    unscored = np.zeros((len(titles.scores), rows), bool)
    for own, title, masks in zip(unscored, titles.scores, lacking, strict=True):
        for mask in masks if isinstance(title, Candidate | Baseline) else ():
            own[mask] = True
    is_baseline = np.array([isinstance(title, Baseline) for title in titles.scores], bool)
    unscored[~is_baseline] &= ~unscored[is_baseline].any(axis=0)
    return unscored & labelled(labels) if unscored.any() else unscored


def _left_out(own: Rows, unscored: Array, labels: Values, rows: Array, options: Options) -> Rows:
    """`own` and `unscored` are of the dropped rows, whose places among the labels are `rows`."""
    positive, counted = np.zeros(len(rows), bool), unscored.any(axis=0)
    if counted.any():
        positive[counted] = positive_among(
            labels._replace(data=labels.data[rows[counted]]), options
        )
    if options.weight_kind == "counts" and own.weights is not None:
        unscored = unscored * np.nan_to_num(own.weights).clip(0, np.iinfo(np.int32).max)
    return own._replace(
        positive=positive,
        scores=[
            marks.astype(column.dtype) for marks, column in zip(unscored, own.scores, strict=True)
        ],
        weights=None if own.weights is None else np.zeros(len(rows)),
        gaps=DROPPED | (np.zeros(len(rows), np.int64) if own.gaps is None else own.gaps),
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
