"""Rank every row among the sorted keys of a rare class, through an index of those."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.count.pairs import STRIP, WINDOW, bisect, rank_in_window
from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import sort_key
from fastroc.kernels.sort.indexing import fill_index, least_rank_of, look_up, must_search, rank_of

U = np.uint64


@kernel
def index_keys(ascending: Array, slots_each: int, firsts: Out, words: Out) -> int:
    """As `fill_index`.

    Returns how many keys lie too far into their word for one comparison to reach them.
    """
    fill_index(ascending, slots_each, firsts, words)
    crowded, end = 0, len(ascending)
    for at in range(len(words) - 1, -1, -1):
        first = int(np.int64(words[at] >> U(32)))
        crowded, end = crowded + max(0, end - first - WINDOW), first
    return crowded


@kernel
def sum_doubled_ranks(scores: Array, ascending: Array, firsts: Array, words: Array) -> int:
    """Over the pairs of a score and an indexed key: 2 if the score is larger, and 1 if equal."""
    keys, found = np.empty(STRIP, np.int64), np.empty(STRIP, np.uint64)
    waiting, size = np.empty(STRIP, np.uint32), len(ascending)
    least, most, total = ascending[0], ascending[-1], 0
    for first in range(0, len(scores), STRIP):
        strip, coming = scores[first : first + STRIP], scores[first + 2 * STRIP :]
        for i in range(len(strip)):
            keys[i] = sort_key(strip[i])
        count = look_up(keys[: len(strip)], least, most, firsts, words, found, waiting, coming)
        for i in range(len(strip)):
            total += 0 if must_search(found[i]) else 2 * rank_of(found[i])
        for k in range(count):
            key, at = keys[waiting[k]], least_rank_of(found[waiting[k]])
            if at + WINDOW <= size and ascending[U(at + WINDOW - 1)] > key:
                total += 2 * at + rank_in_window(ascending, at, key)
            else:
                total += bisect(ascending, at, size, key, False) + bisect(
                    ascending, at, size, key, True
                )
    return total
