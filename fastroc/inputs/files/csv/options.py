"""The caller's overrides of what is detected in a CSV file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastroc.core.errors import InputError, Option

_DELIMITER_NAMES = {r"\t": "\t", "tab": "\t", "space": " "}


class CsvOptions(NamedTuple):
    """None means: detect it."""

    delimiter: str | None = None
    decimal: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    encoding: str | None = None
    missing: tuple[str, ...] = ()  # further spellings of a missing value
    comment: str | None = None  # "" for a file without comments
    sheet: str | None = None


def checked_options(given: Mapping[str, Any]) -> CsvOptions:
    for key in given:
        if key not in CsvOptions._fields:
            raise InputError(f"{key!r} is no CSV option: use {', '.join(CsvOptions._fields)}")
    values = {key: value for key, value in given.items() if value is not None}
    if isinstance(delimiter := values.get("delimiter"), str):
        values["delimiter"] = _DELIMITER_NAMES.get(delimiter, delimiter)
    if isinstance(missing := values.get("missing"), str):
        values["missing"] = [missing]
    rules = {
        "delimiter": (_is_delimiter, "one ASCII character that is not a quote, or 'tab'"),
        "decimal": (lambda value: value in (".", ","), "'.' or ','"),
        "skip_rows": (lambda value: type(value) is int and value >= 0, "a whole number, 0 or more"),
        "header": (lambda value: isinstance(value, bool), "True or False"),
        "encoding": (_is_encoding, "the name of a text encoding, such as 'cp1250'"),
        "missing": (_are_texts, "a list of texts, such as ['?', '-999']"),
        "comment": (_is_comment_mark, "the text that starts a comment, such as '#'"),
        "sheet": (lambda value: isinstance(value, str), "the name of a sheet"),
    }
    for key, value in values.items():
        holds, expected = rules[key]
        if not holds(value):
            raise InputError("the CSV option ", Option(key, value), f" must be {expected}")
    values["missing"] = tuple(text.strip() for text in values.get("missing", ()))
    return CsvOptions(**values)


def _are_texts(value: object) -> bool:
    return isinstance(value, list | tuple | set) and all(isinstance(text, str) for text in value)


def _is_comment_mark(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and not value.startswith((" ", '"'))


def _is_delimiter(value: object) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isascii() and value not in '"\r\n\0'


def _is_encoding(value: Any) -> bool:
    try:
        "a".encode(value)
    except (LookupError, TypeError, ValueError):
        return False
    return True
