"""Threads that live for one call, so that forks and concurrent callers are safe."""

from __future__ import annotations

import functools
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from fastroc.core.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

# Starting a thread costs about as much as this many rows.
ROWS_PER_THREAD = 1 << 16
# What is made of so many rows stays in the last cache, and outweighs the calls that make it.
STRETCH_ROWS = 1 << 19


def thread_count(asked: int | None, rows: int | None = None) -> int:
    """The threads to use on this many rows (None: unknown)."""
    useful = 1 << 30 if rows is None else rows // ROWS_PER_THREAD
    if useful < 2:
        return 1
    return min(useful, asked or _from_environment() or _usable_cores())


def _from_environment() -> int | None:
    own = os.environ.get("FASTROC_THREADS", "").strip()
    if own and not (own.isdecimal() and int(own) > 0):
        raise InputError(f"FASTROC_THREADS is {own!r}: set it to a whole number, 1 or more")
    # OpenMP allows a list with an entry per nesting level.
    text = own or os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(text) if text.isdecimal() else None


@functools.cache
def _usable_cores() -> int:
    import joblib  # it heeds both CPU affinity and a container's quota

    return int(joblib.cpu_count())


@functools.cache
def _keep_freed_memory() -> None:
    """Spare each block's arrays their page faults, which can double the time of an analysis.

    glibc keeps freed memory only up to twice the largest piece that it has seen freed.
    """
    np.empty(31 << 20, np.uint8)


def in_order(
    work: Callable[[T], R], items: Iterable[T], threads: int, ahead: int = 0
) -> Iterator[R]:
    """Like `map`, on threads. At most `threads + 1` items are under way at a time, or `ahead` if
    that is more: then a slow item does not keep the other threads waiting.

    Errors come in the items' order too, so they do not depend on the thread count.
    """
    _keep_freed_memory()
    if threads == 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[R]] = deque()
    remaining = iter(items)
    pool = ThreadPoolExecutor(threads, thread_name_prefix="fastroc")
    try:
        while True:
            try:
                for item in itertools.islice(remaining, max(threads + 1, ahead) - len(pending)):
                    pending.append(pool.submit(work, item))
            except Exception:
                for earlier in pending:
                    earlier.result()
                raise
            if not pending:
                return
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_shares(work: Callable[[Sequence[T]], R], items: Sequence[T], threads: int) -> list[R]:
    """Give each thread one consecutive share of the items; the caller takes the first."""
    threads = max(1, min(threads, len(items)))
    if threads == 1:
        return [work(items)]
    from concurrent.futures import ThreadPoolExecutor

    bounds = [len(items) * i // threads for i in range(threads + 1)]
    first, *others = (items[start:stop] for start, stop in itertools.pairwise(bounds))
    with ThreadPoolExecutor(threads - 1, thread_name_prefix="fastroc") as pool:
        pending = [pool.submit(work, share) for share in others]
        return [work(first), *(future.result() for future in pending)]


def in_turns(work: Callable[[Iterable[T]], R], items: Sequence[T], threads: int) -> list[R]:
    """As `in_shares`, but a thread takes the next item when it is free: cores differ in speed.

    Once one fails, the others get no more.
    """
    remaining = iter(items)

    def run(_: Sequence[int]) -> R:
        try:
            return work(remaining)
        finally:
            deque(remaining, 0)

    return in_shares(run, range(max(1, min(threads, len(items)))), threads)


def each_of(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Like `map`, with all answers at once. It costs less for each item than `in_order` does."""
    _keep_freed_memory()
    if threads == 1 or len(items) < 2:
        return list(map(work, items))
    shares = in_turns(lambda some: [(i, work(items[i])) for i in some], range(len(items)), threads)
    found = dict(itertools.chain.from_iterable(shares))
    return [found[i] for i in range(len(items))]


def stretches(rows: int) -> list[slice]:
    """About equal ones, and at least one. They never depend on the threads, so no result does."""
    count = max(1, -(-rows // STRETCH_ROWS))
    return [slice(rows * i // count, rows * (i + 1) // count) for i in range(count)]


def over_stretches(work: Callable[[slice], R], rows: int, width: int = 1) -> list[R]:
    """Work on each stretch of the rows of a matrix, on as many threads as are of use."""
    if rows * width <= STRETCH_ROWS:
        return [work(slice(None))]
    step = max(1, STRETCH_ROWS // width)
    parts = [slice(first, first + step) for first in range(0, rows, step)]
    return each_of(work, parts, thread_count(None, rows * width))


def in_background(work: Callable[[], R]) -> Callable[[], R]:
    """Start the work on a thread. What is returned waits for its result."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1, thread_name_prefix="fastroc")
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result
