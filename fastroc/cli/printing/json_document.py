"""Strict JSON, with tables of any length written a piece at a time."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from fastroc.cli.printing.terminal import write

if TYPE_CHECKING:
    import pyarrow as pa

BATCH_ROWS = 1 << 12  # as Python objects, rows take far more room than in Arrow


class Records(NamedTuple):
    """Tables to be written as one list, with an object for each row."""

    pieces: Iterable[pa.Table]


def print_json(document: Mapping[str, Any]) -> None:
    for number, (key, value) in enumerate(document.items()):
        write(f"{',' if number else '{'}\n  {json.dumps(key)}: ")
        if isinstance(value, Records):
            _print_records(value)
        else:
            write(_text(value, indent=2).replace("\n", "\n  "))
    write("\n}\n")


def _print_records(records: Records) -> None:
    before = "[\n    "
    for piece in records.pieces:
        for batch in piece.to_batches(BATCH_ROWS):
            if len(batch):
                write(before + ",\n    ".join(map(_text, batch.to_pylist())))
                before = ",\n    "
    write("[]" if before.startswith("[") else "\n  ]")


def _text(value: Any, indent: int | None = None) -> str:
    try:
        return json.dumps(value, indent=indent, allow_nan=False, default=str)
    except ValueError:
        return json.dumps(_finite(value), indent=indent, default=str)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
