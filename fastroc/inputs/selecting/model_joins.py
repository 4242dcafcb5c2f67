"""Join the files of several models, one after the other, and check that their labels agree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fastroc.core import arrays
from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.inputs import frames
from fastroc.inputs.files.names import position
from fastroc.inputs.labelling.labels import spelled_label
from fastroc.inputs.labelling.relabelling import coded
from fastroc.inputs.model_files import ModelFiles
from fastroc.inputs.parts import Column, Name, Needed, Part, Place
from fastroc.inputs.selecting import joining
from fastroc.inputs.selecting.names import ROW_NUMBER, columns_by_model
from fastroc.inputs.selecting.reading import numbered_parts, tables_with_ids
from fastroc.inputs.values import labels_of


class _File(NamedTuple):
    path: str
    places: list[Place]  # of the columns that it has, among those asked for
    needed: Needed  # the same by their names in the file, and then the id


def parts(models: ModelFiles, needed: Needed, options: Options, memory: int) -> Iterator[Part]:
    """A row for each id that any file has. A score is missing where its file lacks the id."""
    room, ids = memory // (2 * len(models.paths)), len(models.ids)
    names = columns_by_model(models, options)
    is_a_column = all(ROW_NUMBER in own for own in names.values())
    by_number = list(models.ids) == [ROW_NUMBER] and not is_a_column
    tables: Iterable[pa.Table] = []
    lengths: dict[str, int] = {}
    for file in _files(models, names, needed):
        if by_number:
            theirs = _numbered(file, options, room, lengths)
        else:
            theirs = _checked(
                tables_with_ids(file.path, file.needed, ids, options, room), file.path
            )
        tables = _with_file(tables, theirs, file, needed, options, room)
    return (joining.part_of(table, len(needed.numbers)) for table in tables)


def _files(models: ModelFiles, names: dict[str, list[str]], needed: Needed) -> Iterator[_File]:
    """Every file must have the labels. Any other column may be in just some of them."""

    def has(model: str, place: Place) -> bool:
        owner, name = models.owner(needed.at(place))
        if owner is not None:
            return owner == model
        is_label = not place.is_number and place.position < needed.labels
        holders = [each for each in names if frames.has_column(name, names[each])]
        return is_label or position(name) is not None or model in holders or not holders

    titles = dict(zip(needed.places, needed.titles, strict=True))
    for model, path in models.paths.items():
        places = [place for place in needed.places if has(model, place)]
        own: list[Name] = [models.owner(needed.at(place))[1] for place in places]
        numbers = sum(place.is_number for place in places)
        own_titles = [*map(titles.__getitem__, places), *(f"column {x!r}" for x in models.ids)]
        categories = [*own[numbers:], *models.ids]
        yield _File(path, places, Needed(own[:numbers], categories, own_titles, needed.labels))


def _with_file(
    tables: Iterable[pa.Table],
    theirs: Iterable[pa.Table],
    file: _File,
    needed: Needed,
    options: Options,
    room: int,
) -> Iterator[pa.Table]:
    """`tables` have every column that is asked for, though those of later files are null."""
    ids = len(file.needed.places) - len(file.places)
    ends = {True: len(needed.numbers), False: len(needed.categories)}
    added = [Place(is_number, ends[is_number] + i) for is_number, i in file.needed.places[:-ids]]
    so_far = needed._replace(categories=[*needed.categories, *file.needed.categories[-ids:]])
    own_places = frozenset(needed.places)
    sides = joining.Sides(so_far, file.needed, ids, own_places, frozenset(added), False, True)
    for part, row_ids, matched, spare in joining.joined(tables, theirs, sides, room, options):
        columns = {place: part.at(place) for place in needed.places}
        for place, new in zip(file.places, map(part.at, added), strict=True):
            if not (spare or place.is_number) and place.position < needed.labels:
                _require_same_labels(columns[place], new, matched, part, file.path)
            if spare or _is_blank(columns[place]):
                columns[place] = new
        yield joining.table_with_ids(list(columns.values()), needed.titles, row_ids)


def _is_blank(column: Column) -> bool:
    return isinstance(column, pa.NullArray)


def _checked(tables: Iterator[pa.Table], path: str) -> Iterator[pa.Table]:
    for table in tables:
        if not arrays.valid_of(arrays.whole(table.columns[-1])).all():
            raise InputError(f"{path} has a row with no id, which no other model's row can match")
        yield table


def _numbered(
    file: _File, options: Options, room: int, lengths: dict[str, int]
) -> Iterator[pa.Table]:
    """The rows with their numbers as ids. `lengths` has those of the files that are read."""
    needed, rows = file.needed._replace(categories=file.needed.categories[:-1]), 0
    for part in numbered_parts(file.path, needed, options, room):
        ids = arrays.from_numpy(np.arange(rows, rows + part.rows) + 1).cast(pa.large_string())
        yield joining.table_with_ids(part.numbers + part.categories, needed.titles, ids)
        rows += part.rows
    lengths[file.path] = rows
    if rows != lengths[first := next(iter(lengths))]:
        raise InputError(
            f"{file.path} has {rows:,} rows and {first} has {lengths[first]:,}, so they cannot be "
            "paired by row number"
        )


def _require_same_labels(
    ours: Column, theirs: Column, matched: np.ndarray, part: Part, path: str
) -> None:
    numbers: dict[object, int] = {None: 0}  # the 1 of a Parquet file is the "1" of a CSV file
    sides = []
    for column in ours, theirs:
        names, codes, blank = coded(labels_of(column, "the label"))
        spelled = (spelled_label(name) if isinstance(name, str) else name for name in names)
        table = np.array([numbers.setdefault(name, len(numbers)) for name in spelled])
        sides.append(np.where(blank, 0, table.take(codes)))
    if (differs := matched & (sides[0] != sides[1])).any():
        row, labels = int(differs.argmax()), list(numbers)
        raise InputError(
            f"{part.locate(row)} has the label {labels[sides[1][row]]!r} in {path}, but "
            f"{labels[sides[0][row]]!r} in an earlier file: the models must score the same rows"
        )
