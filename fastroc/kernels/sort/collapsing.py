"""Move rows toward the entries of a block, and remember where each row went."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import prefetch, sort_key
from fastroc.kernels.sort.searching import (
    MOST_LEVELS,
    PADDING,
    STRIP,
    grow_tree,
    room_for_tree,
    search_tree,
)
from fastroc.kernels.stats.sums import add

SPARSE_STRIP = 64  # rows that are passed over together if none is wanted

U = np.uint64


@kernel
def take_keys(scores: Array, rows: Array, flip: int, keys: Out) -> None:
    for i in range(len(rows)):
        keys[i] = sort_key(scores[U(rows[i])]) ^ flip


@kernel
def collapse_around_positives(
    row_keys: Array,
    spans: Array,
    ascending: Array,
    starts: Out,
    keys: Out,
    pos: Out,
    neg: Out,
    homes: Out,
) -> None:
    """As `collapse_to_entries`, for rows that count once and are in order of class alone.

    `ascending` has each segment's positives, sorted. Each distinct one gets an entry. So does each
    gap beside them, even an empty one, under the greatest key that it can hold.
    """
    tree, levels = room_for_tree(len(ascending)), np.empty(MOST_LEVELS, np.int64)
    places, taken, entry = np.empty(STRIP, np.int64), 0, 0
    starts[0] = 0
    for s in range(len(starts) - 1):
        own, distinct, tied = ascending[taken : taken + spans[2 * s + 1] - spans[2 * s]], 0, 0
        for i in range(len(own)):
            key = own[i]
            same = int((key == own[max(i - 1, 0)]) & (i > 0))
            distinct, tied = distinct + 1 - same, (tied & -same) + 1
            at = U(entry + 2 * distinct - 1)
            tree[U(distinct - 1)], keys[at], pos[at], neg[at] = key, key, tied, 0
            keys[at - U(1)], pos[at - U(1)], neg[at - U(1)] = max(key, -PADDING) - 1, 0, 0
        depth, last = grow_tree(tree, distinct, levels), entry + 2 * distinct
        pos[last], neg[last], most = 0, 0, -PADDING - 1
        for start in range(spans[2 * s], spans[2 * s + 2], STRIP):
            strip, found = row_keys[start : min(start + STRIP, spans[2 * s + 2])], homes[start:]
            search_tree(tree, levels, depth, strip, places)
            for i in range(len(strip)):
                most = max(most, strip[i])
                found[i] = min(entry + 2 * places[i] + (tree[U(places[i])] == strip[i]), last)
            for i in range(max(0, spans[2 * s + 1] - start), len(strip)):
                neg[U(found[U(i)])] += 1
        keys[last], taken, entry = most, taken + len(own), last + 1
        starts[s + 1] = entry


@kernel
def collapse_to_entries(
    keys: Out,
    order: Array,
    positive: Array,
    mass: Array | None,
    starts: Out,
    pos: Out,
    neg: Out,
    homes: Out,
) -> None:
    """Make an entry for each distinct key of each segment. `keys` and `starts` become the entries'.

    A row's home is its entry.
    """
    entry, first = -1, 0
    zero = pos.dtype.type(0)
    for s in range(len(starts) - 1):
        stop, last = starts[s + 1], 0
        up = up_lost = down = down_lost = zero
        for i in range(first, stop):
            prefetch(homes, order[U(min(i + 32, len(order) - 1))])
            key, row = keys[U(i)], U(order[U(i)])
            same, is_positive = (key == last) & (i > first), np.int64(positive[row])
            entry += 1 - int(same)
            more = zero + (1 if mass is None else mass[row])
            up, up_lost = add(up * same, up_lost * same, more * is_positive)
            down, down_lost = add(down * same, down_lost * same, more * (1 - is_positive))
            keys[U(entry)], pos[U(entry)], neg[U(entry)] = key, up + up_lost, down + down_lost
            homes[row], last = entry, key
        first, starts[s + 1] = stop, entry + 1


@kernel
def collapse_by_class(
    keys: Out,
    order: Array,
    classes: Array,
    weights: Array | None,
    latest: Out,
    kept_classes: Out,
    mass: Out,
    lost: Out,
    places: Out,
) -> int:
    """Leave one row for each distinct key and class, and return their number.

    `latest` has a -1 for each class, and `mass` and `lost` hold zeros.
    """
    count = tie_start = last = 0
    for i in range(len(order)):
        key, row = keys[i], U(order[i])
        own = classes[row]
        if key != last:
            tie_start, last = count, key
        if latest[U(own)] < tie_start:
            latest[U(own)], keys[U(count)], kept_classes[U(count)] = count, key, own
            count += 1
        at = U(latest[U(own)])
        places[row] = at
        if weights is None:
            mass[at] += 1
        else:
            mass[at], lost[at] = add(mass[at], lost[at], weights[row])
    return count


@kernel
def take_by_class(on_pos: Array, on_neg: Array, homes: Array, spans: Array, out: Out) -> None:
    """Give each row its entry's value for its class. The spans' classes take turns."""
    for span in range(len(spans) - 1):
        values = on_neg if span & 1 else on_pos
        for i in range(spans[span], spans[span + 1]):
            out[U(i)] = values[U(homes[U(i)])]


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


@kernel
def take_streamed(values: Array, rows: Array, out: Out) -> None:
    """As `values.take(rows)`, quicker where the rows are a few hundred rising sequences, mixed."""
    for i in range(len(rows)):
        out[i] = values[U(rows[i])]
        prefetch(values, rows[i] + 16)
