"""A candidate must not pass by leaving out the rows that it finds hard."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fastroc.engine.slices.findings import Findings
from fastroc.results.evaluation.columns import numbers, texts_at
from fastroc.results.evaluation.tables import Plan
from fastroc.results.gate.checks import MAX_UNSCORED
from fastroc.results.gate.outcomes import FAILED, INCONCLUSIVE, SURELY, Checked

UNSCORED = "unscored"  # the name of this check, and of its figure
MOST = 0.5
_ROWS = ("labelled rows", "positives", "negatives")


def failures(
    plan: Plan,
    candidates: Sequence[int],
    limit: float,
    min_rows: int,
    slices: int,
    slicing: Sequence[int],
    found: Findings,
) -> Checked:
    """The candidates that lack over `limit` of all rows, or most of a slice, or most of a class.

    `slices` is the number of slices in the whole evaluation.
    """
    from scipy.special import bdtrc

    assert found.scored is not None
    assert found.unscored is not None
    # The axes are the slice; all rows, the positives and the negatives; and the model.
    lacking, scored = (
        np.concatenate([each.sum(axis=1, keepdims=True), each], axis=1)
        for each in (found.unscored, found.scored[:, :, None])
    )
    labelled, limits = lacking + scored, np.full(len(_ROWS), max(limit, MOST))
    limits[0] = limits[0] if slicing else limit
    shares = lacking / np.maximum(labelled, 1)
    past = (shares > limits[:, None]) & (labelled[:, :1] >= (min_rows if slicing else 0))
    past &= np.isin(np.arange(len(plan.models)), candidates)
    # Scores that are missing at random may take the only row, or the only positive, of a slice.
    rates = np.array([min(limit, MAX_UNSCORED), limit, limit])[:, None]
    by_chance = slices * bdtrc(lacking - 1, labelled, rates) > SURELY
    by_chance[:, 0] &= bool(slicing)
    past &= ~by_chance
    places, models = np.nonzero(past.any(axis=1))
    kinds = past.argmax(axis=1)[places, models]
    cells, each = (places, kinds, models), np.arange(len(places))
    notes = [
        f"it has no score for {part:,} of {whole:,} {_ROWS[kind]}"
        for part, whole, kind in zip(lacking[cells], labelled[cells], kinds, strict=True)
    ]
    outcome = FAILED if plan.has_rows else INCONCLUSIVE
    if not plan.has_rows:
        why = "rows were dropped, and a summary does not say what they lacked"
        notes = [f"{part:,} {why}" for part in lacking[cells]]
    columns = {
        "model": texts_at(plan.models, models),
        **dict.fromkeys(("figure", "check"), texts_at([UNSCORED], 0 * each)),
        "value": numbers(shares[cells]),
        "limit": numbers(limits[kinds]),
        "note": texts_at(notes, each),
    }
    outcomes, excess = np.full(len(each), outcome), shares[cells] - limits[kinds]
    return Checked.of(plan, slicing, found, places, models, columns, outcomes, excess)
