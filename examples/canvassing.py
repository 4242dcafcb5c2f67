"""Whose door should a campaign knock on? Write canvassing.html, to choose a cut by hand.

The 100 voters are made up. Each has three scores from 0 to 100 for being a supporter.
"""

import numpy as np

import fastroc

VOTERS = 100
random = np.random.default_rng(7)
supports = random.permutation(VOTERS) < 45


def score(separation):
    """The chance of support in percent, given a clue that sets supporters this far apart."""
    clue = random.normal(np.where(supports, separation, -separation) / 2)
    return np.round(100 / (1 + np.exp(-separation * clue))).astype(int)


scores = {"strong": score(2.0), "middling": score(0.9), "useless": random.integers(0, 101, VOTERS)}
fastroc.report(
    np.where(supports, "supporter", "opponent"),
    scores,
    "canvassing.html",
    pos_label="supporter",
    scale=100,
    title="Whose door do we knock on?",
)
print("Open canvassing.html in a browser.")
