"""Write small files, and read their rows back through the file readers."""

import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fastroc.execution.threads import in_order
from fastroc.inputs.files import read_files
from fastroc.inputs.parts import ReadLimits, TextCells, Wanted

MIB = 1 << 20
CLEAN = "y,s\n1,0.5\n0,0.25\n1,-2\n"
ROWS = [("1", 0.5), ("0", 0.25), ("1", -2.0)]


def parts(data, y="y", s="s", memory=MIB, threads=2, **csv):
    reading = read_files(data, Wanted((s,), (y,)), ReadLimits(memory, threads, csv))
    done = in_order(lambda task: list(task()), reading.tasks, reading.threads)
    return [part for some in done for part in some]


def labels(column):
    if isinstance(column, TextCells):
        return [text and text.strip() for text in column.strings.to_pylist()]
    return column.to_pylist()


def rows(data, *names, **options):
    return [
        row
        for part in parts(data, *names, **options)
        for row in zip(labels(part.categories[0]), part.numbers[0].to_pylist(), strict=True)
    ]


def pairs(table):
    return list(zip(table["y"].to_pylist(), table["s"].to_pylist(), strict=True))


def table_of(count):
    random = np.random.default_rng(0)
    return pa.table({"s": random.random(count), "x": np.arange(count), "y": np.arange(count) % 2})


def ipc_bytes(table, new=pa.ipc.new_file, batch=None, compression=None):
    sink = io.BytesIO()
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as out:
        out.write_table(table, batch)
    return sink.getvalue()


def parquet_bytes(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


def json_bytes(table):
    return "".join(json.dumps(row) + "\n" for row in table.to_pylist()).encode()


@pytest.fixture(name="save")
def save_fixture(tmp_path):
    def write(content, name="scores.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
