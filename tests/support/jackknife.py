"""Figures as smooth functions of the rows' weights, whose derivatives are the influences."""

import numpy as np


def rows_by(table, *names):
    return {tuple(row[name] for name in names): row for row in table.to_pylist()}


def sample(rows, seed=0):
    random = np.random.default_rng(seed)
    user = np.minimum(random.integers(0, rows // 4, rows), rows // 6)  # the last is large
    labels = random.random(rows) < 0.4
    logit = 1.2 * labels + random.standard_normal(rows) + random.standard_normal(rows)[user] / 2
    other = logit + random.standard_normal(rows) / 2
    return {
        "y": labels,
        "a": (1 / (1 + np.exp(-logit))).round(2).clip(0.01, 0.99),
        "b": 1 / (1 + np.exp(-other)),
        "k": random.choice(3, rows, p=[0.7, 0.2, 0.1]),
        "user": user,
        "counts": random.integers(0, 4, rows).astype(float),
        "sampling": random.lognormal(0, 0.5, rows),
    }


def smooth_figures(labels, scores, weights):
    """From the definitions, with no code of the package."""
    pos, neg, mass = weights * labels, weights * ~labels, weights.sum()
    above, tied = scores[:, None] > scores, scores[:, None] == scores
    auc = pos @ (above + tied / 2) @ neg / pos.sum() / neg.sum()
    tp, fp = pos @ (above | tied), neg @ (above | tied)
    order = np.argsort(-scores)
    fpr, tpr = np.append(0, fp[order]) / neg.sum(), np.append(0, tp[order]) / pos.sum()
    inside = fpr <= 0.33
    partial = np.trapezoid([*tpr[inside], np.interp(0.33, fpr, tpr)], [*fpr[inside], 0.33])
    loss = -(pos @ np.log(scores) + neg @ np.log(1 - scores)) / mass
    rate, flagged = pos.sum() / mass, scores >= 0.6
    return {
        "auc": auc,
        "gini": 2 * auc - 1,
        "average_precision": pos @ (tp / np.maximum(tp + fp, 1e-300)) / pos.sum(),
        "auc@fpr=0.33": (1 + (partial - 0.33**2 / 2) / (0.33 - 0.33**2 / 2)) / 2,
        "recall@threshold=0.6": pos @ flagged / pos.sum(),
        "f1@threshold=0.6": 2 * (pos @ flagged) / (weights @ flagged + pos.sum()),
        "brier": weights @ (labels - scores) ** 2 / mass,
        "log_loss": loss,
        "mean_score": weights @ scores / mass,
        "base_rate": rate,
        "calibration_ratio": weights @ scores / pos.sum(),
        "normalized_entropy": -loss / (rate * np.log(rate) + (1 - rate) * np.log(1 - rate)),
    }


def derivatives(labels, scores, weights):
    """Each figure's change with each row's weight: the infinitesimal jackknife."""
    steps = 1e-5 * np.eye(len(labels))
    up, down = ([smooth_figures(labels, scores, weights + s * d) for d in steps] for s in (1, -1))
    return {f: np.array([u[f] - d[f] for u, d in zip(up, down, strict=True)]) / 2e-5 for f in up[0]}
