"""Rank every row among the sorted keys of a rare class, with an index that fits in the cache.

The keys are spread over many more slots than there are keys, in order. A word of the index has a
bit for each of 32 slots, which is set if a key lies there, and the number of keys before them. So
a row that meets an empty slot gets its rank from one word. The few others look at the keys.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.count.pairs import STRIP, WINDOW, bisect, rank_in_window
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import bit_count, bit_length, prefetch, sort_key

U = np.uint64

# The keys' range is cut into equal stretches, each of which gets slots for as many as it holds.
# One more stretch on each side takes the rows outside that range.
STRETCH_BITS, FRACTION_BITS = 12, 20
STRETCHES = (1 << STRETCH_BITS) + 3
ALL_SLOTS = U(2**32 - 1)


@helper
def _position(key: int, least: int, most: int) -> np.uint64:
    """The key's stretch, followed by `FRACTION_BITS` bits for where it lies in that."""
    filled = (U(key) - U(least)) << U(64 - bit_length((U(most) - U(least)) | U(1)))
    inside = (filled >> U(64 - STRETCH_BITS - FRACTION_BITS)) + U(1 << FRACTION_BITS)
    return U(0) if key < least else U((STRETCHES - 2) << FRACTION_BITS) if key > most else inside


@helper
def _slot(position: np.uint64, firsts: Array) -> np.uint64:
    stretch, fraction = position >> U(FRACTION_BITS), position & U((1 << FRACTION_BITS) - 1)
    first = U(firsts[stretch])
    return first + (fraction * (U(firsts[stretch + U(1)]) - first) >> U(FRACTION_BITS))


@kernel
def index_keys(ascending: Array, slots_each: int, firsts: Out, words: Out) -> int:
    """Fill each stretch's first slot, and the words. Both hold zeros.

    Returns how many keys lie too far into their word for one comparison to reach them.
    """
    least, most = ascending[0], ascending[-1]
    for i in range(len(ascending)):
        firsts[(_position(ascending[i], least, most) >> U(FRACTION_BITS)) + U(1)] += slots_each
    for stretch in range(1, STRETCHES):
        firsts[stretch] += firsts[stretch - 1] + 1
    for i in range(len(ascending)):
        slot = _slot(_position(ascending[i], least, most), firsts)
        word, bit = words[slot >> U(5)], U(1) << (slot & U(31))
        # Two keys in a slot would count as one, so all rows of such a word look at the keys.
        words[slot >> U(5)] = (word | (ALL_SLOTS if word & bit else bit)) + U(1 << 32)
    before, crowded = U(0), 0
    for at in range(len(words)):
        crowded += max(0, int(np.int64(words[at] >> U(32))) - WINDOW)
        words[at], before = before << U(32) | words[at] & ALL_SLOTS, before + (words[at] >> U(32))
    return crowded


@kernel
def sum_doubled_ranks(scores: Array, ascending: Array, firsts: Array, words: Array) -> int:
    """Over the pairs of a score and an indexed key: 2 if the score is larger, and 1 if equal.

    Each step has a loop of its own, so that some vectorise and the others' loads overlap.
    """
    keys, found = np.empty(STRIP, np.int64), np.empty(STRIP, np.uint64)
    waiting, size = np.empty(STRIP, np.uint32), len(ascending)
    least, most, total = ascending[0], ascending[-1], 0
    for first in range(0, len(scores), STRIP):
        strip, count = scores[first : first + STRIP], U(0)
        for i in range(len(strip)):
            keys[i] = sort_key(strip[i])
            found[i] = _position(keys[i], least, most)
        for i in range(len(strip)):
            found[i] = _slot(found[i], firsts)
            prefetch(scores, first + 2 * STRIP + i)
        for i in range(len(strip)):  # the bits up to the row's own, and then the word's count
            word = words[found[i] >> U(5)]
            found[i] = word << (U(63) - (found[i] & U(31))) | word >> U(32)
        for i in range(len(strip)):
            rank = int(np.int64(found[i] & ALL_SLOTS)) + bit_count(found[i] >> U(32))
            total += 0 if found[i] >> U(63) else 2 * rank
        for i in range(len(strip)):
            waiting[count] = i
            count += found[i] >> U(63)
        for k in range(count):
            key, at = keys[waiting[k]], np.int64(found[waiting[k]] & ALL_SLOTS)
            if at + WINDOW <= size and ascending[U(at + WINDOW - 1)] > key:
                total += 2 * at + rank_in_window(ascending, at, key)
            else:
                total += bisect(ascending, at, size, key, False) + bisect(
                    ascending, at, size, key, True
                )
    return total
