"""Which key columns the caller means, and what the result calls them."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import Any

from fastroc.core.errors import InputError, Option
from fastroc.inputs import frames
from fastroc.inputs.source import named_scores

FIGURES = ("positives", "negatives", "auc")


def named_keys(groups: Any, data: Any) -> dict[str, Any]:
    """The key columns, by the names that they get in the result."""
    listed = isinstance(groups, list | tuple) and len(groups) > 0
    if listed and data is not None and all(map(frames.is_name, groups)):
        several = len(set(groups)) == len(groups)  # else it is a column of keys
    elif listed and _is_column(groups[0]):
        raise InputError("pass several keys as {name: column}, or as names with ", Option("data"))
    else:
        several = isinstance(groups, Mapping) or hasattr(type(groups), "columns")
    if not several:
        if groups is None:
            raise InputError("groups is None: pass a column of keys, or its name")
        return {"group": groups}
    try:
        named = named_scores(groups, data if listed else None)
    except InputError:
        raise InputError("name at least one key column, and each only once") from None
    if len(named) == 1:
        return {"group": next(iter(named.values()))}
    if taken := [name for name in named if name in FIGURES]:
        raise InputError(
            f"the result has its own column {taken[0]!r}: give that key another name, "
            f"as in groups={{'key': {taken[0]!r}, ...}}"
        )
    return named


def _is_column(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str | bytes) and len(value) > 1
