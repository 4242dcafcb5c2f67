"""Entries for the positives and for the gaps between them, without sorting the negatives."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.sort.indexing import STRETCHES, fill_index, look_up, rank_of, words_for
from fastroc.kernels.sort.searching import (
    MOST_LEVELS,
    PADDING,
    STRIP,
    grow_tree,
    room_for_tree,
    search_tree,
)

INDEXED_FROM = 1024  # distinct positives: with fewer, the tree alone is as quick
SLOTS_EACH = 32
SPARSE_STRIP = 64  # rows that are passed over together if none is wanted

U = np.uint64


@kernel
def take_positives(keys: Array, spans: Array, out: Out) -> None:
    taken = 0
    for span in range(0, len(spans) - 1, 2):
        own = keys[spans[span] : spans[span + 1]]
        for i in range(len(own)):
            out[U(taken + i)] = own[i]
        taken += len(own)


@kernel
def collapse_around_positives(
    row_keys: Array,
    spans: Array,
    ascending: Array,
    order: Array,
    starts: Out,
    keys: Out,
    pos: Out,
    neg: Out,
    homes: Out,
) -> None:
    """As `collapse_to_entries`, for rows that count once and are in order of class alone.

    `ascending` has each segment's positives, sorted by `order`. Each distinct one gets an entry. So
    does each gap beside them, even an empty one, under the greatest key that it can hold.
    """
    tree, levels = room_for_tree(len(ascending)), np.empty(MOST_LEVELS, np.int64)
    counts, scratch = np.empty(2 * len(ascending) + 1, np.int32), np.empty((4, STRIP), np.int64)
    taken = entry = starts[0] = 0
    for s in range(len(starts) - 1):
        first, middle, stop = spans[2 * s], spans[2 * s + 1], spans[2 * s + 2]
        own, distinct, tied = ascending[taken : taken + middle - first], 0, 0
        for i in range(len(own)):
            key = own[i]
            same = int((key == own[max(i - 1, 0)]) & (i > 0))
            distinct, tied = distinct + 1 - same, (tied & -same) + 1
            at = U(entry + 2 * distinct - 1)
            tree[U(distinct - 1)], keys[at], pos[at] = key, key, tied
            keys[at - U(1)], pos[at - U(1)] = max(key, -PADDING) - 1, 0
            homes[U(order[U(taken + i)] - taken + first)] = at
        last, negatives = entry + 2 * distinct, row_keys[middle:stop]
        most = _place(negatives, tree, distinct, levels, scratch, entry, homes[middle:], counts)
        for i in range(2 * distinct + 1):
            neg[U(entry + i)] = counts[i]
        keys[last], pos[last] = most, 0
        taken, entry = taken + len(own), last + 1
        starts[s + 1] = entry


@helper
def _place(
    negatives: Array,
    tree: Out,
    distinct: int,
    levels: Out,
    scratch: Out,
    entry: int,
    homes: Out,
    counts: Out,
) -> int:
    """Store each negative's entry, and count those of each. Returns the greatest key.

    `tree` starts with the distinct positives, and `entry` is the gap before the first.
    """
    depth, most = grow_tree(tree, distinct, levels), -PADDING - 1
    for i in range(2 * distinct + 1):
        counts[i] = 0
    is_indexed = INDEXED_FROM <= distinct <= len(negatives) // 2
    firsts = np.zeros(STRETCHES if is_indexed else 0, np.uint32)
    words = np.zeros(words_for(SLOTS_EACH * distinct) if is_indexed else 0, np.uint64)
    if is_indexed:
        fill_index(tree[:distinct], SLOTS_EACH, firsts, words)
    found, waiting, wanted, places = scratch[0].view(np.uint64), scratch[1], scratch[2], scratch[3]
    for start in range(0, len(negatives), STRIP):
        strip, out = negatives[start : start + STRIP], homes[start:]
        if is_indexed:
            least, greatest, coming = tree[0], tree[distinct - 1], negatives[start + 2 * STRIP :]
            count = look_up(strip, least, greatest, firsts, words, found, waiting, coming)
            for i in range(len(strip)):
                out[i] = 2 * rank_of(found[i])
            for k in range(count):
                wanted[k] = strip[U(waiting[k])]
            search_tree(tree, levels, depth, wanted[:count], places)
            for k in range(count):
                out[U(waiting[k])] = _entry_of(wanted[k], places[k], tree, distinct)
            if count > STRIP * 3 // 4:  # the scores tie or crowd too much for it
                is_indexed = False
        else:
            search_tree(tree, levels, depth, strip, places)
            for i in range(len(strip)):
                out[i] = _entry_of(strip[i], places[i], tree, distinct)
        for i in range(len(strip)):
            counts[U(out[i])] += 1
        for i in range(len(strip)):
            most = max(most, strip[i])
            out[i] += entry
    return most


@helper
def _entry_of(key: int, below: int, tree: Array, distinct: int) -> int:
    return min(2 * below + int(tree[U(below)] == key), 2 * distinct)


@kernel
def take_between(
    keys: Array, homes: Array, spans: Array, first: Array, stop: Array, out: Out, out_spans: Out
) -> None:
    """Copy the keys of the rows whose homes lie in their slice's `first:stop`."""
    count = out_spans[0] = 0
    for span in range(len(spans) - 1):
        low, high = np.int32(first[span >> 1]), np.int32(stop[span >> 1])
        for start in range(spans[span], spans[span + 1], SPARSE_STRIP):
            end, wanted = min(start + SPARSE_STRIP, spans[span + 1]), False
            for i in range(start, end):
                wanted |= (low <= homes[U(i)]) & (homes[U(i)] < high)
            if wanted:
                for i in range(start, end):
                    out[U(count)] = keys[U(i)]
                    count += int((low <= homes[U(i)]) & (homes[U(i)] < high))
        out_spans[span + 1] = count
