"""Print how often 95% intervals hold the true value, as the tables of docs/uncertainty.md.

Usage: python benchmarks/simulate_coverage.py [SAMPLES]
"""

import functools
import sys
from pathlib import Path

import numpy as np
from scipy.integrate import quad
from scipy.special import ndtr, ndtri

import fastroc

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import simulation

SAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
RESAMPLES = 400
SIZES = (5, 10, 20, 50, 200)
RATIO = 10  # negatives for each positive
CLUSTER_ROWS = 10  # of each class
GAP = 0.03  # between the AUCs of two models


def shift_for(auc, spread=1):
    """The mean of the positives that gives this AUC against standard normal negatives."""
    return ndtri(auc) * np.hypot(1, spread)


def binormal(random, size, auc, spread=1):
    labels = np.arange(size * (1 + RATIO)) < size
    noise = random.standard_normal(len(labels))
    return labels, np.where(labels, shift_for(auc, spread) + spread * noise, noise)


def weighted(random, size, auc):
    """Rows drawn with high scores favoured, and the weights that undo that."""
    labels, scores = binormal(random, size, auc)
    noise = scores - labels * shift_for(auc)
    return labels, scores + 0.5, np.exp(-0.5 * noise)


def clustered(random, size, auc):
    """Half of each score's variance is shared by the rows of its class in its cluster."""
    cell = np.arange(2 * size).repeat(CLUSTER_ROWS)
    noise = (random.standard_normal(2 * size)[cell] + random.standard_normal(len(cell))) / 2**0.5
    return cell % 2, noise + cell % 2 * shift_for(auc), cell // 2


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def auc_methods(auc, spread, random, size):
    roc = fastroc.roc(*binormal(random, size, auc, spread))
    return {m: holds(roc.auc_interval(method=m), auc) for m in ("wilson", "logit", "delong")}


def designs(auc, random, size):
    labels, scores, weights = weighted(random, size, auc)
    sampled = fastroc.roc(labels, scores, sample_weight=weights, weight_kind="sampling")
    labels, scores = binormal(random, size, auc)
    cells, counts = np.unique(np.stack([labels, scores.round(1)]), axis=1, return_counts=True)
    counted = fastroc.roc(*cells, sample_weight=counts, weight_kind="counts")
    labels, scores, users = clustered(random, size, auc)
    return {
        "counts": holds(counted.auc_interval(), auc),  # rounding moves the AUC by under 0.0002
        "sampling weights": holds(sampled.auc_interval(), auc),
        "clusters": holds(fastroc.clustered_auc_interval(labels, scores, users), auc),
        "clusters, ignored": holds(fastroc.roc(labels, scores).auc_interval(), auc),
    }


@functools.cache
def true_figures(auc):
    shift = shift_for(auc)

    def precision_gain(cut):
        tp, fp = ndtr(shift - cut), RATIO * ndtr(-cut)
        return tp / (tp + fp) * np.exp(-((cut - shift) ** 2) / 2) / np.sqrt(2 * np.pi)

    area = quad(lambda fpr: ndtr(shift + ndtri(fpr)), 0, 0.1)[0]
    return area, quad(precision_gain, -8, 12)[0], ndtr(shift + ndtri(0.1)), ndtr(ndtri(0.8) - shift)


def bootstraps(auc, random, size):
    how = {"resamples": RESAMPLES, "seed": int(random.integers(2**32))}
    roc = fastroc.roc(*binormal(random, size, auc))
    labels, scores, weights = weighted(random, size, auc)
    sampled = fastroc.roc(labels, scores, sample_weight=weights, weight_kind="sampling")
    area, precision, tpr, fpr = true_figures(auc)
    return {
        "AUC": holds(roc.auc_interval(method="bootstrap", **how), auc),
        "AUC, sampling weights": holds(sampled.auc_interval(method="bootstrap", **how), auc),
        "partial AUC, FPR to 0.1": holds(roc.partial_auc_interval((0, 0.1), **how), area),
        "average precision": holds(roc.average_precision_interval(**how), precision),
        "TPR at FPR 0.1": holds(roc.tpr_interval(0.1, **how), tpr),
        "FPR at TPR 0.8": holds(roc.fpr_interval(0.8, **how), fpr),
    }


def beside(labels, first, fresh, auc):
    """The first model, and one whose AUC is GAP lower and whose errors are correlated by 0.6."""
    shift = labels * shift_for(auc)
    second = 0.6 * (first - shift) + 0.8 * (fresh - shift) + labels * shift_for(auc - GAP)
    return {"first": first, "second": second}


def has_gap(table, gap=GAP):
    return table["low"][0].as_py() <= gap <= table["high"][0].as_py()


def differences(auc, random, size):
    def covered(labels, first, fresh, **how):
        return has_gap(fastroc.compare(labels, beside(labels, first, fresh, auc), **how))

    (labels, first), (_, fresh) = (binormal(random, size, auc) for _ in range(2))
    _, tilted, weights = weighted(random, size, auc)
    (in_class, shared, users), (_, apart, _) = (clustered(random, size, auc) for _ in range(2))
    rocs = [fastroc.roc(*binormal(random, size, each)) for each in (auc, auc - GAP)]
    return {
        "paired": covered(labels, first, fresh),
        "paired, sampling weights": covered(
            labels, tilted, fresh, sample_weight=weights, weight_kind="sampling"
        ),
        "paired, clusters": covered(in_class, shared, apart, cluster=users),
        "unpaired": has_gap(fastroc.compare_unpaired(*rocs)),
    }


def print_rows(title, experiment, samples):
    """A row for each interval. Samples that are refused for too few rows do not count."""
    columns = []
    for size in SIZES:
        random, found = np.random.default_rng(size), []
        while len(found) < samples:
            try:
                found.append(experiment(random, size))
            except fastroc.InputError as error:
                if "at least 2" not in str(error):
                    raise
        columns.append({name: np.mean([each[name] for each in found]) for name in found[0]})
    for name in columns[0]:
        cells = " | ".join(f"{100 * column[name]:.0f}" for column in columns)
        print(f"| {title} | {name} | {cells} |", flush=True)


def cells_of(data, design, size):
    """The coverage of each figure's values and of its differences."""
    runs = [simulation.coverage(data, design, size, SAMPLES, seed=seed) for seed in range(5)]
    return {
        (what, figure, data, design): 100 * np.mean([run[figure][paired] for run in runs])
        for figure in simulation.FIGURES
        for paired, what in enumerate(("a value", "a difference"))
        if not (paired and figure == "base_rate")  # which no model changes
    }


def print_every_figure(groups):
    """For each group of data and designs, the range over all figures. Then the cells outside."""
    sizes, outside = SIZES[1:], []
    print(f"\n| Rows | Interval of | {' | '.join(map(str, sizes))} |\n{'|---' * 6}|")
    for title, cases in groups.items():
        columns = [
            {cell: share for case in cases for cell, share in cells_of(*case, size).items()}
            for size in sizes
        ]
        for what in ("a value", "a difference"):
            own = ([share for cell, share in each.items() if cell[0] == what] for each in columns)
            ranges = (np.quantile(shares, [0.5, 0, 1]) for shares in own)
            texts = ("{:.0f} ({:.1f} to {:.1f})".format(*each) for each in ranges)
            print(f"| {title} | {what} | {' | '.join(texts)} |", flush=True)
        for size, column in zip(sizes, columns, strict=True):
            least, most = (93, 97) if size == SIZES[-1] else (92, 100)
            outside += [(size, *c, f"{n:.1f}") for c, n in column.items() if not least <= n <= most]
    print("\nUnder 92%, or at 200 outside 93 to 97%:", *outside, sep="\n")


def print_gates():
    truth = simulation.true_values(simulation.GATED_AUC, 20_000_000)[0]
    limits = {"minimum": "average_precision", "maximum": "fpr@recall=0.8"}
    print("\n| False alarms | Against an equal model | `minimum` | `maximum` |\n|---|---|---|---|")
    for design in simulation.DESIGNS:
        shares = [simulation.false_alarms(SAMPLES // 4, design)]
        for kind, figure in limits.items():
            limit = {kind: {figure: truth[simulation.FIGURES.index(figure)]}}
            shares.append(simulation.false_alarms(SAMPLES // 4, design, figure, **limit))
        print(f"| {design} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
    print(f"One worse slice caught: {simulation.caught(SAMPLES // 100):.0%}")


def main():
    header = f"\n| True AUC | Interval | {' | '.join(map(str, SIZES))} |\n{'|---' * 7}|"
    print(header)
    for auc, spread in [(0.75, 1), (0.95, 1), (0.95, 2), (0.99, 1)]:
        title = f"{auc}, wide" if spread > 1 else auc
        print_rows(title, functools.partial(auc_methods, auc, spread), SAMPLES)
    for experiment, share in [(designs, 2), (bootstraps, 4), (differences, 2)]:
        print(header)
        for auc in (0.75, 0.95):
            print_rows(auc, functools.partial(experiment, auc), SAMPLES // share)
    kinds = simulation.DESIGNS
    print_every_figure({kind: [(0.75, kind), (0.95, kind)] for kind in kinds})
    print_every_figure({name: [(name, kind) for kind in kinds] for name in simulation.OTHER_DATA})
    print_gates()


if __name__ == "__main__":
    main()
