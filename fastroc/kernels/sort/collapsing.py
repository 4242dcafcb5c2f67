"""Move rows toward the entries of a block, and remember where each row went."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import count_below, prefetch, sort_key
from fastroc.kernels.stats.sums import add

U = np.uint64
FAN = 16  # cuts that one vector comparison takes


@kernel
def take_keys(scores: Array, rows: Array, flip: int, keys: Out) -> None:
    for i in range(len(rows)):
        keys[i] = sort_key(scores[U(rows[i])]) ^ flip


@kernel
def find_ranges(keys: Array, cuts: Array, ranges: Out) -> None:
    """`cuts` has each range's greatest key, padded to a multiple of `FAN` squared."""
    coarse = cuts[FAN - 1 :: FAN].copy()
    for i in range(len(keys)):
        first = 0
        for start in range(0, len(coarse), FAN):
            first += FAN * count_below(coarse, start, keys[i], FAN)
        ranges[i] = first + count_below(cuts, first, keys[i], FAN)


@kernel
def collapse_rows(
    keys: Out,
    order: Array,
    positive: Array,
    join_negatives: bool,
    starts: Out,
    pos: Out,
    neg: Out,
    cells: Out,
) -> None:
    """As `collapse_to_entries`, where each row counts once.

    With `join_negatives`, negatives with no positive between or beside them may share an entry.
    """
    # Each row's class, and whether it opens an entry. The loops are apart so that they vectorise.
    count = len(keys)
    classes, opens = np.empty(count, np.uint8), np.ones(count + 1, np.uint8)
    for i in range(count):
        classes[i] = positive[U(order[i])]
    for i in range(1, count):
        opens[U(i)] = keys[U(i)] != keys[U(i - 1)]
    lone = np.zeros(count, np.uint8)  # whether it is a negative that ties with no row
    for i in range(count if join_negatives else 0):
        lone[i] = opens[i] & opens[U(i + 1)] & (classes[i] ^ 1)
    for i in range(1, count):
        opens[U(i)] ^= lone[U(i)] & lone[U(i - 1)]
    entry, first, positives = np.int64(-1), 0, np.int64(0)
    for s in range(len(starts) - 1):
        opens[first] = 1
        for i in range(first, starts[s + 1]):
            prefetch(cells, order[U(min(i + 32, count - 1))])
            entry, own = entry + np.int64(opens[U(i)]), np.int64(classes[U(i)])
            positives += own
            pos[U(entry)], neg[U(entry)], cells[U(order[U(i)])] = positives, i, 2 * entry + own
        first, starts[s + 1] = starts[s + 1], entry + 1
    before, last = 0, -1
    for e in range(entry + 1):  # from the positives so far, and the last row, to each entry's own
        through, row = pos[e], neg[e]
        keys[e], pos[e], neg[e] = keys[U(row)], through - before, row - last - (through - before)
        before, last = through, row


@kernel
def collapse_to_entries(
    keys: Out,
    order: Array,
    positive: Array,
    mass: Array,
    starts: Out,
    pos: Out,
    neg: Out,
    cells: Out,
) -> None:
    """Make an entry for each distinct key of each segment. `keys` and `starts` become the entries'.

    A row's cell is twice its entry, plus 1 if it is positive.
    """
    entry, first = -1, 0
    zero = pos.dtype.type(0)
    for s in range(len(starts) - 1):
        stop, last = starts[s + 1], 0
        up = up_lost = down = down_lost = zero
        for i in range(first, stop):
            key, row = keys[U(i)], U(order[U(i)])
            same, is_positive = (key == last) & (i > first), np.int64(positive[row])
            entry += 1 - int(same)
            more = zero + mass[row]
            up, up_lost = add(up * same, up_lost * same, more * is_positive)
            down, down_lost = add(down * same, down_lost * same, more * (1 - is_positive))
            keys[U(entry)], pos[U(entry)], neg[U(entry)] = key, up + up_lost, down + down_lost
            cells[row], last = 2 * entry + is_positive, key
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
def take_by_cell(on_pos: Array, on_neg: Array, cells: Array, out: Out) -> None:
    """Give each row its entry's value for its class. The classes come in long stretches."""
    for i in range(len(cells)):
        entry = U(cells[i]) >> U(1)
        out[i] = on_pos[entry] if cells[i] & 1 else on_neg[entry]


@kernel
def take_streamed(values: Array, rows: Array, out: Out) -> None:
    """As `values.take(rows)`, quicker where the rows are a few hundred rising sequences, mixed."""
    for i in range(len(rows)):
        out[i] = values[U(rows[i])]
        prefetch(values, rows[i] + 16)
