"""Entries for the positives and for the gaps between them, without sorting the negatives.

With `d` distinct positives there are `2d + 1` entries. Entry `2k + 1` is that of positive `k`, and
entry `2k` is the gap before it, which may be empty. A row's home is its entry.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import AHEAD, bit_count, count_below, prefetch, sort_key
from fastroc.kernels.runtime.uncompiled import require_few
from fastroc.kernels.sort.indexing import fill_index, least_rank_of, look_up, rank_of
from fastroc.kernels.sort.searching import FAN, PADDING, grow_tree, search_tree
from fastroc.kernels.stats.sums import add

STRIP = 512
SPARSE_STRIP = 64  # rows that are passed over together if none is wanted

U = np.uint64


@kernel
def take_keys_where(scores: Array, wanted: Array, flip: int, out: Out) -> None:
    """`out` has room for exactly the wanted rows."""
    taken, end = 0, len(scores)
    while end and not wanted[end - 1]:
        end -= 1
    for i in range(end):
        out[U(taken)] = sort_key(scores[i]) ^ flip
        taken += int(wanted[i])


@take_keys_where.twin
def _take_keys_where(scores: Array, wanted: Array, flip: int, out: Out) -> None:
    out[:] = sort_key(scores[wanted]) ^ flip


@kernel
def index_positives(
    tree: Out, distinct: int, slots_each: int, levels: Out, firsts: Out, words: Out
) -> int:
    """`tree` starts with the distinct keys. Returns its depth. Empty `words` ask for no index."""
    if len(words):
        fill_index(tree[:distinct], slots_each, firsts, words)
    return grow_tree(tree, distinct, levels)


@kernel
def find_homes(
    scores: Array,
    flip: int,
    tree: Array,
    distinct: int,
    levels: Array,
    firsts: Array,
    words: Array,
    homes: Out,
) -> int:
    """Store each row's entry, and return the greatest key."""
    scratch, found = np.empty((4, STRIP), np.int64), np.empty(STRIP, np.uint64)
    keys, waiting, wanted, places = scratch[0], scratch[1], scratch[2], scratch[3]
    most = -PADDING - 1
    for start in range(0, len(scores), STRIP):
        strip, out = scores[start : start + STRIP], homes[start:]
        count = len(strip)
        for i in range(count):
            keys[i], waiting[i] = sort_key(strip[i]) ^ flip, i
            most = max(most, keys[i])
        if len(words):
            least, last, coming = tree[0], tree[distinct - 1], scores[start + 2 * STRIP :]
            unsure = look_up(keys[:count], least, last, firsts, words, found, waiting, coming)
            count = int(np.int64(unsure))
            for k in range(count):
                prefetch(tree, least_rank_of(found[U(waiting[k])]))
            for i in range(len(strip)):
                out[i] = 2 * rank_of(found[i])
            count = _compare_nearby(keys, found, tree, distinct, count, waiting, out)
        for k in range(count):
            wanted[k] = keys[U(waiting[k])]
        search_tree(tree, levels, len(levels), wanted[:count], places)
        for k in range(count):
            out[U(waiting[k])] = _entry_of(wanted[k], places[k], tree, distinct)
    return most


@helper
def _compare_nearby(
    keys: Array, found: Array, tree: Array, distinct: int, count: int, waiting: Out, out: Out
) -> int:
    """Place the waiting keys that one comparison reaches. Returns how many still wait."""
    left = 0
    for k in range(count):
        i = U(waiting[k])
        first = least_rank_of(found[i])
        below = count_below(tree, first, keys[i], FAN)
        out[i] = _entry_of(keys[i], first + below, tree, distinct)
        waiting[U(left)] = i
        left += int(below == FAN)
    return left


@helper
def _entry_of(key: int, below: int, tree: Array, distinct: int) -> int:
    return min(2 * below + int(tree[U(below)] == key), 2 * distinct)


@helper
def _name_entries(key: int, entry: int, keys: Out) -> None:
    """A gap has the greatest key that it can hold."""
    keys[U(entry)], keys[U(entry - 1)] = key, max(key, -PADDING) - 1


@kernel
def name_entries(positives: Array, most: int, keys: Out) -> None:
    for k in range(len(positives)):
        _name_entries(positives[k], 2 * k + 1, keys)
    keys[-1] = most


@name_entries.twin
def _name_all_entries(positives: Array, most: int, keys: Out) -> None:
    keys[1::2], keys[:-1:2], keys[-1] = positives, np.maximum(positives, -PADDING) - 1, most


@kernel
def narrow_to_slices(
    positives: Array, most: int, spans: Array, homes: Out, starts: Out, keys: Out
) -> None:
    """Turn homes among all positives into homes among each slice's own, in one block.

    A word has a bit for each of 32 of all positives, which is set if the slice has it too, and
    the number of such bits in earlier words.
    """
    words, entry = np.empty(len(positives) // 32 + 1, np.uint64), 0
    for s in range(len(starts) - 1):
        first, middle, stop = spans[2 * s], spans[2 * s + 1], spans[2 * s + 2]
        for at in range(len(words)):
            words[at] = 0
        for i in range(first, middle):
            rank = U(homes[U(i)]) >> U(1)
            words[rank >> U(5)] |= U(1) << (rank & U(31))
        distinct = 0
        for at in range(len(words)):
            bits = words[at]
            words[at], distinct = U(distinct) << U(32) | bits, distinct + bit_count(bits)
        for i in range(first, middle):
            prefetch(positives, homes[U(min(i + AHEAD, middle - 1))] >> 1)
            home = homes[U(i)]
            _name_entries(positives[U(home >> 1)], entry + _narrowed(home, words), keys)
        own = homes[first:stop]
        for i in range(len(own)):
            own[i] = entry + _narrowed(own[i], words)
        starts[s], entry = entry, entry + 2 * distinct + 1
        keys[entry - 1] = most
    starts[-1] = entry


@narrow_to_slices.twin
def _narrow_to_slices(
    positives: Array, most: int, spans: Array, homes: Out, starts: Out, keys: Out
) -> None:
    require_few(len(starts))
    starts[0] = 0
    for s in range(len(starts) - 1):
        own, rows = np.unique(homes[spans[2 * s] : spans[2 * s + 1]]), slice(*spans[2 * s :: 2][:2])
        starts[s + 1] = starts[s] + 2 * len(own) + 1
        _name_all_entries(positives[own >> 1], most, keys[starts[s] : starts[s + 1]])
        homes[rows] = starts[s] + homes_among(own, homes[rows])


def homes_among(ascending: Array, keys: Array) -> Array:
    """What `find_homes` stores, by numpy alone."""
    below = ascending.searchsorted(keys)
    return np.asarray(2 * below + (len(ascending) and ascending.take(below, mode="clip") == keys))


@helper
def _narrowed(home: int, words: Array) -> int:
    rank = U(home) >> U(1)
    word, bit = words[rank >> U(5)], rank & U(31)
    below = np.int64(word >> U(32)) + bit_count(word & ((U(1) << bit) - U(1)))
    return int(2 * below + np.int64(word >> bit & U(home) & U(1)))


@kernel
def count_at_homes(homes: Array, spans: Array, out: Out) -> None:
    """Add the positives to `out[0]`, and the negatives to `out[1]`."""
    for span in range(len(spans) - 1):
        counts = out[span & 1]
        for i in range(spans[span], spans[span + 1]):
            prefetch(counts, homes[U(min(i + AHEAD, len(homes) - 1))])
            counts[U(homes[U(i)])] += 1


@count_at_homes.twin
def _count_at_homes(homes: Array, spans: Array, out: Out) -> None:
    sides = (np.arange(len(spans) - 1) & 1).repeat(np.diff(spans))
    out += np.bincount(homes + sides * out.shape[1], minlength=out.size).reshape(out.shape)


@kernel
def weigh_at_homes(homes: Array, mass: Array, spans: Array, starts: Array, out: Out) -> None:
    """As `count_at_homes`, with nothing lost to rounding on the way."""
    longest = 0
    for s in range(len(starts) - 1):
        longest = max(longest, starts[s + 1] - starts[s])
    sums = np.zeros(2 * longest, out.dtype)  # each total lies beside its loss
    for span in range(len(spans) - 1):
        first, stop = starts[span >> 1], starts[(span >> 1) + 1]
        for i in range(spans[span], spans[span + 1]):
            prefetch(sums, 2 * (homes[U(min(i + AHEAD, len(homes) - 1))] - first))
            at = U(2 * (homes[U(i)] - first))
            sums[at], sums[at + U(1)] = add(sums[at], sums[at + U(1)], mass[U(i)])
        own = out[span & 1, first:stop]
        for k in range(len(own)):
            own[k] = sums[2 * k] + sums[2 * k + 1]
            sums[2 * k] = sums[2 * k + 1] = 0


@kernel
def list_between(
    homes: Array, spans: Array, first: Array, stop: Array, out: Out, out_spans: Out
) -> None:
    """List the rows whose homes lie in their slice's `first:stop`."""
    count = out_spans[0] = 0
    for span in range(len(spans) - 1):
        low, high = np.int32(first[span >> 1]), np.int32(stop[span >> 1])
        for start in range(spans[span], spans[span + 1], SPARSE_STRIP):
            end, wanted = min(start + SPARSE_STRIP, spans[span + 1]), False
            for i in range(start, end):
                wanted |= (low <= homes[U(i)]) & (homes[U(i)] < high)
            if wanted:
                for i in range(start, end):
                    out[U(count)] = i
                    count += int((low <= homes[U(i)]) & (homes[U(i)] < high))
        out_spans[span + 1] = count
