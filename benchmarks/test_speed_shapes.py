"""No cliffs: awkward scores and orders, beside the plain case."""

import numpy as np
import pyarrow as pa
import pytest
from racing import Within
from scores import ROWS, logits, scored, sigmoid

import fastroc


def ordered(labels, values, order):
    return labels[order], sigmoid(values[order])


def chunked(column):
    return pa.chunked_array([column[i : i + 65_536].copy() for i in range(0, ROWS, 65_536)])


SHAPES = {
    "sorted": lambda y, z: ordered(y, z, z.argsort()),
    "reversed": lambda y, z: ordered(y, z, (-z).argsort()),
    "labels sorted by class": lambda y, z: ordered(y, z, y.argsort(kind="stable")),
    "all scores equal": lambda y, z: (y, np.full(ROWS, 0.5)),
    "half tied at 0": lambda y, z: (y, sigmoid(z) * (np.random.default_rng(1).random(ROWS) < 0.5)),
    "crowded near 0": lambda y, z: (y, sigmoid(3 * z - 20)),
    "crowded near 1": lambda y, z: (y, sigmoid(3 * z + 20)),
    "logits": lambda y, z: (y, z),
    "heavy tails": lambda y, z: (y, np.random.default_rng(1).standard_cauchy(ROWS) + y),
    "one huge outlier": lambda y, z: (y, np.append(sigmoid(z[:-1]), 1e300)),
    "64-bit integers": lambda y, z: (y, (z * 2.0**60).astype(np.int64)),
    "few distinct, then all distinct": lambda y, z: (
        y,
        np.where(np.arange(ROWS) < ROWS // 2, sigmoid(z).round(2), sigmoid(z)),
    ),
    "99.9% positives": lambda y, z: scored(ROWS, 0.999),
    "int64 labels": lambda y, z: (y.astype(np.int64), sigmoid(z)),
    "Arrow chunks of 65,536 rows": lambda y, z: (chunked(y), chunked(sigmoid(z))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape(race, shape):
    plain, columns = scored(ROWS), SHAPES[shape](*logits(ROWS))
    assert fastroc.roc_auc(*columns) == fastroc.roc(*columns).auc()
    race(
        f"`roc_auc`, 10M rows, {shape}",
        lambda: fastroc.roc_auc(*columns),
        Within("the plain case", 2),
        yardsticks={
            "one thread": lambda: fastroc.roc_auc(*columns, threads=1),
            "the plain case": lambda: fastroc.roc_auc(*plain),
        },
    )
