"""Find many keys' places among sorted ones, in a time that does not depend on how they are spread.

The sorted keys are the lowest level of a tree. Each level above holds the greatest of every `FAN`
below it, so one vector comparison takes a key down a level. A strip of keys goes down together,
which lets the processor wait for many loads at once.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import count_below

FAN = 8  # keys that fill a cache line
MOST_LEVELS = 12
STRIP = 256
PADDING = np.iinfo(np.int64).max

U = np.uint64


@helper
def room_for_tree(keys: int) -> Array:
    """It starts on a cache line, so that no comparison reads two."""
    room = np.empty(keys + keys // (FAN - 1) + FAN * (MOST_LEVELS + 3), np.int64)
    return room[-(np.int64(room.ctypes.data) >> 3) % FAN :]


@helper
def grow_tree(tree: Out, keys: int, levels: Out) -> int:
    """Complete a tree that starts with this many sorted keys. Return its number of levels."""
    depth, first, end = 0, 0, keys
    while True:
        nodes = (end - first) // FAN + 1
        # The spare node is for a comparison that starts near the last key.
        levels[depth], above = first, first + FAN * (nodes + (depth == 0))
        for i in range(end, above):
            tree[i] = PADDING
        depth += 1
        if nodes == 1:
            return depth
        for i in range(nodes - 1):
            tree[above + i] = tree[first + FAN * i + FAN - 1]
        first, end = above, above + nodes - 1


@helper
def search_tree(tree: Array, levels: Array, depth: int, keys: Array, places: Out) -> None:
    """For each key, store how many of the tree's keys are below it."""
    top = tree[levels[depth - 1] :]
    for i in range(len(keys)):
        places[i] = count_below(top, 0, keys[i], FAN)
    for level in range(depth - 2, -1, -1):
        own = tree[levels[level] :]
        for i in range(len(keys)):
            first = FAN * np.int64(places[i])
            places[i] = first + count_below(own, first, keys[i], FAN)


@kernel
def find_ranges(keys: Array, cuts: Array, ranges: Out) -> None:
    """As `cuts.searchsorted(keys)`."""
    tree, levels = room_for_tree(len(cuts)), np.empty(MOST_LEVELS, np.int64)
    for i in range(len(cuts)):
        tree[i] = cuts[i]
    depth = grow_tree(tree, len(cuts), levels)
    for first in range(0, len(keys), STRIP):
        search_tree(tree, levels, depth, keys[first : first + STRIP], ranges[first:])
