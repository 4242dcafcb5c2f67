"""The Arrow types of JSON values, cut down to the fields that are wanted."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from fastroc.inputs.files import cells
from fastroc.inputs.files.selection import SPARK_VECTOR_FIELDS

_DEEPEST = 16


def type_of(values: list[Any], steps: str | None, floats: str | None, depth: int = 0) -> Any:
    """Fields are kept if `steps` mentions them, or if it is None.

    Numbers are floats where `floats` mentions every field on the way to them.
    """
    values = [value for value in values if value is not None]
    lists = [value for value in values if isinstance(value, list)]
    objects = [value for value in values if isinstance(value, dict)]
    if lists and depth < _DEEPEST:
        items = [item for value in lists for item in value]
        return pa.list_(type_of(items, steps, floats, depth + 1))
    if objects and depth < _DEEPEST:
        if all(map(_is_vector, objects)):
            return _vector(pa.float64())
        keys = dict.fromkeys(key for value in objects for key in value)
        fields = []
        for key in [key for key in keys if steps is None or key in steps]:
            inner = floats if floats and key in floats else None
            fields.append((key, type_of([v.get(key) for v in objects], steps, inner, depth + 1)))
        return pa.struct(fields)
    if floats is not None:
        return pa.float64()
    if all(isinstance(value, int | float) for value in values):
        return pa.from_numpy_dtype(cells.number_type(values))
    return pa.string()


def _is_vector(value: dict[str, Any]) -> bool:
    keys = value.keys()
    return keys <= SPARK_VECTOR_FIELDS and "values" in keys and value.get("type") in (0, 1)


def _vector(number: object) -> Any:
    whole = pa.int64()
    return pa.struct(
        {"type": whole, "size": whole, "indices": pa.list_(whole), "values": pa.list_(number)}
    )


def with_text(kind: pa.DataType) -> Any:
    """The type with text for its single values, which holds any mix of them."""
    if kind == _vector(pa.float64()):
        return _vector(pa.string())
    if pa.types.is_list(kind):
        return pa.list_(with_text(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, with_text(field.type)) for field in kind])
    return pa.string()


def spelled(value: Any, kind: Any) -> Any:
    """The value as one of a type from `with_text`. Raises ValueError if it has another shape."""
    if value is None or value != value:
        return None
    if isinstance(value, list) and pa.types.is_list(kind):
        return [spelled(item, kind.value_type) for item in value]
    if isinstance(value, dict) and pa.types.is_struct(kind):
        return {field.name: spelled(value.get(field.name), field.type) for field in kind}
    if isinstance(value, list | dict) or pa.types.is_nested(kind):
        raise ValueError
    return int(value) if pa.types.is_integer(kind) else str(value)
