"""Score two models of who is linked to whom in a small, made-up directed network.

Needs matplotlib. Writes link_prediction.png.
"""

import matplotlib.pyplot as plt
import numpy as np

import fastroc

NODES = 24
random = np.random.default_rng(1)
position = random.normal(size=(NODES, 2))
popularity = random.normal(scale=0.9, size=NODES)
distance = np.linalg.norm(position[:, None] - position[None], axis=2)

# Row i, column j is about a link from node i to node j.
probabilities = {
    "distance and popularity": 1 / (1 + np.exp(2 * distance - popularity - 1.5)),
    "popularity only": np.tile(1 / (1 + np.exp(1.4 - 0.7 * popularity)), (NODES, 1)),
}
adjacency = random.random((NODES, NODES)) < probabilities["distance and popularity"]
np.fill_diagonal(adjacency, False)

# A node cannot link to itself, so the diagonal holds no predictions and must not be scored.
pairs = ~np.eye(NODES, dtype=bool)
rocs = fastroc.rocs(adjacency[pairs], {name: p[pairs] for name, p in probabilities.items()})
for name, roc in rocs.items():
    print(f"{name}: AUC {roc.auc():.4f} on {roc.rows} pairs, {roc.positives} of them linked")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.8), layout="constrained")
rocs["distance and popularity"].plot(ax=left, label="distance and popularity", colorize=True)
fastroc.plot(rocs, ax=right)
figure.savefig("link_prediction.png", dpi=130)
