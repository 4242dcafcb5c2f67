"""Strict JSON, with tables of any length written a piece at a time."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from fastroc.cli.printing.terminal import write

BATCH_ITEMS = 1 << 10


def print_json(document: Mapping[str, Any]) -> None:
    """A value that is an iterator becomes a list, with a line for each item."""
    for number, (key, value) in enumerate(document.items()):
        write(f"{',' if number else '{'}\n  {json.dumps(key)}: ")
        if isinstance(value, Iterator):
            _print_items(value)
        else:
            write(_text(value, indent=2).replace("\n", "\n  "))
    write("\n}\n")


def _print_items(items: Iterator[Any]) -> None:
    before = "["
    while batch := list(itertools.islice(items, BATCH_ITEMS)):
        write(before + ",".join(f"\n    {_text(item)}" for item in batch))
        before = ","
    write("[]" if before == "[" else "\n  ]")


def _text(value: object, indent: int | None = None) -> str:
    try:
        return json.dumps(value, indent=indent, allow_nan=False, default=str)
    except ValueError:
        return json.dumps(_finite(value), indent=indent, default=str)


def _finite(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
