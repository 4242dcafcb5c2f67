"""The rows that all benchmarks share."""

import numpy as np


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
