"""The rows that all benchmarks share."""

import os

import numpy as np

# Below 1, this shrinks the data, to check quickly that the benchmarks run. Times then mean nothing.
SIZE = float(os.environ.get("FASTROC_BENCH_SIZE", 1))
ROWS = int(10_000_000 * SIZE)


def logits(rows, positives=0.5, seed=0):
    """Labels, and `normal + label`, in random order."""
    random = np.random.default_rng(seed)
    labels = random.random(rows) < positives
    return labels, random.standard_normal(rows) + labels


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def scored(rows, positives=0.5, seed=0):
    """Labels, and `sigmoid(normal + label)`."""
    labels, values = logits(rows, positives, seed)
    return labels, sigmoid(values)
