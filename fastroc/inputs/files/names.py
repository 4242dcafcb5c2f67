"""Which column a name or a position means."""

from __future__ import annotations

from collections.abc import Sequence

from fastroc.core.errors import InputError
from fastroc.inputs.parts import Name

_MOST_LISTED = 40


class Whole(str):
    """The name of a column that may hold lists or structs, since only its shape is looked at."""


class NoSuchColumn(InputError):
    """Lets a reader try another sheet."""


def match_column(asked: Name, names: list[str], where: str) -> int:
    """The position of the column asked for. `where` names the source in messages."""
    found = named(asked, names)
    if len(found) == 1:
        return found[0]
    if found:
        places = ", ".join(f"{shown(names[i])} at {i}" for i in found[:_MOST_LISTED])
        raise InputError(
            f"{where} has {len(found)} columns named {asked!r} ({places}): "
            "give the position of the one you mean"
        )
    index = position(asked)
    if index is None or not 0 <= index < len(names):
        raise no_such_column(asked, names, where)
    return index


def named(asked: Name, names: Sequence[str]) -> list[int]:
    """The columns with exactly this name or, failing that, with it in another spelling.

    A number is a name too, and so wins over a position.
    """
    asked = str(asked)
    exact = [i for i, name in enumerate(names) if name == asked]
    return exact or [i for i, name in enumerate(names) if folded(name) == folded(asked)]


def position(asked: Name) -> int | None:
    """The position that this may stand for; the command line passes positions as strings."""
    if isinstance(asked, str):
        return int(asked) if asked.isascii() and asked.isdecimal() else None
    return asked


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def no_such_column(asked: Name, names: Sequence[str], where: str) -> InputError:
    listed = ", ".join(map(shown, names[:_MOST_LISTED])) or "none"
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED:,} more"
    if names and all(name[:1].isdecimal() for name in names):
        listed += ". If it has no header, give positions, counted from 0"
    counting = "" if position(asked) is None else " (positions count from 0)"
    return NoSuchColumn(f"{where} has no column {asked!r}{counting}: its columns are {listed}")


def shown(text: str) -> str:
    """Quoted for a message, which one huge cell must not flood."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
