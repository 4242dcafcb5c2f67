"""Which saved summaries a summary holds, so that no merge counts one twice."""

from __future__ import annotations

import hashlib
import secrets
from dataclasses import dataclass

from fastroc.core.errors import InputError

ID_BYTES = 12


@dataclass(frozen=True, eq=False)
class Origins:
    ids: frozenset[str] = frozenset()  # one for each set of rows that was saved
    complete: bool = False  # whether every row is in one of those sets

    def completed(self, new_id: str | None = None) -> Origins:
        """These origins, with an id for the rows that have none yet."""
        if self.complete:
            return self
        return Origins(self.ids | {new_id or secrets.token_hex(ID_BYTES)}, True)


def id_from(*facts: object) -> str:
    """An id that is the same whenever these facts are."""
    return hashlib.blake2b(ascii(facts).encode(), digest_size=ID_BYTES).hexdigest()


class Ledger:
    """The origins of the summaries in one merge."""

    def __init__(self) -> None:
        self._holders: dict[str, tuple[str, Origins]] = {}
        self._complete = True

    def enter(self, name: str, origins: Origins) -> None:
        """Add a summary, or refuse it if an earlier one holds some of its rows."""
        self._complete &= origins.complete
        entry = name, origins
        for each in origins.ids:
            earlier_name, earlier = self._holders.setdefault(each, entry)
            # Listing the very same object again is a way to repeat its rows on purpose.
            if earlier is not origins:
                raise _counted_twice(earlier_name, earlier, name, origins)

    @property
    def origins(self) -> Origins:
        return Origins(frozenset(self._holders), self._complete)


def _counted_twice(name: str, origins: Origins, other_name: str, other: Origins) -> InputError:
    if origins.complete and other.complete and origins.ids == other.ids:
        fault, remedy = f"{name} and {other_name} are of the same rows", "leave one out"
    elif other.complete and other.ids <= origins.ids:
        fault, remedy = f"{name} already holds {other_name}", f"leave out {other_name}"
    elif origins.complete and origins.ids <= other.ids:
        fault, remedy = f"{other_name} already holds {name}", f"leave out {name}"
    else:
        fault = f"{name} and {other_name} hold some of the same rows"
        remedy = "merge only summaries of separate rows"
    return InputError(f"{fault}, so merging would count rows twice: {remedy}")
