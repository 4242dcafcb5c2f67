"""Which key columns the caller means, and what the result calls them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from typing import Any

from fastroc.core.errors import InputError, Option
from fastroc.inputs import frames
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.source import named_scores

MOST_KEYS = 60  # each has a bit in `Rows.gaps`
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


def _is_column(value: object) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str | bytes) and len(value) > 1


def slicings_of(
    by: object, each: object, data: object
) -> tuple[dict[str, Any], list[tuple[int, ...]]]:
    """The key columns by name, and for each slicing the places of its keys among them."""
    entries = [] if by is None else [_crossed(by, data, "by")]
    if isinstance(each, Mapping) or hasattr(type(each), "columns"):
        entries += [{name: column} for name, column in _crossed(each, data, "each").items()]
    elif each is not None:
        listed = (
            each
            if isinstance(each, list | tuple) and (data is not None or _are_mappings(each))
            else [each]
        )
        entries += [_crossed(entry, data, "each") for entry in listed]
    keys: dict[str, Any] = {}
    for name, column in (item for entry in entries for item in entry.items()):
        known = keys.setdefault(name, column)
        if known is not column and not (
            frames.is_name(column) and frames.is_name(known) and known == column
        ):
            raise InputError(f"two different keys are named {name!r}: give each its own name")
    if len(keys) > MOST_KEYS:
        raise InputError(f"there are {len(keys)} keys, and the limit is {MOST_KEYS}")
    places = [tuple(map(list(keys).index, entry)) for entry in entries]
    return keys, list(dict.fromkeys(places))


def _are_mappings(entries: Sequence[Any]) -> bool:
    return all(isinstance(entry, Mapping) for entry in entries)


def _crossed(keys: Any, data: Any, keyword: str) -> dict[str, Any]:
    """One slicing's key columns, by name."""
    if isinstance(keys, Mapping) or hasattr(type(keys), "columns"):
        named = (
            named_scores(keys, None)
            if len(keys.columns if hasattr(type(keys), "columns") else keys)
            else {}
        )
    elif data is not None and (frames.is_name(keys) or isinstance(keys, list | tuple)):
        listed = list(keys) if isinstance(keys, list | tuple) else [keys]
        if not all(frames.is_name(key) or is_distributed(key) for key in listed):
            raise InputError(
                Option(keyword), " must name columns of the data, or be {name: column}"
            )
        named = {str(key): key for key in listed if frames.is_name(key)}
        named |= (
            named_scores(others, data)
            if (others := [k for k in listed if not frames.is_name(k)])
            else {}
        )
        named = named if len(named) == len(listed) else {}
    elif isinstance(keys, list | tuple) and keys and _is_column(keys[0]):
        raise InputError("pass several keys as {name: column}, or as names with ", Option("data"))
    else:
        named = (
            named_scores(keys, data)
            if is_distributed(keys)
            else {str(getattr(keys, "name", None) or "key"): keys}
        )
    if not named:
        raise InputError(Option(keyword), " must name at least one key column, and each only once")
    return named
