"""Look over the searched columns, choose their views, and put each row in its bins."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.search.lines import Line
from fastroc.engine.search.views import View
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.execution.executor import Piece
from fastroc.inputs.keys.layout import CODES
from fastroc.inputs.keys.numbering import numbered, one_row_each
from fastroc.inputs.keys.searched import is_missing
from fastroc.inputs.keys.values import Key, decoded, taken
from fastroc.inputs.rows import Rows

SAMPLED = 1 << 15  # rows, which place a decile to within a fifth of a percent
FEW_VALUES = 64  # up to here, each value of a number is a bin of the view that has its ranges
EVERY_RANGE = {1: 64, 2: 32, 3: 12}  # by depth: of so few values, each may start or end a range
MOST_CATEGORIES = 65_000  # so that a bin's number fits 16 bits
_GOLDEN = 0x9E3779B97F4A7C15
_ID = re.compile(r"(?i:(^|[\W_])id$|^(index|unnamed: 0|)$)|[a-z]I[dD]$")


class Columns(NamedTuple):
    """The searched columns. They are consecutive keys of the rows."""

    names: Sequence[str]
    first: int
    matched: Collection[str] = ()  # those that only a pattern has named

    def of(self, rows: Rows, column: int) -> tuple[Key, Array]:
        """A column's values, and where it is missing."""
        words = rows.keys[self.first + len(self.names) :]
        return rows.keys[self.first + column], is_missing(words, column)


class _Tally(NamedTuple):
    """The values of a column and their rows. Where there are too many, the commonest."""

    values: Key
    rows: Array
    missing: int

    def plus(self, other: _Tally, view: View) -> _Tally:
        both = [self.values, other.values]
        values = np.concatenate(both) if view.line else view.type.joined(both)
        return _tallied(values, np.append(self.rows, other.rows), self.missing + other.missing)

    def commonest(self, count: int) -> _Tally:
        order = np.argsort(-self.rows, kind="stable")[:count]
        return _Tally(taken(self.values, order), self.rows[order], self.missing)


def _tallied(values: Key, rows: Array | None, missing: int) -> _Tally:
    if not len(values):
        return _Tally(decoded(values), np.zeros(0), missing)
    numbers, count = numbered([values])
    distinct = decoded(taken(values, one_row_each(numbers, count)))
    tally = _Tally(distinct, np.bincount(numbers, rows), missing)
    return tally.commonest(MOST_CATEGORIES) if count > 2 * MOST_CATEGORIES else tally


def views_of(data: Dataset, columns: Columns, min_rows: int, depth: int) -> list[View]:
    """A number with many values has two: of its ranges, and of those values that are common."""
    sampling = functools.partial(_sampled, data.shape, data.length, np.cumsum([0, *data.lengths]))
    task_bytes = 2 * data.shape.budget.for_page
    sample = data.shape.layout.joined(
        list(data.parts.map(sampling, None, task_bytes))
    ).without_dropped()
    bare, samples = zip(
        *(_first_look(data, columns, sample, c) for c in range(len(columns.names))), strict=True
    )
    common = max(3, min_rows * sample.length // data.length // 2)  # in the sample
    wanted = [_to_count(view, own, common) for view, own in zip(bare, samples, strict=True)]
    task = functools.partial(_tallies, data.shape, columns, wanted)
    each_batch = data.parts.map(task, None, task_bytes)
    tallies: list[_Tally] = next(each_batch)
    for more in each_batch:
        tallies = list(map(_Tally.plus, tallies, more, bare))
    views = []
    for view, (counted, _), own, tally in zip(bare, wanted, samples, tallies, strict=True):
        view = view._replace(has_missing=min_rows <= tally.missing < data.shape.metadata.rows)
        is_id = view.name in columns.matched and _is_id(view, own, data.length)
        if view.line and len(own) and not is_id:
            if 0 < len(tally.rows) <= FEW_VALUES and counted.line == view.line:
                views.append(
                    View.of_points(
                        view, np.sort(tally.values), own, len(tally.rows) <= EVERY_RANGE[depth]
                    )
                )
                continue
            views.append(View.of_quantiles(view, own))
            view = view._replace(has_missing=False)
        is_common = (tally.rows >= min_rows) & (tally.rows < data.shape.metadata.rows)
        listed = tally.commonest(min(MOST_CATEGORIES, int(np.count_nonzero(is_common))))
        views.append(view._replace(categories=listed.values, line=counted.line))
    return [view for view in views if len(view.conditions)]


def _sampled(
    shape: Shape, length: int, first_rows: Array, number: int, pieces: Iterator[Piece]
) -> Iterator[Rows]:
    """It goes by the rows' numbers, and so does not depend on where the batches end."""
    first, limit = first_rows.item(number), min(2**64 - 1, 2**64 * SAMPLED // length)
    for rows in shape.rows_in(pieces):
        hashes = np.arange(first, first + rows.length, dtype=np.uint64) * np.uint64(_GOLDEN)
        yield rows.take(np.flatnonzero(hashes <= limit))
        first += rows.length


def _first_look(data: Dataset, columns: Columns, sample: Rows, column: int) -> tuple[View, Key]:
    """A view with no bins yet, and the values in the sample. Those on a line are sorted."""
    (key, missing), type = (
        columns.of(sample, column),
        data.shape.layout.key_types[columns.first + column],
    )
    key = taken(key, np.flatnonzero(~missing))
    line = Line.of(type, key) if len(key) else None
    if line is not None:
        key = line.values(key)[0]
        key = np.sort(key[key == key])
    return View(column, columns.names[column], type, False, line), key


def _to_count(view: View, sample: Key, common: int) -> tuple[View, bool]:
    """How to count its values, and whether that is worth it. Fractions are measurements, unless
    they are few or one of them is `common`.
    """
    if not len(sample):
        return view, True
    counts = np.bincount(numbered([sample])[0])
    if len(counts) <= FEW_VALUES:
        return view, True
    if view.line and view.line.kind == "time":
        return view._replace(line=view.line._replace(by_day=True)), True
    are_whole = view.line is None or (sample == np.rint(sample)).all()
    return view, bool(counts.max() >= (2 if are_whole else common))


def _is_id(view: View, sample: Key, rows: int) -> bool:
    """A range of ids means nothing. They have such a name, or they number the rows."""
    if view.line is None or view.line.kind != "number" or len(sample) < 2:
        return False
    is_numbering = (
        (sample == np.rint(sample)).all() and np.diff(sample).all() and np.ptp(sample) <= 2 * rows
    )
    return bool(_ID.search(view.name) or is_numbering)


def _tallies(
    shape: Shape,
    columns: Columns,
    wanted: Sequence[tuple[View, bool]],
    _: int,
    pieces: Iterator[Piece],
) -> Iterator[list[_Tally]]:
    """Of the columns whose values are not wanted, only the missing ones are counted."""

    def tally(rows: Rows, view: View, is_wanted: bool) -> _Tally:
        key, missing = columns.of(rows, view.column)
        has_value = ~missing
        if view.line is not None:
            key, is_blank = view.line.values(key)
            missing, has_value = missing | is_blank, has_value & (key == key)
        if not (is_wanted and has_value.all()):
            key = taken(key, np.flatnonzero(has_value & is_wanted))
        return _tallied(key, None, int(np.count_nonzero(missing)))

    for batch in shape.rows_in(pieces):
        rows = shape.layout.joined([batch], copy=False).without_dropped()
        yield [tally(rows, *each) for each in wanted]


def binned(data: Dataset, columns: Columns, views: Sequence[View], is_clustered: bool) -> Dataset:
    """The rows that are used. Their keys are their bin in each view, and then any cluster."""
    cluster = data.shape.layout.key_types[-1:] * is_clustered
    make = functools.partial(_with_bins, columns, views, is_clustered)
    return data.with_keys(make, [*[CODES] * len(views), *cluster])


def _with_bins(columns: Columns, views: Sequence[View], is_clustered: bool, rows: Rows) -> Rows:
    if not (rows := rows.without_dropped()).length:
        return rows
    bins = [view.bins(*columns.of(rows, view.column)) for view in views]
    return rows._replace(keys=[*bins, *rows.keys[-1:] * is_clustered], gaps=None)
