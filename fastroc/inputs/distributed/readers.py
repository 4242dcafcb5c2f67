"""A request's columns on Dask or Spark, as the same prepared parts that any source gives."""

from __future__ import annotations

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.partitions import Messages, Partitions, Reader, Task, guarded, header, total
from fastroc.inputs import frames, nested
from fastroc.inputs.columns import is_distributed, library_of
from fastroc.inputs.memory import cut_columns
from fastroc.inputs.parts import Column, Needed, Part
from fastroc.inputs.request import Request
from fastroc.inputs.selecting.names import Catalog, require_other_columns
from fastroc.inputs.selecting.steps import Steps, plan

if TYPE_CHECKING:
    import pyarrow as pa

    from fastroc.inputs.selecting.joining import Joined, Sides


class _Form(NamedTuple):
    """One table's columns in a batch: the numbers, then the categories."""

    titles: list[str]
    numbers: int
    paths: list[nested.Path | None]  # the engine gives whole lists and structs

    def picked(self, columns: Sequence[Column]) -> list[Column]:
        pairs = zip(columns, self.paths, strict=True)
        return [column if path is None else frames.picked(column, path) for column, path in pairs]


class _Preparation(NamedTuple):
    """What a task does with its batches. It holds none of the engine's objects."""

    form: _Form
    steps: Steps | None
    options: Options
    sides: Sides | None = None
    lookup: pa.Table | None = None  # a joined table that is not on the cluster
    joined_by_engine: bool = False
    used: Array | None = None  # which rows of `lookup` are a partner of any row on the cluster

    def parts(self, number: int, batches: Iterable[Sequence[Column]]) -> Iterator[Part]:
        parts: Iterable[Part] = self._cut(batches)
        if self.sides is not None:
            from fastroc.inputs.selecting import joining

            rows = self._joined(parts, self.sides)
            if number == 0 and self.used is not None:
                rows = itertools.chain(rows, joining.spare_rows(self.lookup, self.used, self.sides))
            parts = joining.with_partners(rows, self.sides, self.steps, self.options)
        yield from map(self.steps.applied, parts) if self.steps else parts

    def partners(self, number: int, batches: Iterable[Sequence[Column]]) -> Messages:
        """A header that marks the rows of `lookup` that these batches use."""
        assert self.sides is not None
        assert self.lookup is not None
        used = np.zeros(len(self.lookup), bool)
        collections.deque(self._joined(self._cut(batches), self.sides, used), maxlen=0)
        yield header(used)

    def _cut(self, batches: Iterable[Sequence[Column]]) -> Iterator[Part]:
        form, rows = self.form, 0
        for columns in batches:
            for part in cut_columns(form.picked(columns), form.titles, form.numbers, rows):
                rows += part.progress
                yield part

    def _joined(
        self, parts: Iterable[Part], sides: Sides, used: Array | None = None
    ) -> Iterator[Joined]:
        from fastroc.core import arrays
        from fastroc.inputs.selecting import joining
        from fastroc.inputs.selecting.cells import as_arrow, rows_of

        if not self.joined_by_engine:
            tables = (joining.table_of(part, sides.own, sides.ids) for part in parts)
            yield from joining.looked_up(tables, self.lookup, sides, used)
            return
        for part in parts:
            marks = part.categories[-2:]
            in_data, matched = (
                arrays.valid_of(as_arrow(_without_nan(m), "the join")) for m in marks
            )
            for spare, rows in (False, in_data), (True, ~in_data):
                if rows.any():
                    some = rows_of(part._replace(categories=part.categories[:-2]), rows)
                    ids = joining.ids_of(
                        some.categories[-sides.ids :], sides.own.titles[-sides.ids :]
                    )
                    some = some._replace(categories=some.categories[: -sides.ids])
                    yield joining.Joined(some, ids, (matched & in_data)[rows], spare)


def _without_nan(column: Column) -> Column:
    return np.ma.masked_invalid(column) if isinstance(column, np.ndarray) else column


def cluster_libraries(request: Request) -> set[str]:
    holders = request.data.values() if isinstance(request.data, dict) else [request.data]
    given = (*holders, *request.numbers, *request.categories)
    return {library_of(each) for each in given if is_distributed(each)}


def reader_of(request: Request, options: Options) -> tuple[Reader, Options] | None:
    """What runs a task on each partition's parts, and the options that are left to the task.

    None if the rows are not on Dask or Spark.
    """
    data = request.data
    if not (libraries := cluster_libraries(request)):
        return None
    engine = _engine("pyspark" in libraries)
    catalog = Catalog(data, options, [request.label])
    require_other_columns(request, catalog)
    needed, steps = plan(request, options, catalog)
    rest = dataclasses.replace(options, where=None, join=None, on=None)
    # A callback may not be something that can be sent to a task.
    preparation = _Preparation(_Form([], 0, []), steps, dataclasses.replace(rest, progress=False))
    if options.join is not None:
        from fastroc.inputs.selecting.sides import sides_of

        sides = sides_of(needed, options, catalog)
        if not sides.ids:
            raise InputError("rows on a cluster have no numbers: name an id in ", Option("on"))
        preparation = preparation._replace(sides=sides)
        if is_distributed(options.join):
            data, columns, form = _joined_by_engine(engine, data, options.join, needed, sides)
            preparation = preparation._replace(form=form, joined_by_engine=True)
            return functools.partial(
                _run, engine.reader(columns, form.titles, data), preparation
            ), rest
        needed, preparation = sides.own, preparation._replace(lookup=_lookup(sides, options))
    columns, paths = _whole_columns(needed.columns, data)
    if isinstance(data, dict):
        columns, data = frames.select(data, columns), None
    preparation = preparation._replace(form=_Form(needed.titles, len(needed.numbers), paths))
    reader = engine.reader(columns, needed.titles, data)
    if preparation.sides and preparation.sides.keeps_spare and preparation.lookup is not None:
        # No task knows which labels the others use, so that takes a pass of its own.
        used = total(reader(guarded(preparation.partners)), np.logical_or)
        preparation = preparation._replace(used=used)
    return functools.partial(_run, reader, preparation), rest


def _engine(spark: bool) -> Any:
    if spark:
        from fastroc.inputs.distributed import spark_rows

        return spark_rows
    from fastroc.inputs.distributed import dask_rows

    return dask_rows


def _run(reader: Reader, preparation: _Preparation, task: Task) -> Partitions:
    return reader(functools.partial(_on_parts, preparation, task))


def _on_parts(preparation: _Preparation, task: Task, number: int, batches: Any) -> Messages:
    return task(number, preparation.parts(number, batches))


def _whole_columns(
    columns: Sequence[Any], data: object
) -> tuple[list[Any], list[nested.Path | None]]:
    """The columns that hold what is asked for, and the paths into them."""
    has_names = isinstance(data, Mapping) or (
        is_distributed(data) and hasattr(type(data), "columns")
    )
    names = list(map(str, frames.names_of(data))) if has_names else []
    paths = [frames.path_of(c, names) if frames.is_name(c) else None for c in columns]
    return [path.column if path else c for c, path in zip(columns, paths, strict=True)], paths


def _lookup(sides: Sides, options: Options) -> pa.Table | None:
    from fastroc.inputs.selecting import joining, reading

    budget, tables, size = Budget.of(options.memory or STREAM_MEMORY), [], 0
    for table in reading.tables_with_ids(
        options.join, sides.other, sides.ids, options, budget.share
    ):
        tables.append(table)
        size += 2 * joining.size_of(table)
        what = "the joined table, of which each task needs a copy,"
        budget.require(size, what, ", or give ", Option("join"), " as a frame on the same cluster")
    return joining.lookup_table(tables)


def _joined_by_engine(
    engine: Any, data: Any, other: Any, needed: Needed, sides: Sides
) -> tuple[Any, list[str], _Form]:
    """The joined frame. After the needed columns come the ids, and a mark for each table."""
    if library_of(data) != library_of(other) or not all(map(frames.is_name, sides.own.columns)):
        raise InputError(
            "with a Dask or Spark frame as ",
            Option("join"),
            ", pass a frame of the same library as ",
            Option("data"),
            ", and name its columns",
        )
    ids = [f"id{i}" for i in range(sides.ids)]
    names = {place: f"column{i}" for i, place in enumerate(needed.places)}
    renamed = []
    paths: dict[str, nested.Path | None] = {}
    for frame, side, borrowed in (data, sides.own, False), (other, sides.other, True):
        columns, found = _whole_columns(side.columns, frame)
        if any(found[-sides.ids :]):
            raise InputError(
                "between two frames on a cluster, ", Option("on"), " must name whole columns"
            )
        new = [name for place, name in names.items() if (place in sides.borrowed) == borrowed]
        renamed.append(engine.renamed(frame, dict(zip(new + ids, columns, strict=True))))
        paths.update(zip(new, found, strict=False))
    own, theirs = renamed
    for name in ids:
        own, theirs = engine.with_like_ids(own, theirs, name)
    if (repeated := engine.repeated_id(theirs, ids)) is not None:
        from fastroc.inputs.selecting.joining import repeated_id

        raise repeated_id(f"the id {', '.join(repr(str(each)) for each in repeated)}")
    marks = ["in_data", "partner"]
    columns = [*names.values(), *ids, *marks]
    titles = [*needed.titles, *sides.own.titles[-sides.ids :], *["the join"] * len(marks)]
    form = _Form(titles, len(needed.numbers), [paths.get(name) for name in columns])
    return (
        engine.joined(own, theirs, ids, marks, "outer" if sides.keeps_spare else "left"),
        columns,
        form,
    )
