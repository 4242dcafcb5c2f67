"""Tests of differences, laid out as `compare` gives them."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.inference.holm import holm
from fastroc.inference.intervals import Uncertain, Unpaired
from fastroc.results.evaluation.columns import numbers, table_of, texts_at

UNPAIRED_TEST = "unpaired DeLong"
WORST_CASE_TEST = "worst-case t"  # whose standard error is the sum of the two models' own


def names_of_tests(method: str = "influence", clustered: bool = False) -> tuple[str, str]:
    """The name of the published paired test, and that of the test which is used elsewhere."""
    published = "paired DeLong-Obuchowski" if clustered else "paired DeLong"
    return published, "paired bootstrap" if method == "bootstrap" else "paired t"


def comparisons(
    pairs: Sequence[tuple[str, str]],
    values: Array,
    tests: Uncertain,
    level: float,
    names: pa.Array | str,
) -> pa.Table:
    """`values` has a row for the first model of each pair, and one for the second.

    `names` says what each test is called.
    """
    with np.errstate(all="ignore"):
        (low, high), p_values = tests.bounds(level), tests.p_value().ravel()
        deviates = [-NormalDist().inv_cdf(max(p / 2, 5e-324)) for p in p_values.tolist()]
        # The published tests give their own statistic, and ours the deviate with its p-value.
        is_published = tests.is_normal | isinstance(tests, Unpaired)
        z = np.where(is_published, tests.value / tests.std_error, np.sign(tests.value) * deviates)
    places = np.arange(len(pairs))
    figures = {"auc": values[0], "other_auc": values[1], "difference": tests.value}
    figures |= {"low": low, "high": high, "z": z + 0.0}
    figures |= {"p_value": p_values, "p_adjusted": holm(p_values)}
    columns = {
        "model": texts_at([pair[0] for pair in pairs], places),
        "other": texts_at([pair[1] for pair in pairs], places),
        **{name: numbers(column) for name, column in figures.items()},
        "test": texts_at([names], 0 * places) if isinstance(names, str) else names,
    }
    return table_of(columns)
