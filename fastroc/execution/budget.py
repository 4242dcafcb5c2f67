"""How a memory limit is shared out."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.errors import InputError, Option
from fastroc.core.options import MIB

# What numba, its compiler and pyarrow add to a process when first used.
LIBRARIES = 256 * MIB
UNLIMITED = 1 << 60


@dataclass(frozen=True)
class Budget:
    """Bytes for each use. No share depends on the thread count, so no result does."""

    limit: int
    share: int  # each of: reading, the sort buffer, sorted runs, blocks being analysed
    ways: int = 1  # in which the shares have been divided

    @classmethod
    def of(cls, memory: int | None) -> Budget:
        limit = memory or UNLIMITED
        # A limit below the libraries' size can only be meant for a process that has them already.
        return cls(limit, max(limit - LIBRARIES, min(limit // 4, 24 * MIB)) // 4)

    def divided(self, ways: int) -> Budget:
        return Budget(self.limit, self.share // ways, self.ways * ways)

    @property
    def for_blocks(self) -> int:
        """Summaries that divide the memory are analysed in turn, so each may take more for that."""
        return max(self.share, self.share * self.ways // 4)

    @property
    def for_reading(self) -> int:
        """No block is analysed while rows are read, so a reader may borrow unless memory is tight.

        Under 512 MiB, that lets threads decode row groups of the usual million rows side by side.
        """
        return self.share + max(0, min(3 * self.share // 2, 3 * (self.share - 24 * MIB)))

    @property
    def for_tasks(self) -> int:
        """Once reading is over, all shares but that of the data that waits."""
        return 3 * self.share

    @property
    def for_page(self) -> int:
        """The bytes of rows that a task deals out at a time."""
        return max(1, min(self.share // 4, 16 * MIB))

    @property
    def room(self) -> int:
        """For a result, beside the runs and blocks."""
        return max(self.share, (self.limit - LIBRARIES) * 3 // 4, min(self.limit // 2, 48 * MIB))

    def require(self, size: int, what: str, *remedy: str | Option) -> None:
        """Refuse a result of `size` bytes that does not fit, and name a limit that would do."""
        if size > self.room:
            # The command line's limit also covers the process as it starts.
            enough = size * 4 // 3 + LIBRARIES + 64 * MIB
            raise InputError(
                f"{what} does not fit in the memory limit of {self.limit // MIB} MiB: raise ",
                Option("memory", f"{-(-enough // (64 * MIB)) * 64}MiB"),
                " or more",
                *remedy,
            )
