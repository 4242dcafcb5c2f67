"""How often `evaluate`'s intervals hold the true value. Each sample is one slice of a single call.

A tenth of the rows are positive, and scores are normal within each class. The second model's AUC is
0.03 lower, and its errors have a correlation of 0.6 with the first's.
"""

import functools

import numpy as np
from scipy.special import expit, ndtri

import fastroc

FIGURES = [
    *("auc", "average_precision", "ks", "gini", "equal_error_rate", "auc@fpr=0.1"),
    *("brier", "log_loss", "mean_score", "base_rate", "calibration_ratio", "normalized_entropy"),
    *("recall@threshold=0.2", "precision@threshold=0.2", "f1@threshold=0.2", "mcc@threshold=0.2"),
    *("recall@fpr=0.01", "recall@fpr=0.1", "precision@fpr=0.1", "fpr@recall=0.8"),
    *("precision@recall=0.8", "recall@overall_fpr=0.1"),
]
DESIGNS = ("rows", "clusters", "sampling weights")
RATE, CLUSTER_ROWS, GATED_AUC = 0.1, 5, 0.85
# The share of positives, the AUC, the correlation of the models' errors, and the scores' decimals.
OTHER_DATA = {
    "balanced classes": (0.5, 0.85, 0.95, 15),
    "unrelated models": (0.3, 0.7, 0, 15),
    "nearly equal models": (0.1, 0.85, 0.99, 15),
    "eleven distinct scores": (0.2, 0.85, 0.8, 1),
}


def draw(random, rows, auc, design="rows", gap=0.03):
    """The arguments of `evaluate`."""
    labels, noise = random.random(rows) < RATE, random.standard_normal((2, rows))
    more = {}
    if design == "clusters":  # which share half of their variance, and often their class
        more["cluster"] = user = np.arange(rows) // CLUSTER_ROWS
        noise = (noise + random.standard_normal((2, user[-1] + 1))[:, user]) / 2**0.5
        labels = np.where(random.random(rows) < 0.5, labels, labels[user * CLUSTER_ROWS])
    if design == "sampling weights":  # high scores are favoured: the worst rows are rare and heavy
        more = {"sample_weight": np.exp(-0.5 * noise[0]), "weight_kind": "sampling"}
        noise[0] += 0.5
    scores = {}
    for name, errors, area in (("a", noise[0], auc), ("b", noise.T @ [0.6, 0.8], auc - gap)):
        shift = ndtri(area) * 2**0.5
        scores[name] = expit(
            shift * (errors + shift * labels - shift / 2) + np.log(RATE / (1 - RATE))
        )
    return {"y_true": labels, "scores": scores, **more}


def draw_other(random, rows, name, design="rows"):
    """Unlike `draw`: positives spread wider, clusters have 10 rows, and weights follow no score."""
    rate, auc, correlation, decimals = OTHER_DATA[name]
    labels, noise, more = random.random(rows) < rate, random.standard_normal((2, rows)), {}
    if design == "clusters":
        more["cluster"] = user = np.arange(rows) // 10
        noise = 0.7**0.5 * noise + 0.3**0.5 * random.standard_normal((2, user[-1] + 1))[:, user]
    if design == "sampling weights":
        more = {"sample_weight": random.lognormal(0, 0.6, rows), "weight_kind": "sampling"}
    second, scores = noise.T @ [correlation, (1 - correlation**2) ** 0.5], {}
    for model, errors, area in (("a", noise[0], auc), ("b", second, auc - 0.01)):
        shift = ndtri(area) * 2**0.5
        logits = shift * (errors * (1 + 0.3 * labels) + shift * labels - shift / 2)
        scores[model] = expit(logits + np.log(rate / (1 - rate))).round(decimals).clip(1e-4, 0.9999)
    return {"y_true": labels, "scores": scores, **more}


def _drawn(seed, rows, data, design="rows"):
    way = draw_other if data in OTHER_DATA else draw
    return way(np.random.default_rng(seed), rows, data, design)


@functools.cache
def true_values(data, rows):
    table = fastroc.evaluate(**_drawn(99, rows, data), figures=FIGURES, level=None).table
    first, second = table["value"].to_numpy().reshape(2, -1)
    return first, first - second


def coverage(data, design, positives, samples, truth_rows=20_000_000, seed=0):
    """For each figure, the share of its intervals that hold the truth, and of its differences'.

    `data` is a true AUC, or a name in `OTHER_DATA`.
    """
    each = 10 * round(positives / (OTHER_DATA[data][0] if data in OTHER_DATA else RATE) / 10)
    rows = _drawn(seed, samples * each, data, design)
    result = fastroc.evaluate(
        **rows, figures=FIGURES, by={"sample": np.arange(samples * each) // each}
    )
    shares = []
    for table, truth in zip(
        (result.table, result.differences), true_values(data, truth_rows), strict=True
    ):
        low, high = (
            table[end].to_numpy().reshape(samples + 1, -1)[1:, : len(FIGURES)]
            for end in ("low", "high")
        )
        shares.append(((low <= truth) & (truth <= high)).sum(axis=0) / (low == low).sum(axis=0))
    return dict(zip(FIGURES, zip(*shares, strict=True), strict=True))


def false_alarms(runs, design="rows", figures=("auc", "average_precision"), **limits):
    """The share of runs in which the default gate fails one of 200 slices of 20 to 3,000 rows.

    The two models are equally good. With `minimum` or `maximum`, those alone are checked.
    """
    slices, failed = np.arange(200).repeat(np.geomspace(20, 3000, 200).astype(int)), 0
    for seed in range(runs):
        random = np.random.default_rng(seed)
        rows = draw(random, len(slices), GATED_AUC, design, gap=0)
        result = fastroc.evaluate(**rows, figures=figures, by={"k": slices}, baseline="b")
        verdict = result.gate(**limits, margin={} if limits else 0)
        failed += any(name != "all" for name in verdict.failures["slice"].to_pylist())
    return failed / runs


def caught(runs, rows=10_000_000, worse_rows=496_000, loss=0.023):
    """The share of runs in which the default gate fails the one slice of 200 that lost some AUC.

    The new model is a little better in all other slices, so it passes on all rows.
    """
    slices, found = np.arange(rows) % 199 + 1, 0
    slices[:worse_rows] = 0
    for seed in range(runs):
        random = np.random.default_rng(seed)
        columns = draw(random, rows, GATED_AUC, gap=np.where(slices == 0, -loss, 0.005))
        result = fastroc.evaluate(**columns, by={"k": slices}, baseline="b")
        found += "k=0" in result.gate().failures["slice"].to_pylist()
    return found / runs
