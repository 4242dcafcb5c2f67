"""Rows on which two models are equally good, and ways to spoil one of them in a slice."""

import numpy as np

import fastroc


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def equal_models(rows, seed, users=0, more=0):
    """With `users`, each model errs in its own way for each user, and a user has one country."""
    random = np.random.default_rng(seed)
    user = random.integers(0, users or rows, rows) if users else np.arange(rows)
    data = {
        "country": np.array(list("ABCDEFGHIJ"))[random.integers(0, 10, rows)[user]],
        "hour": random.integers(0, 24, rows),
        "device": random.choice(["phone", "tablet", "desk"], rows, p=[0.6, 0.1, 0.3]),
        "amount": np.where(random.random(rows) < 0.05, np.nan, random.lognormal(3, 1, rows)),
        **{f"x{i}": random.standard_normal(rows) for i in range(more)},
    }
    y = random.random(rows) < 0.2
    signal = 1.8 * y + random.standard_normal(rows)
    for model in "new", "old":
        skill = 0.5 * random.standard_normal(rows)[user] * (y - 0.5) * bool(users)
        data[model] = sigmoid(signal + skill + 0.5 * random.standard_normal(rows) - 2.3)
    return data | {"y": y} | ({"user": user} if users else {}), random


def spoil(data, inside, random, share=1.0):
    """Shuffle the new model's scores among that share of the slice's rows."""
    rows = np.flatnonzero(inside & (random.random(len(inside)) < share))
    data["new"][rows] = random.permutation(data["new"][rows])


def with_positives(data, inside, random, share):
    """Give the slice that share of positives, by taking its rows' outcomes from others."""
    y = data["y"]
    chances = np.where(y, share / y.sum(), (1 - share) / (~y).sum())
    donors = random.choice(len(y), inside.sum(), p=chances)
    for name in "y", "new", "old":
        data[name][inside] = data[name][donors]


def search(data, **more):
    cluster = "user" if "user" in data else None
    return fastroc.find_slices(
        "y", ["new", "old"], data=data, baseline="old", cluster=cluster, **more
    )


def names(found):
    return found.table["slice"].to_pylist()
