"""How a reader's memory is shared out. Sizes depend on the memory alone, never on threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from fastroc.core.errors import Option
from fastroc.execution.budget import LIBRARIES
from fastroc.inputs.parts import Part

if TYPE_CHECKING:
    from fastroc.inputs.files.selection import Selection

KIB, MIB = 1 << 10, 1 << 20
LONGEST_LINE = 16 * MIB
# A chunk of text, the parser's copy and index of it, and the columns made from it.
TEXT_GROWTH = 10
# Arrow's allocator keeps a few huge pages for each thread that it has served.
_THREAD_BYTES = 4 * MIB
_LEAST_FOR_THREADS = 32 * MIB
_MARGIN = 64 * MIB  # the command line counts Python itself against the limit

Task: TypeAlias = Callable[[], Iterable[Part]]


class ReadPlan(NamedTuple):
    """An opened file, ready to be cut into tasks."""

    tasks: Callable[[int], Iterator[Task]]  # takes the bytes that one task may hold
    task_bytes: int  # what a task needs to run at full speed
    selection: Selection
    rows: int | None = None


def share_out(memory: int, threads: int, plan: ReadPlan) -> tuple[int, int]:
    """The threads that fit, and the bytes that each task may then hold."""
    usable = memory * 3 // 4  # the rest is read ahead, or freed but not yet given back
    # Beside the running tasks, one waits and one's result is still in use.
    fitting = (usable - 2 * plan.task_bytes) // (plan.task_bytes + _THREAD_BYTES)
    # Where two whole tasks do not fit, readers decode in turn and two threads take the parts.
    threads = min(threads, max(2, fitting)) if memory >= _LEAST_FOR_THREADS else 1
    return threads, (usable - threads * _THREAD_BYTES) // (threads + 2)


def memory_for(reader_bytes: int) -> Option:
    """A limit under which a reader has this much, for a message. It gets a quarter."""
    limit = 4 * reader_bytes + LIBRARIES + _MARGIN
    return Option("memory", f"{-(-limit // _MARGIN) * _MARGIN // MIB}MiB")


def part_rows(memory: int, row_bytes: int) -> int:
    """A power of two, so that parts divide the usual row groups evenly."""
    fitting = max(16, min(1 << 17, memory // (16 * row_bytes)))
    return 1 << (fitting.bit_length() - 1)


def value_bytes(kind: Any) -> int:
    """About what one value of an Arrow type takes. Text and lists are taken to be short."""
    kind = getattr(kind, "storage_type", kind)
    if kind.num_fields:
        inner = sum(value_bytes(kind.field(i).type) for i in range(kind.num_fields))
        return inner * int(getattr(kind, "list_size", 4 if hasattr(kind, "value_type") else 1)) + 4
    try:
        return max(1, int(kind.bit_width) // 8)
    except ValueError:
        return 24


def chunk_bytes(memory: int) -> int:
    return max(4 * KIB, min(2 * MIB, memory // (8 * TEXT_GROWTH)))


def longest_line(memory: int) -> int:
    return max(64 * KIB, min(LONGEST_LINE, memory // 16))
