"""Tests between summaries, which cannot pair their rows.

Where the counts differ, so do the rows, and the test is unpaired. Otherwise it is the gate's
worst-case test, which holds whether or not the rows are the same.
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from fastroc.api.comparing import compare_unpaired
from fastroc.core.choices import WeightKind
from fastroc.core.errors import InputError
from fastroc.core.pages import Row, records
from fastroc.inference.holm import holm
from fastroc.results.differences import WORST_CASE_TEST
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.sections import Section, in_pieces
from fastroc.results.evaluation.tables import ALL
from fastroc.results.roc import Roc

Pair = tuple[str, str]


def unlike_pairs(evaluation: Evaluation) -> list[Pair]:
    def counts(model: str) -> tuple[int, int]:
        metadata = evaluation.rocs[model]._summary.metadata
        return metadata.positive_rows, metadata.negative_rows

    pairs = ((evaluation.models[a], evaluation.models[b]) for a, b in evaluation._plan.pairs)
    return [(model, other) for model, other in pairs if counts(model) != counts(other)]


def summary_tests(
    evaluation: Evaluation, lead: str, weight_kind: WeightKind | None
) -> Iterator[Row]:
    """As rows of `differences`. In slices, there are only the pairs that the page keeps."""

    def is_kept(name: str, pair: Pair) -> bool:
        return name == ALL or lead in pair or evaluation.baseline is not None

    tests = {
        (row["slice"], row["model"], row["baseline"]): row | {"test": WORST_CASE_TEST}
        for row in _worst_cases(evaluation)
        if is_kept(row["slice"], (row["model"], row["baseline"]))
    }
    unlike = unlike_pairs(evaluation)
    for name, own in itertools.groupby(evaluation.iter_rocs() if unlike else (), lambda r: r[0]):
        rocs, pairs = {m: roc for _, m, roc in own}, [p for p in unlike if is_kept(name, p)]
        for row in _unpaired(rocs, pairs, evaluation.level or 0, weight_kind):
            tests[name, row["model"], row["baseline"]] = row | {"slice": name}
    for is_overall in (True, False):
        rows = [row for row in tests.values() if (row["slice"] == ALL) == is_overall]
        adjusted = holm(np.array([row["p_value"] for row in rows], np.float64)).tolist()
        yield from (row | {"p_adjusted": p} for row, p in zip(rows, adjusted, strict=True))


def _worst_cases(evaluation: Evaluation) -> Iterator[Row]:
    """The findings of summaries hold that test's variance, which their own tables leave out."""
    section = Section(dataclasses.replace(evaluation._plan, has_rows=True), evaluation._sliced)
    rows = records(in_pieces([section], Section.differences))
    return (row for row in rows if row["figure"] == "auc" and row["p_value"] is not None)


def _unpaired(
    rocs: Mapping[str, Roc], pairs: list[Pair], level: float, weight_kind: WeightKind | None
) -> Iterator[Row]:
    for model, other in pairs:
        with contextlib.suppress(InputError):  # a sketch, or too few rows
            test = compare_unpaired(rocs[model], rocs[other], level=level, weight_kind=weight_kind)
            if (row := test.to_pylist()[0])["p_value"] is not None:
                yield row | {"model": model, "baseline": other}
