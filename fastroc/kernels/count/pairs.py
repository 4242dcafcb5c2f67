"""Count the pairs that two sets of keys put in order, without sorting either.

The smaller set is dealt into about as many cells as it has keys. A key of the other set then
lies above all earlier cells, and one vector comparison places it within its own. Keys that
meet a crowded cell are put aside, and each such cell becomes a smaller problem of the same kind.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import bit_length, count_above, count_below, sort_key
from fastroc.kernels.runtime.uncompiled import LOOP_STEPS

WINDOW = 8
CROWD = 48
STRIP = 256
MOST_ROWS = 2**32 - 1  # so that positions fit 32 bits, and twice the pairs fit 63

U = np.uint64


@helper
def twice_ordered_pairs(keys: Out, split: int, spare: Out, starts: Out) -> Any:
    """Over the pairs of a key before `split` and one after: 2 if the later is larger, 1 if equal.

    Shuffles `keys`. `spare` needs `len(keys) + WINDOW` places and `starts` `len(keys) + 2`.
    """
    total: Any = 0
    homes = np.empty(STRIP, np.uint32)
    problems = [(0, np.int64(split), np.int64(split), len(keys))]
    while problems:
        low, low_end, high, high_end = problems.pop()
        lows, highs = keys[low:low_end], keys[high:high_end]
        swapped = len(highs) < len(lows)
        table, probes = (highs, lows) if swapped else (lows, highs)
        if len(table) == 0:
            continue
        least = most = table[0]
        for i in range(len(table)):
            least, most = min(least, table[i]), max(most, table[i])
        aside = 0
        if least == most:
            below = len(table) * _rank_against(probes, least)
        elif len(table) <= WINDOW // 2:
            below = 0
            for key in table:
                below += _rank_against(probes, key)
        else:
            grid = grid_of(least, most, max(len(table), len(probes) >> 3))
            cells = starts[: np.int64(cell_of(most, grid)) + 2]
            _deal(table, grid, cells, spare)
            below, aside = _rank_in_cells(probes, grid, cells, spare, len(table), homes)
            if aside:
                for i in range(len(table)):
                    table[i] = spare[i]
                waiting = np.empty_like(cells)
                _deal(probes[:aside], grid, waiting, spare)
                for i in range(aside):
                    probes[i] = spare[i]
                in_lows, in_highs = (waiting, cells) if swapped else (cells, waiting)
                for c in range(len(cells) - 1):
                    if waiting[c] < waiting[c + 1]:
                        a, b = low + in_lows[c], low + in_lows[c + 1]
                        problems.append((a, b, high + in_highs[c], high + in_highs[c + 1]))
                        size = np.int64(cells[c + 1]) - np.int64(cells[c])
                        deferred = size * (np.int64(waiting[c + 1]) - np.int64(waiting[c]))
                        total -= 2 * deferred * swapped
        total += 2 * len(table) * len(probes) - below if swapped else below
    return total


@kernel
def pairs_among(keys: Out, split: int) -> int:
    """`twice_ordered_pairs`, for Python callers."""
    spare, starts = np.empty(len(keys) + WINDOW, keys.dtype), np.empty(len(keys) + 2, np.uint32)
    total: int = twice_ordered_pairs(keys, split, spare, starts)
    return total


@helper
def _gap(key: Any, least: Any) -> Any:
    return U(np.int64(key)) - U(np.int64(least))


@helper
def grid_of(least: Any, most: Any, cells: int) -> Any:
    """Between half and twice this many cells of equal width."""
    return least, most, U(max(0, bit_length(_gap(most, least)) - bit_length(cells)))


@helper
def cell_of(key: Any, grid: Any) -> Any:
    return _gap(min(max(key, grid[0]), grid[1]), grid[0]) >> grid[2]


@helper
def _rank_against(probes: Array, key: Any) -> Any:
    total: Any = 0
    for i in range(len(probes)):
        total += np.int64(probes[i] > key) + np.int64(probes[i] >= key)
    return total


@helper
def _deal(keys: Array, grid: Any, starts: Out, dealt: Out) -> None:
    """Copy the keys to `dealt` in the order of their cells, and note where each cell starts."""
    for c in range(len(starts)):
        starts[c] = 0
    for i in range(len(keys)):
        starts[cell_of(keys[i], grid)] += 1
    end = 0
    for c in range(len(starts)):
        end += starts[c]
        starts[c] = end
    for i in range(len(keys)):
        key = keys[i]
        cell = cell_of(key, grid)
        at = U(starts[cell]) - U(1)
        starts[cell] = at
        dealt[at] = key


@helper
def _rank_in_cells(probes: Out, grid: Any, starts: Array, dealt: Out, size: int, homes: Out) -> Any:
    """Sum the probes' doubled ranks. Those still to be ranked in their cell move to the front."""
    top = np.iinfo(dealt.dtype).max
    for i in range(WINDOW):
        dealt[size + i] = top
    total: Any = 0
    aside = 0
    for first in range(0, len(probes), len(homes)):
        strip = probes[first : first + len(homes)]
        for i in range(len(strip)):  # apart, so that it vectorises
            homes[i] = cell_of(strip[i], grid)
        for i in range(len(strip)):
            key, cell = strip[i], U(homes[i])
            at, end = np.int64(starts[cell]), np.int64(starts[cell + U(1)])
            total += 2 * at
            if (end > at + WINDOW) | (key == top):
                if end > at + CROWD or key == top:
                    probes[aside] = key
                    aside += 1
                    continue
                while end > at + WINDOW:
                    total += rank_in_window(dealt, at, key)
                    at += WINDOW
            total += rank_in_window(dealt, at, key)
    return total, aside


@helper
def rank_in_window(dealt: Array, at: Any, key: Any) -> Any:
    """Whatever follows the cell in the window is larger, and adds nothing."""
    return WINDOW - count_above(dealt, at, key, WINDOW) + count_below(dealt, at, key, WINDOW)


@helper
def bisect(table: Array, low: Any, high: Any, key: Any, past_ties: bool) -> Any:
    """As `searchsorted`, between `low` and `high`."""
    if low == high or table[U(high - 1)] < key or (past_ties and table[U(high - 1)] == key):
        return high
    while low < high and (table[U(low)] < key or (past_ties and table[U(low)] == key)):
        middle = (low + high) >> 1
        if table[U(middle)] < key or (past_ties and table[U(middle)] == key):
            low = middle + 1
        else:
            low, high = low + 1, middle
    return low


@helper
def rounded_ratio(part: int, whole: int) -> float:
    """`part / whole` rounded once, for 0 <= part <= whole < 2**63."""
    if whole <= 2**53 or part == 0:
        return part / whole
    quotient, rest, scale = 0, U(part), 1.0
    while quotient < 2**56:
        fits = rest >= U(whole)
        quotient = 2 * quotient + int(fits)
        rest = (rest - U(whole) * U(fits)) << U(1)
        scale *= 0.5
    # The last bit stands for all that was cut off, so that the conversion rounds correctly.
    return float(quotient | (rest != 0)) * 2 * scale


@helper
def plain_auc(labels: Array, scores: Array) -> float:
    """The AUC for labels that are bool, {0, 1} or {-1, 1}; NaN for any other input."""
    rows = len(scores)
    if rows != len(labels) or rows > MOST_ROWS:
        return np.nan
    zero_one = signs = ranked = True
    for i in range(rows):
        zero_one &= (labels[i] == 1) | (labels[i] == 0)
        signs &= (labels[i] == 1) | (labels[i] == -1)
    space = np.empty(2 * rows + WINDOW, np.int64)
    keys, spare = space[:rows], space[rows:]
    for i in range(rows):  # apart from the split, so that it vectorises
        ranked &= scores[i] == scores[i]
        spare[i] = sort_key(scores[i])
    front, back = U(0), U(rows - 1)
    for i in range(rows):
        is_one = labels[i] == 1
        keys[back] = keys[front] = spare[i]
        front += U(not is_one)
        back -= U(is_one)
    ones: Any = rows - np.int64(front)
    if not (ranked and (zero_one or signs) and 0 < ones < rows):
        return np.nan
    pairs = twice_ordered_pairs(keys, rows - ones, spare, np.empty(rows + 2, np.uint32))
    return rounded_ratio(pairs, 2 * ones * (rows - ones))


@kernel
def small_auc(labels: Array, scores: Array) -> float:
    """`plain_auc`, for Python callers whose rows fit in the cache."""
    return plain_auc(labels, scores)


@small_auc.twin
def _small_auc(labels: Array, scores: Array) -> float:
    ones = labels == 1
    plain = (ones | (labels == 0)).all() or (ones | (labels == -1)).all()
    if len(labels) != len(scores) or not plain or (scores != scores).any():
        return np.nan
    lows, highs = np.sort(scores[~ones]), np.sort(scores[ones])
    twice = int(lows.searchsorted(highs).sum()) + int(lows.searchsorted(highs, "right").sum())
    return twice / (2 * len(lows) * len(highs)) if len(lows) and len(highs) else np.nan


small_auc.call_steps = LOOP_STEPS
