"""How keys are spelled in the names of slices."""

from __future__ import annotations

import json

import numpy as np

from fastroc.core.lazy import pa

MISSING = "(missing)"


def plain_keys(column: pa.Array) -> list[object]:
    """A float32 keeps its short digits."""
    values: list[object] = column.to_pylist()
    narrow = column.type == pa.float32()
    return [np.float32(v) if narrow and isinstance(v, float) else v for v in values]


def key_text(value: object) -> str:
    """Text is quoted if it could be taken for a missing key, or for further keys."""
    if value is None:
        return MISSING
    if isinstance(value, bytes):
        value = value.replace(b"\\", b"\\\\").decode(errors="backslashreplace")
    text = str(value)
    is_ambiguous = text == MISSING or text[:1] == '"' or "=" in text.partition(", ")[2]
    return _quoted(text) if is_ambiguous else text


def name_text(name: str) -> str:
    """The name of a key, as it stands before the equals sign."""
    return _quoted(name) if "=" in name or name[:1] == '"' else name


def range_text(low: str | None, high: str | None) -> str:
    """A range holds its lower edge, as a threshold does. None is an open end."""
    if low is None:
        return f"under {high}"
    return f"{low} and over" if high is None else f"{low} to under {high}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
