"""Move rows toward the entries of a block, and remember where each row went."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import AHEAD, prefetch, sort_key
from fastroc.kernels.stats.sums import add

U = np.uint64


@kernel
def take_keys(scores: Array, rows: Array, flip: int, keys: Out) -> None:
    for i in range(len(rows)):
        keys[i] = sort_key(scores[U(rows[i])]) ^ flip


@kernel
def put_keys(scores: Array, places: Array, flip: int, keys: Out) -> None:
    for i in range(len(places)):
        keys[U(places[i])] = sort_key(scores[i]) ^ flip
        prefetch(keys, places[i] + 16)


@put_keys.twin
def _put_keys(scores: Array, places: Array, flip: int, keys: Out) -> None:
    keys[places] = sort_key(scores) ^ flip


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
            coming = order[U(min(i + 32, len(order) - 1))]
            prefetch(homes, coming)
            prefetch(positive, coming)
            if mass is not None:
                prefetch(mass, coming)
            key, row = keys[U(i)], U(order[U(i)])
            more = zero + (1 if mass is None else mass[row])
            own = more * np.int64(positive[row])
            if key == last and i > first:
                up, up_lost = add(up, up_lost, own)
                down, down_lost = add(down, down_lost, more - own)
            else:
                entry, up, down, up_lost, down_lost = entry + 1, own, more - own, zero, zero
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
            prefetch(values, homes[U(min(i + AHEAD, len(homes) - 1))])
            out[U(i)] = values[U(homes[U(i)])]


@take_by_class.twin
def _take_by_class(on_pos: Array, on_neg: Array, homes: Array, spans: Array, out: Out) -> None:
    is_negative = (np.arange(len(spans) - 1) & 1 == 1).repeat(np.diff(spans))
    out[:] = np.where(is_negative, on_neg.take(homes), on_pos.take(homes))


@kernel
def take_streamed(values: Array, rows: Array, out: Out) -> None:
    """As `values.take(rows)`, quicker where the rows are a few hundred rising sequences, mixed."""
    for i in range(len(rows)):
        out[i] = values[U(rows[i])]
        prefetch(values, rows[i] + 16)
