"""An index that gives most keys their rank among sorted ones in one step, and fits in the cache.

The sorted keys are spread over many more slots than there are keys, in order. A word of the index
has a bit for each of 32 slots, which is set if a key lies there, and the number of keys before
them. So a key that meets an empty slot gets its rank from one word. The few others must search.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper
from fastroc.kernels.runtime.primitives import bit_count, bit_length, prefetch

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


@helper
def words_for(slots: int) -> int:
    return (slots + STRETCHES) // 32 + 1


@helper
def fill_index(ascending: Array, slots_each: int, firsts: Out, words: Out) -> None:
    """Fill each stretch's first slot, and the words. Both hold zeros."""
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
    before = U(0)
    for at in range(len(words)):
        words[at], before = before << U(32) | words[at] & ALL_SLOTS, before + (words[at] >> U(32))


@helper
def look_up(
    keys: Array,
    least: int,
    most: int,
    firsts: Array,
    words: Array,
    found: Out,
    waiting: Out,
    coming: Array,
) -> np.uint64:
    """Store what the index knows of each key, for `rank_of`. List the places of those that must
    search in `waiting`, and return their number. `coming` is fetched into the cache meanwhile.

    Each step has a loop of its own, so that some vectorise and the others' loads overlap.
    """
    for i in range(len(keys)):
        found[i] = _position(keys[i], least, most)
    for i in range(len(keys)):
        found[i] = _slot(found[i], firsts)
        prefetch(coming, i)
        prefetch(words, found[i] >> U(5))
    for i in range(len(keys)):  # the bits up to the key's own, and then the word's count
        word = words[found[i] >> U(5)]
        found[i] = word << (U(63) - (found[i] & U(31))) | word >> U(32)
    count = U(0)
    for i in range(len(keys)):
        waiting[count] = i
        count += found[i] >> U(63)
    return count


@helper
def must_search(found: np.uint64) -> bool:
    return bool(found >> U(63))


@helper
def least_rank_of(found: np.uint64) -> int:
    """Where a search may start."""
    return int(np.int64(found & ALL_SLOTS))


@helper
def rank_of(found: np.uint64) -> int:
    """How many of the sorted keys are below one that need not search."""
    return least_rank_of(found) + bit_count(found >> U(32))
