"""Small inputs that favour ties, signed zeros and extreme values, and ways to reach every path."""

import contextlib
from typing import NamedTuple
from unittest import mock

import numpy as np
import reference
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from fastroc.curves import promising
from fastroc.execution import budget, costs, threads
from fastroc.inputs import memory
from fastroc.summary import runs, sketch, store
from fastroc.summary.builders import building, rare_class, scattered, small, sorted_runs, tallied

TYPES = ["float64", "float32", "float16", "int64", "uint64", "int32", "uint8", "bool"]
EDGES = [0.0, -0.0, 1.0, 0.5, np.inf, -np.inf, 5e-324, 1 - 2**-53, 1e308, -1e308]


class Data(NamedTuple):
    labels: np.ndarray
    scores: np.ndarray
    weights: np.ndarray | None

    @property
    def rows(self):
        return reference.rows_of(*self)

    def take(self, index):
        return Data(*(None if column is None else column[index] for column in self))

    def call(self, function, *args, **keywords):
        return function(self.labels, self.scores, *args, sample_weight=self.weights, **keywords)


@st.composite
def datasets(draw, types=TYPES, weighted=None, elements=None, most=40):
    """Rows in which both classes have weight."""
    dtype = np.dtype(draw(st.sampled_from(types)))
    if elements is None:
        elements = arrays.from_dtype(dtype, allow_nan=False)
        if dtype == np.float64:
            elements |= st.sampled_from(EDGES)
    pool = draw(st.lists(elements, min_size=1, max_size=most))
    size = draw(st.integers(2, most))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    scores = np.array(pool, dtype)[random.integers(0, len(pool), size)]
    labels = random.random(size) < draw(st.sampled_from([0.1, 0.5, 0.9]))
    labels[:2] = True, False
    weights = None
    if draw(st.booleans()) if weighted is None else weighted:
        weights = random.choice([0, 0.1, 1, 3, 2.5e-7, 1234.567], size)
        weights[:2] += 1
    return Data(labels, scores, weights).take(random.permutation(size))


def _shrunk(share=None, few=0):
    changes = [
        (threads, "ROWS_PER_THREAD", 2),
        (memory, "PART_ROWS", 7),
        (runs, "FENCE", 2),
        (store, "BLOCK_ROWS", 4),
        (store, "READ_ROWS", 2),
        (building, "SAMPLE_FROM", 4),
        (small, "MOST_ROWS", 0),
        (building, "SAMPLE_SIZE", 12),
        (scattered, "LEAST_RANGES", 4),
        (scattered, "LEAST_PAGE", 0.01),
        (sorted_runs, "PIECE_FENCES", 2),
        (costs, "LEAST_FOR_MERGING", 0),
        (runs, "SAMPLED_FROM", 8),
        (runs, "SAMPLE_STEP", 3),
        (promising, "STRETCH", 1),
        (rare_class, "MOST_SHARE", 0.3),
        (rare_class, "MOST_TIED", 9),
        (rare_class, "INDEX_SLOTS", 8),
        (rare_class, "LEAST_SLOTS", 2),
        (tallied, "FEW", few),
        (tallied, "ROWS_PER_SCORE", 1),
    ]
    if share:
        changes.append((budget.Budget, "of", lambda memory: budget.Budget(1 << 30, share)))
    return changes


# Constants under which a few rows take the ways that millions do.
PATHS = {
    "default": [],
    "no short way": [(small, "MOST_ROWS", 0)],
    "threads and blocks": _shrunk(),
    "tally": _shrunk(few=8),
    "spill": _shrunk(share=80),
}
paths = st.sampled_from(list(PATHS))


@contextlib.contextmanager
def on_path(name, buckets=None):
    changes = PATHS[name] + ([(sketch, "BUCKETS", buckets)] if buckets else [])
    with contextlib.ExitStack() as stack:
        for owner, constant, value in changes:
            stack.enter_context(mock.patch.object(owner, constant, value))
        yield
