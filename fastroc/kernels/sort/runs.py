"""Turn rows into sorted keys, and sorted keys into one entry per distinct score."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import float_of_key, sort_key
from fastroc.kernels.stats.sums import add

U = np.uint64


@kernel
def make_keys(scores: Array, flip: int, keys: Out) -> None:
    for i in range(len(scores)):
        keys[i] = sort_key(scores[i]) ^ flip


@make_keys.twin
def _make_keys(scores: Array, flip: int, keys: Out) -> None:
    keys[: len(scores)] = sort_key(scores) ^ flip


@kernel
def make_floats(keys: Array, flip: int, scores: Out) -> None:
    """The reverse of `make_keys`."""
    for i in range(len(keys)):
        scores[i] = float_of_key(keys[i] ^ flip)


@make_floats.twin
def _make_floats(keys: Array, flip: int, scores: Out) -> None:
    scores[:] = float_of_key(keys ^ flip)


@kernel
def append_by_class(
    scores: Array,
    positive: Array,
    weights: Array | None,
    flip: int,
    keys: Out,
    masses: Out,
    front: int,
    back: int,
) -> tuple[int, int]:
    """Fill `keys[front:back]` with positives from the front and negatives from the back.

    Rows that weigh nothing are left out. Returns the new `front` and `back`. Nothing between
    those is written, so other threads may fill it.
    """
    mixed = 0
    if weights is None:
        # While both classes have rows to come, a key may go to both ends, which is quicker.
        mixed = len(scores) - 1
        while mixed > 0 and positive[mixed - 1] == positive[len(scores) - 1]:
            mixed -= 1
        for i in range(mixed):
            keys[U(front)] = keys[U(back - 1)] = sort_key(scores[i]) ^ flip
            front, back = front + int(positive[i]), back - 1 + int(positive[i])
    for i in range(max(mixed, 0), len(scores)):
        if weights is not None:  # noqa: SIM102 (alone, numba decides it while compiling)
            if not weights[i] > 0:
                continue
        # Arithmetic, in place of a branch that the processor cannot predict.
        is_positive = int(positive[i])
        back -= 1 - is_positive
        at = U(back + (front - back & -is_positive))
        front += is_positive
        keys[at] = sort_key(scores[i]) ^ flip
        if weights is not None:
            masses[at] = weights[i]
    return front, back


@append_by_class.twin
def _append_by_class(
    scores: Array,
    positive: Array,
    weights: Array | None,
    flip: int,
    keys: Out,
    masses: Out,
    front: int,
    back: int,
) -> tuple[int, int]:
    kept = True if weights is None else weights > 0
    rows = np.flatnonzero(positive & kept), np.flatnonzero(~positive & kept)[::-1]
    places = slice(front, front + len(rows[0])), slice(back - len(rows[1]), back)
    for own, place in zip(rows, places, strict=True):
        keys[place] = sort_key(scores[own]) ^ flip
        if weights is not None:
            masses[place] = weights[own]
    return places[0].stop, places[1].start


@kernel
def count_distinct(keys: Array) -> int:
    changes, later = 0, keys[1:]
    for i in range(len(later)):
        changes += keys[i] != later[i]
    return changes + (len(keys) > 0)


@count_distinct.twin
def _count_distinct(keys: Array) -> int:
    return int(np.count_nonzero(keys[1:] != keys[:-1])) + (len(keys) > 0)


@kernel
def tie_starts(keys: Array, starts: Out) -> None:
    """Store where each run of equal keys starts, and then the end."""
    found = U(1)
    starts[0] = 0
    for i in range(1, len(keys)):
        starts[found] = i
        found += U(keys[U(i)] != keys[U(i - 1)])
    starts[len(starts) - 1] = len(keys)


@kernel
def sum_between(values: Array, starts: Array, sums: Out) -> None:
    for k in range(len(sums)):
        total, lost = values[0] * 0, values[0] * 0
        for i in range(starts[k], starts[k + 1]):
            total, lost = add(total, lost, values[U(i)])
        sums[k] = total + lost


@kernel
def append_if_plain(
    labels: Array,
    scores: Array,
    negative: float,
    positive: float,
    flip: int,
    keys: Out,
    front: int,
    back: int,
) -> int:
    """Check and append in one step. Returns the positives, or -1 for another label or a NaN."""
    first, plain = front, True
    for i in range(len(scores)):
        is_positive = labels[i] == positive
        plain &= (is_positive | (labels[i] == negative)) & (scores[i] == scores[i])
        keys[U(front)] = keys[U(back - 1)] = sort_key(scores[i]) ^ flip
        front += is_positive
        back -= not is_positive
    return front - first if plain else -1
