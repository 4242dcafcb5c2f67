"""With tied scores, a running sum over sorted rows depends on the rows' order. fastroc does not.

Needs matplotlib. Writes tied_scores.png.
"""

import matplotlib.pyplot as plt
import numpy as np

import fastroc

# The votes of five trees give only six scores.
random = np.random.default_rng(0)
labels = random.random(2000) < 0.1
scores = random.binomial(5, np.where(labels, 0.6, 0.3)) / 5


def running_sum_curve(labels, scores):
    """The tempting way, which takes one step for each row and so splits the ties."""
    ranked = labels[np.argsort(-scores, kind="stable")]
    return np.cumsum(~ranked) / np.sum(~ranked), np.cumsum(ranked) / np.sum(ranked)


figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.8), layout="constrained")
orders = {
    "positives first": np.argsort(~labels),
    "shuffled": random.permutation(len(labels)),
    "negatives first": np.argsort(labels),
}
print(f"{'row order':16} {'running sum':>11} {'fastroc':>8}")
for (name, order), colour in zip(orders.items(), ("#d55e00", "grey", "#009e73"), strict=True):
    fpr, tpr = running_sum_curve(labels[order], scores[order])
    exact = fastroc.roc_auc(labels[order], scores[order])
    print(f"{name:16} {np.trapezoid(tpr, fpr):11.4f} {exact:8.4f}")
    left.plot(fpr, tpr, color=colour, linewidth=1, label=f"running sum, {name}")

roc = fastroc.roc(labels, scores)
roc.plot(ax=left, label="fastroc, any order")

table = roc.confusion(0.6)
print(f"\n{table}\n")
print(f"precision {table.precision:.3f}: of the rows flagged, the share that is positive")
print(f"NPV       {table.npv:.3f}: of the rows not flagged, the share that is negative")
roc.plot(["precision", "npv"], ax=right, threshold=table)
figure.savefig("tied_scores.png", dpi=130)
