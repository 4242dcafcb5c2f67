"""Exit statuses. Only a gate that does not pass gives 1, so a script can tell it from a fault."""

import contextlib
import warnings
from collections.abc import Iterator

from fastroc.core.errors import InputError, UnmatchedValueWarning

GATE_FAILED = 1
BAD_INPUT = 2
CRASHED = 3


class GateFailed(Exception):
    """The gate has been judged and printed, and did not pass."""


@contextlib.contextmanager
def every_value_matched() -> Iterator[None]:
    """A check must not pass because a slip in --where has left out the rows that would fail."""
    with warnings.catch_warnings(action="error", category=UnmatchedValueWarning):
        try:
            yield
        except UnmatchedValueWarning as warning:
            raise InputError(f"{warning}: correct --where") from None
