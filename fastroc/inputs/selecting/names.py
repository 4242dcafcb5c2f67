"""Which columns a caller's names mean: patterns, the items of a list, and one column twice."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.execution.budget import Budget
from fastroc.inputs import frames, nested
from fastroc.inputs.columns import as_nested, is_distributed, library_of
from fastroc.inputs.files.names import folded, named, no_such_column, position
from fastroc.inputs.model_files import ModelFiles
from fastroc.inputs.parts import Column, Name, ReadLimits
from fastroc.inputs.request import Request
from fastroc.inputs.rows import Amount

ROW_NUMBER = "#"
_WILDCARD = re.compile(r"[*?]")
_TABLES = {"data.": False, "join.": True}  # a name may start with these, to say which is meant


def _limits(options: Options) -> ReadLimits:
    return ReadLimits(Budget.of(options.memory or STREAM_MEMORY).share, 1, options.csv or {})


def column_names(data: object, options: Options, known: Sequence[Name] = ()) -> list[str]:
    """The columns of any source. Names that are `known` to be among them help to find a header."""
    if isinstance(data, ModelFiles):
        each = columns_by_model(data, options).values()
        return list(dict.fromkeys(name for names in each for name in names))
    if frames.are_paths(data):
        from fastroc.inputs import files

        return files.column_names(data, known, _limits(options))
    return [str(name) for name in frames.names_of(data)]


def columns_by_model(models: ModelFiles, options: Options) -> dict[str, list[str]]:
    known = [name for name in models.ids if name != ROW_NUMBER]
    return {model: column_names(path, options, known) for model, path in models.paths.items()}


class Catalog:
    """The columns of the data and of any joined table. Each is opened only if it must be."""

    def __init__(self, data: object, options: Options, known: Iterable[object] = ()) -> None:
        if isinstance(options.join, ModelFiles):
            raise InputError("pass the models' files as ", Option("data"), ", and join the labels")
        self._data, self._options = data, options
        self._known = [name for name in known if isinstance(name, str)]

    @functools.cached_property
    def own(self) -> list[str]:
        joins = self._options.join is not None
        return column_names(self._data, self._options, self._ids(0) if joins else self._known)

    @functools.cached_property
    def other(self) -> list[str]:
        join = self._options.join
        return [] if join is None else column_names(join, self._options, self._ids(1))

    @property
    def nested(self) -> list[str]:
        """The data's columns of lists or structs, where a file tells that before it is read."""
        if not frames.are_paths(self._data):
            return []
        from fastroc.inputs.files.reading import nested_names

        known = self._known if self._options.join is None else self._ids(0)
        return nested_names(self._data, known, _limits(self._options))

    def _ids(self, side: int) -> list[Name]:
        names = id_columns(self._options)[side]
        return [name for name in names if position(name) is None and name != ROW_NUMBER]

    @property
    def joins_by_row(self) -> bool:
        """A column that both tables call "#" is an id like any other."""
        asked = id_columns(self._options) == ([ROW_NUMBER], [ROW_NUMBER])
        return asked and not (ROW_NUMBER in self.own and ROW_NUMBER in self.other)

    def has(self, name: str) -> bool:
        return frames.has_column(name, self.own) or frames.has_column(name, self.other)

    def is_whole_column(self, name: str) -> bool:
        return bool(named(name, self.own) or named(name, self.other))

    def side(self, asked: Name) -> tuple[bool, Name]:
        """Whether a column is one of the joined table, and its name there."""
        if self._options.join is None or isinstance(asked, int) or asked in self._ids(0):
            return False, asked
        if isinstance(self._data, ModelFiles) and self._data.owner(asked)[0] is not None:
            return False, asked
        mine, theirs = frames.has_column(asked, self.own), frames.has_column(asked, self.other)
        if position(asked) is not None and (mine or not theirs):
            return False, asked
        if mine and theirs:
            raise InputError(
                f"both the data and the joined table have a column {asked!r}: "
                f"write 'data.{asked}' or 'join.{asked}'"
            )
        if mine or theirs:
            return theirs, asked
        if asked[:5] in _TABLES:
            return _TABLES[asked[:5]], asked[5:]
        names = list(dict.fromkeys(self.own + self.other))
        raise no_such_column(asked, names, "the data with its joined table")

    def place(self, asked: Name) -> object:
        """Equal for two names only if they mean one column, or one item of it."""
        joined, name = self.side(asked)
        names = self.other if joined else self.own
        path = frames.path_of(name, names)
        found = named(path.column if path else str(name), names)
        column = found[0] if found else name if position(name) is None else position(name)
        return joined, column, re.findall(r"[^\s.\[\]'\"]+", path.steps) if path else []

    def matching(self, pattern: str) -> list[str]:
        names = list(dict.fromkeys(self.own + self.other))
        wanted = re.compile(fnmatch.translate(pattern.replace("[", "[[]")))
        spoken_for = {*map(folded, self._known), *map(str, self._ids(0) + self._ids(1))}
        found = [n for n in names if wanted.match(n) and folded(n) not in spoken_for]
        if not found:
            raise no_such_column(pattern, names, "the data")
        return found


def id_columns(options: Options) -> tuple[list[Name], list[Name]]:
    """The id's columns in the data, and in the joined table."""
    on = options.on
    if isinstance(on, Mapping):
        return list(on), list(on.values())
    names = [on] if isinstance(on, str | int) else list(on or ())
    return names, names


def require_other_columns(request: Request, catalog: Catalog) -> None:
    """Refuse the label as a score, and one score under two names: either would pass a gate."""
    label = request.label
    if isinstance(request.data, ModelFiles):
        pairs = zip(request.scores.values(), request.titles.scores, strict=True)
        of_models = (column for column, title in pairs if not isinstance(title, Amount))
        request = request._replace(scores=request.data.own_names(of_models))
    if request.data is None or not frames.is_name(label):
        return
    scores = list(filter(frames.is_name, request.scores.values()))
    _require_different(set(map(str, scores)), catalog)
    for score in scores:
        if score == label or (
            _may_be_same(score, label) and catalog.place(score) == catalog.place(label)
        ):
            also = "" if score == label else f" (as {label!r} and as {score!r})"
            raise InputError(
                f"column {label!r} is given as both the label and a score{also}, which would "
                "always look perfect: name the column of the model's scores"
            )


def _require_different(scores: set[str], catalog: Catalog) -> None:
    if len(scores) < 2:
        return
    plain = {folded(name.removeprefix("data.").removeprefix("join.")) for name in scores}
    if len(plain) == len(scores) and len({position(name) is None for name in plain}) == 1:
        return  # not worth opening a file
    seen: dict[str, str] = {}
    for name in sorted(scores):
        if (first := seen.setdefault(repr(catalog.place(name)), name)) != name:
            raise InputError(f"the scores {first!r} and {name!r} are one column: name it once")


def _may_be_same(one: Name, other: Name) -> bool:
    """Whether it is worth opening a file to find out."""
    names = [str(name).removeprefix("data.").removeprefix("join.") for name in (one, other)]
    holders = {folded(re.split(r"[.\[]", name)[0]) for name in names}
    return len(holders) == 1 or any(position(name) is not None for name in names)


def list_items(
    scores: Column | Name, data: object, options: Options | None = None, title: str = "y_score"
) -> dict[str, Column | Name] | None:
    """A list or vector column as a column for each item; None if the scores are no such column."""
    if not frames.is_name(scores):
        in_columns = is_distributed(scores) or getattr(scores, "ndim", None) == 2
        column = None if in_columns else as_nested(scores, title)
        count = None if column is None else _item_count(column, title)
        if count is None:
            return None
        paths = [nested.Path(title, f"[{i}]") for i in range(count)]
        return {"".join(path): nested.pick(column, path) for path in paths}
    if data is None or isinstance(data, ModelFiles):
        return None
    options = options or Options()
    catalog = Catalog(data, options)
    joined, name = catalog.side(scores)
    data = options.join if joined else data
    if frames.are_paths(data):
        from fastroc.inputs import files

        count = files.item_count(data, name, _limits(options))
    else:
        column = as_nested(frames.first_rows(data, name), f"column {scores!r}")
        count = None if column is None else _item_count(column, f"column {scores!r}")
    if count is None:
        return None
    if isinstance(scores, int) or (scores.isdecimal() and not named(scores, catalog.own)):
        scores = catalog.own[int(scores)]
    return {name: name for name in (f"{scores}[{i}]" for i in range(count))}


def _item_count(column: Column, title: str) -> int | None:
    if not nested.is_list(column.type):
        return None
    lengths = sorted(nested.lengths(column))
    if len(lengths) != 1:
        found = f"from {lengths[0]} to {lengths[-1]} items" if lengths else "no items"
        raise InputError(f"the lists in {title} have {found}: they must all be equally long")
    return lengths[0]


def is_pattern(name: object, catalog: Catalog) -> bool:
    return (
        isinstance(name, str) and bool(_WILDCARD.search(name)) and not catalog.is_whole_column(name)
    )


def expanded(names: Sequence[Any], catalog: Catalog) -> list[Any]:
    """Each pattern as the columns that it matches, but for those that are named already."""
    found, taken = [], {name for name in names if isinstance(name, str)}
    for name in names:
        if is_pattern(name, catalog):
            found += [match for match in catalog.matching(name) if match not in taken]
            taken.update(each for each in found if isinstance(each, str))
        else:
            found.append(name)
    return found


def named_scores(
    scores: Any, data: Any, options: Options | None = None, others: Iterable[object] = ()
) -> dict[str, Any]:
    """Several score columns by name, from a dict, a frame, a 2-D array, or names in `data`.

    A name may be a pattern. `others` are the call's other columns, which no pattern matches.
    """
    if isinstance(scores, Mapping):
        columns = list(scores.items())
    elif is_distributed(scores):
        columns = _cluster_columns(scores)
    elif hasattr(scores, "columns"):
        names = scores.column_names if library_of(scores) == "pyarrow" else list(scores.columns)
        columns = list(zip(names, frames.columns_of(scores), strict=True))
    elif getattr(scores, "ndim", None) == 2:
        columns = [(i, scores[:, i]) for i in range(scores.shape[1])]
    elif data is not None and (frames.is_name(scores) or np.iterable(scores)):
        names = [scores] if isinstance(scores, str | int) else list(scores)
        catalog = Catalog(data, options or Options(), others)
        columns = [(_name_of(each), each) for each in expanded(names, catalog)]
        if isinstance(data, ModelFiles):
            columns = data.columns([name for name, _ in columns])
    else:
        raise InputError("pass the scores as {name: column}, or their names with ", Option("data"))
    result = {str(name): column for name, column in columns}
    if not result or len(result) < len(columns):
        raise InputError("name at least one score column, and each only once")
    return result


def _cluster_columns(value: Any) -> list[tuple[Any, Any]]:
    spark = library_of(value) == "pyspark"
    if spark and hasattr(type(value), "columns"):
        return [(name, value) for name in value.columns]  # refused later: Spark needs data=
    if spark or getattr(value, "ndim", None) != 2:
        return [(_name_of(value), value)]
    if not hasattr(value, "columns"):
        return [(i, value[:, i]) for i in range(value.shape[1])]
    return [(name, value[name]) for name in value.columns]


def _name_of(column: object) -> Any:
    """A Dask Series has a name, and a Spark expression has its alias or its text."""
    if not is_distributed(column):
        return column
    if library_of(column) == "dask":
        return getattr(column, "name", None)
    text = str(column).removeprefix("Column<'").removesuffix("'>")
    alias = re.search(r" AS (\w+|`[^`]+`)$", text)
    return alias[1].strip("`") if alias else text
