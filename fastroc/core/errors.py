"""The one error that bad input raises, and a warning of input that may be a slip."""

from __future__ import annotations

import re
import shlex
from typing import Any, NamedTuple


class Option(NamedTuple):
    """A keyword named in a message, which the command line shows as its flag."""

    name: str
    value: Any = ...
    flags: str | None = None  # what the command line writes, if that is not the keyword's name

    def __str__(self) -> str:
        return f"{self.name}=" if self.value is ... else f"{self.name}={self.value!r}"

    def as_flag(self) -> str:
        if self.flags:
            return self.flags
        flag = "--" + self.name.replace("_", "-")
        if self.value is ... or self.value is True:
            return flag
        return f"{flag} {shlex.quote(str(self.value))}"


def without_secrets(text: str) -> str:
    """The text without the password, signature or token of any URI in it."""
    if "://" not in text:
        return text
    text = re.sub(r"(://[^\s/:@]*:)[^\s@]+@", r"\1***@", text)
    return re.sub(
        r"(?i)([?&][\w-]*(?:sig|token|secret|key|password)[\w-]*=)[^\s&]+", r"\1***", text
    )


class InputError(ValueError):
    """Input that fastroc cannot use. The message names the cause and the remedy.

    It is a `ValueError`.

    Examples
    --------
    >>> try:
    ...     fastroc.roc_auc([0, 1], [0.2, float("nan")])
    ... except fastroc.InputError as error:
    ...     print(error)
    row ... y_score is NaN: ... missing='drop'
    """

    def __init__(self, *parts: str | Option) -> None:
        self.parts = tuple(without_secrets(p) if isinstance(p, str) else p for p in parts)
        super().__init__("".join(map(str, self.parts)))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.parts

    def with_flags(self) -> str:
        """Return the message with command-line flags in place of keywords.

        Examples
        --------
        >>> try:
        ...     fastroc.roc_auc([0, 1], [0.2, float("nan")])
        ... except fastroc.InputError as error:
        ...     print(error.with_flags())
        row ... y_score is NaN: ... --missing drop
        """
        return "".join(p.as_flag() if isinstance(p, Option) else p for p in self.parts)


class LacksClass(InputError):
    """The rows are sound, but a figure needs a class that they do not have."""


class UnmatchedValueWarning(UserWarning):
    """`where` or `pos_label` lists a value that no row has, which may be misspelt.

    A gate refuses such a value in `where`.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as seen:
    ...     auc = fastroc.roc_auc("label", "new", data=frame, where={"country": ["De", "FR"]})
    >>> print(seen[0].message)
    the filter asks for 'De' in column 'country', but keeps no such row
    """
