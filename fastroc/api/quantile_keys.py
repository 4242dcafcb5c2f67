"""A key such as "age:q4" is read as ranges, once a pass over its column has found their edges."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastroc.api.functions import rocs_of
from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs import frames
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.model_files import ModelFiles
from fastroc.inputs.selecting.made_keys import parse_quantiles
from fastroc.inputs.selecting.names import Catalog
from fastroc.inputs.source import Request
from fastroc.summary.segments import Segments

MOST_PARTS = 1000


def with_edges(keys: Mapping[str, Any], data: Any, options: Options) -> dict[str, Any]:
    """The same keys by the same names, with "age:q4" replaced by something like "age:30,41,55"."""
    found = dict(keys)
    if isinstance(data, ModelFiles):  # their rows are the same
        data = next(iter(data.paths.values()))
    for name, key in keys.items():
        asked = parse_quantiles(key) if isinstance(key, str) and data is not None else None
        if asked and not Catalog(data, options).is_whole_column(key):
            found[name] = f"{asked[0]}:{','.join(_edges(key, *asked, data, options))}"
    return found


def _edges(key: str, column: str, parts: int, data: Any, options: Options) -> list[str]:
    """Each is the least value that has a further such share of the rows below it."""
    if not 2 <= parts <= MOST_PARTS:
        raise InputError(
            f"the key {key!r} must ask for 2 to {MOST_PARTS:,} parts, as in '{column}:q4'"
        )
    if not all(map(_can_be_read_twice, (data, options.join))):
        raise InputError(
            f"the key {key!r} takes a pass over the rows to find its quantiles, and a stream can "
            f"be read only once: write the edges instead, as in '{column}:18,65'"
        )
    plain = dataclasses.replace(
        options.without_labels(), direction="lower", directions=(), missing="drop", weight_kind=None
    )
    summary = rocs_of(Request(None, {column: column}, data=data, unlabelled=True), plain)[
        0
    ]._summary
    summary.scale.require_numbers(f"the key {key!r}")
    if not (rows := int(sum(summary.total))):
        return ["0"]
    below = -(-rows * np.arange(1, parts) // parts)
    keys = np.concatenate(list(summary.map(functools.partial(_reaching, below), small=True)))
    edges = summary.scale.scores(keys if len(keys) else summary.store.firsts[:1])
    edges = edges[np.isfinite(edges)].astype(
        summary.scale.dtype if summary.scale.type != "bool" else int
    )
    return [str(edge).removesuffix(".0") for edge in edges] or ["0"]


def _reaching(below: Array, block: Segments) -> Array:
    """The keys in which such a number of rows is passed. The first of all would cut nothing off."""
    entries = np.unique(block.fp.searchsorted(below[below >= block.above[1]], "right"))
    entries = entries[entries < len(block.keys)]
    if block.number == 0 and len(block.keys) > 1:
        entries = np.unique(np.maximum(entries, 1))
    return np.asarray(block.keys[entries])


def _can_be_read_twice(data: Any) -> bool:
    if frames.are_paths(data):
        from fastroc.inputs.files import list_files

        return not any(file.size is None for file in list_files(data))
    return data is None or is_distributed(data) or frames.can_restart(data)
