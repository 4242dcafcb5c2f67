"""Tables that their own library reads, since it must leave out rows or rename columns."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from fastroc.inputs.files.budget import ReadPlan, Task, part_rows, value_bytes
from fastroc.inputs.files.file import File, TableScan
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.parts import Wanted


def plan(file: File, scan: TableScan, wanted: Wanted, memory: int) -> ReadPlan:
    selection = Selection.of_schema(file, scan.schema, wanted)
    names = [selection.names[i] for i in selection.stored]
    row_bytes = sum(value_bytes(scan.schema.field(i).type) for i in selection.stored)
    rows = part_rows(memory, row_bytes + selection.given_bytes)

    def tasks(allowance: int) -> Iterator[Task]:
        row = 0
        for batch in scan.batches(names, memory):
            for start in range(0, batch.num_rows, rows):
                piece = batch.slice(start, rows)
                columns = selection.picked([piece.column(name) for name in names])
                yield functools.partial(list, [selection.stored_part(columns, row, 0)])
                row += piece.num_rows

    return ReadPlan(tasks, rows * row_bytes, selection)
