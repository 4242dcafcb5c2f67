"""The ordered pairs of many rows in memory, of which one class is rare: no row is copied."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import in_turns
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Source
from fastroc.kernels.count.rare import index_keys, sum_doubled_ranks
from fastroc.kernels.sort.collapsing import take_keys
from fastroc.kernels.sort.indexing import STRETCHES, words_for
from fastroc.summary.block import Mass

MOST_ROWS = 1 << 18  # of the rare class, which must stay in the cache
MOST_SHARE = 1 / 40
INDEX_SLOTS, LEAST_SLOTS = 1 << 19, 16  # in all; and for each key
MOST_CROWDED = 1 / 50  # of the rare rows, since rows that lie in a crowd of them are slow
MOST_TIED = 1 / 8  # of the rows, since those that tie with a rare one are slow


def rare_class(source: Source, sample: Array) -> bool | None:
    """Whether the rare class is the positive one; None if the first rows show none to be rare."""
    assert source.parts
    positive = source.check(source.parts[0]).positive
    positives = int(np.count_nonzero(positive))
    share = min(positives, len(positive) - positives) / max(1, len(positive))
    rare, repeats = share * (source.rows or 0), np.count_nonzero(sample[1:] == sample[:-1])
    tied = repeats / len(sample) * max(1, 2 * rare / len(sample))
    is_rare = 0 < share <= MOST_SHARE and rare <= MOST_ROWS and tied <= MOST_TIED
    return 2 * positives < len(positive) if is_rare else None


def ordered_pairs(source: Source, is_positive: bool) -> tuple[int, Mass] | None:
    """Twice the pairs in which the positive has the higher score, and the sizes of the classes.

    None if the class turns out too large, or its scores too crowded, for this way to be quick.
    """

    def add(held: list[tuple[Array, Array]], batch: Rows) -> None:
        rare = np.flatnonzero(batch.positive if is_positive else ~batch.positive)
        keys = np.empty(len(rare), np.int64)
        take_keys(batch.scores[0], rare, 0, keys)
        held.append((batch.scores[0], keys))

    shares: list[list[tuple[Array, Array]]] = source.fold(list, add, source.threads)
    columns, pieces = zip(*(each for share in shares for each in share), strict=True)
    keys = np.concatenate(pieces)
    if (rare := len(keys)) > 2 * MOST_ROWS:
        return None
    keys.sort()
    slots_each = max(LEAST_SLOTS, INDEX_SLOTS // rare)
    firsts = np.zeros(STRETCHES, np.uint32)
    words = np.zeros(words_for(slots_each * rare), np.uint64)
    if index_keys(keys, slots_each, firsts, words) > MOST_CROWDED * rare:
        return None

    def ranks(some: Iterable[Array]) -> int:
        return sum(sum_doubled_ranks(each, keys, firsts, words) for each in some)

    # The rare rows are ranked too, among themselves.
    above = sum(in_turns(ranks, columns, source.threads)) - rare * rare
    common = sum(map(len, columns)) - rare
    if is_positive:
        return 2 * rare * common - above, Mass(rare, common)
    return above, Mass(common, rare)
