"""The table in many shapes, and other work that is timed beside an earlier commit.

As a program, it runs each piece of work that is named on its input, and prints the seconds.
"""

import functools
import sys
import time

import numpy as np
import pyarrow as pa
from scores import ROWS, logits, sigmoid

import fastroc

MORE_KEYS = {"plan": 2, "device": 5, "month": 12, "hour": 24, "city": 100}


def columns(rows, seed=0, users=ROWS // 10):
    """A tenth are positive. The slice of rank `k` has a `k`th as many rows as the largest."""
    labels, values = logits(rows, 0.1, seed)
    random, shares = np.random.default_rng([1, seed]), 1 / np.arange(1, 51)
    return {
        "y": labels,
        "s": sigmoid(values),
        "old": sigmoid(values + random.standard_normal(rows) / 2),
        "country": random.choice(50, rows, p=shares / shares.sum()),
        "shop": random.integers(0, 5000, rows),
        "user": random.integers(0, users, rows),
    }


@functools.cache
def wide(rows):
    data, random = columns(rows), np.random.default_rng(2)
    names = pa.array([f"user-{number:07x}" for number in range(ROWS // 10 if rows > 1000 else 0)])
    data |= {key: random.integers(0, count, rows) for key, count in MORE_KEYS.items()}
    data |= {"weight": random.random(rows) + 0.5, "sorted": np.sort(data["user"])}
    return data | ({"name": names.take(data["user"])} if len(names) else {})


def table(rows=ROWS, scores=("s", "old"), **more):
    result = fastroc.evaluate("y", list(scores), data=wide(rows), **more)
    return result.table, result.differences


def by_country(**more):
    return lambda: table(by="country", **more)


def of(*names, rows=ROWS):
    return [wide(rows)[name] for name in names]


# For each piece of work: how many times as fast as release 0.2.0 it is to be, and the call.
WORK = {
    "The table": (2, by_country()),
    "with `each=` and six keys": (3, lambda: table(each=["country", *MORE_KEYS])),
    "with sampling weights": (3, by_country(sample_weight="weight", weight_kind="sampling")),
    "of `auc@fpr=0.1`": (3, by_country(figures="auc@fpr=0.1")),
    "of `recall@overall_fpr=0.01`": (3, by_country(figures="recall@overall_fpr=0.01")),
    "with 1M text ids as clusters": (3, by_country(cluster="name")),
    "of `bpsn`": (10, by_country(figures="bpsn")),
    "with 5,000 slices": (1, lambda: table(by="shop")),
    "`drift` of two columns": (3, lambda: fastroc.drift(*of("s", "old"))),
    "`auc_by_group`, 1M users whose rows lie together": (
        3,
        lambda: fastroc.auc_by_group(*of("y", "s", "sorted")),
    ),
    "`evaluate` and its tables, 1,000 rows": (3, lambda: table(1000)),
    "`compare`, 1,000 rows": (3, lambda: fastroc.compare("y", ["s", "old"], data=wide(1000))),
    "`confusion`, 1,000 rows": (5, lambda: fastroc.confusion(*of("y", "s", rows=1000), 0.5)),
}
FIRST_CALLS = {
    "The first `evaluate` of 1,000 rows, one model": lambda: table(1000, ["s"]),
    "The next, two models by slice": lambda: table(1000, by="device"),
}


def seconds_of(name):
    call, calls = WORK[name][1], 200 if "1,000 rows" in name else 1
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def first_seconds():
    wide(1000)
    for call in FIRST_CALLS.values():
        start = time.perf_counter()
        call()
        yield time.perf_counter() - start


if __name__ == "__main__":
    for line in sys.stdin:
        print(*(first_seconds() if line == "first\n" else [seconds_of(line.strip())]), flush=True)
