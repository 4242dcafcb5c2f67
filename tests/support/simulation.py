"""Seeded simulations: how often intervals hold the true value, and how often the gate is right."""

import functools
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri, stdtrit

import fastroc

FIGURES = [
    *("auc", "average_precision", "ks", "equal_error_rate", "auc@fpr=0.1"),
    *("brier", "log_loss", "calibration_ratio"),
    *("recall@threshold=0.3", "precision@threshold=0.3", "f1@threshold=0.3"),
    *("recall@fpr=0.1", "fpr@recall=0.8"),
]
DESIGNS = ("rows", "clusters", "sampling weights")
RATE, CLUSTER_ROWS, GATED_AUC = 0.1, 5, 0.85


class Cell(NamedTuple):
    """One figure's values or differences, in samples of one size from one population."""

    coverage: float
    plain_coverage: float  # of the plain t interval: the value and t times its standard error
    width: float  # the median, over that of the plain interval
    power: float  # how often a difference is found, on the right side
    plain_power: float
    warned: float  # the share of the intervals that missed, and had a note


def _samples(population, size, samples, seed):
    """The arguments of `evaluate`, with a slice for each sample. `size` is of the smaller class."""
    labels, clusters = population.labels, population.clusters
    starts = np.arange(len(labels) + 1)
    if clusters is not None:
        starts = clusters.searchsorted(np.arange(clusters[-1] + 2))
    each = round(size * (len(starts) - 1) / min(labels.sum(), (~labels).sum()))
    units = np.random.default_rng(seed).integers(0, len(starts) - 1, samples * each)
    lengths = np.diff(starts)[units]
    drawn = np.arange(len(units)).repeat(lengths)
    rows = np.arange(len(drawn)) + (starts[units] - lengths.cumsum() + lengths)[drawn]
    columns = population.columns(rows) | {"by": {"sample": drawn // each}}
    return columns | {"cluster": None if clusters is None else drawn}, min(size, each)


@functools.cache
def _population(make):
    population = make()
    table = fastroc.evaluate(**population.columns(), figures=FIGURES, level=None).table
    first, second = table["value"].to_numpy().reshape(2, -1)
    return population, {"value": first, "difference": first - second}


@np.errstate(all="ignore")
def cells(make, size, samples, seed=0):
    """A `Cell` for the "value" and the "difference" of each figure."""
    population, truths = _population(make)
    columns, units = _samples(population, size, samples, seed)
    result, found = fastroc.evaluate(**columns, figures=FIGURES), {}
    for kind, table in ("value", result.table), ("difference", result.differences):
        table = table.append_column("noted", table["note"].is_valid())
        numbers = [table[name].to_numpy() for name in (kind, "low", "high", "std_error", "noted")]
        by_figure = np.reshape(numbers, (5, samples + 1, -1))[:, 1:].T
        for figure, truth, own in zip(FIGURES, truths[kind], by_figure, strict=False):
            value, low, high, error, noted = own[~np.isnan(own[:, 1])].T
            reach, side = stdtrit(units - 1, 0.975) * error, np.sign(truth)
            holds = (low <= truth) & (truth <= high)
            found[kind, figure] = Cell(
                holds.mean(),
                np.mean(np.abs(value - truth) <= reach),
                np.median(high - low) / np.median(2 * reach),
                np.mean(np.minimum(side * low, side * high) > 0),
                np.mean(side * value > reach),
                noted[~holds].sum() / max(1, (~holds).sum()),
            )
    return found


def draw(random, rows, auc, design="rows", gap=0.03):
    """The arguments of `evaluate`, for two models whose errors have a correlation of 0.6."""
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
