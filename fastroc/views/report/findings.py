"""The report's figures and tests, from an evaluation."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.pages import records, tests_in
from fastroc.core.types import Array
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.tables import ALL
from fastroc.results.roc import Roc

MOST_CURVES = 5000  # slices times models

Figures = dict[str, Any]
# The numbers of two models, the first's AUC less the second's, its interval and its adjusted p.
Test = list[float | None]


@dataclasses.dataclass
class Slice:
    figures: dict[str, Figures] = dataclasses.field(default_factory=dict)  # for each model
    tests: list[Test] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Findings:
    rocs: Mapping[str, Roc]  # of all rows
    overall: Slice
    no_tests: str  # why there are none
    slices: dict[str, Slice] = dataclasses.field(default_factory=dict)
    # The name of a slice, the name of a model and their `Roc`, made one at a time.
    slice_rocs: Iterable[tuple[str, str, Roc]] = ()
    # For each model the labels and the scores, if the rows are few.
    rows: dict[str, tuple[Array, Array]] = dataclasses.field(default_factory=dict)
    test_name: str = ""

    @classmethod
    def of_evaluation(cls, evaluation: Evaluation, no_intervals: str) -> Findings:
        """`no_intervals` is the reason, if the evaluation was made without a level."""
        for roc in evaluation.rocs.values():
            roc._summary.require_classes()
        _require_few_slices(evaluation)
        slices = _slices_of(evaluation)
        overall, no_tests = slices.pop(ALL), no_intervals
        for model, figures in overall.figures.items():
            if not (roc := evaluation.rocs[model]).exact:
                figures["bounds"] = roc.auc_bounds()
            figures["noInterval"] = None if figures["interval"] else no_intervals or figures["note"]
        # A slice keeps only the best model's tests, or they would grow with the square.
        best = max(evaluation.models, key=lambda model: overall.figures[model]["auc"])
        for row in _records([] if no_intervals else evaluation.iter_differences(), "auc"):
            pair = row["model"], row["baseline"]
            numbers = [row[name] for name in ("difference", "low", "high", "p_adjusted")]
            test = [*map(evaluation.models.index, pair), *numbers]
            if row["slice"] != ALL:
                slices[row["slice"]].tests += [test] if best in pair and evaluation.has_rows else []
            elif row["p_adjusted"] is None:
                no_tests = row["note"]
            else:
                overall.tests.append(test)
        slice_rocs = (each for each in evaluation.iter_rocs() if each[0] != ALL)
        found = cls(evaluation.rocs, overall, no_tests, slices, slice_rocs)
        found.test_name = tests_in(_records(evaluation.iter_differences(), "auc"))
        if (few := evaluation._few_rows) is not None:
            pairs = zip(evaluation.models, few.scores, strict=True)
            found.rows = {model: (few.positive, scores) for model, scores in pairs}
        return found


def _require_few_slices(evaluation: Evaluation) -> None:
    slices, models = evaluation.slices - 1, len(evaluation.models)
    if slices * models > MOST_CURVES:
        raise InputError(
            f"there are {slices:,} slices, and a report of these models holds at most "
            f"{MOST_CURVES // models:,}: give ",
            Option("each"),
            " a key with fewer values, or ranges such as 'age:18,65'",
        )


def _records(tables: Iterable[pa.Table], figure: str | None = None) -> Iterator[dict[str, Any]]:
    return (row for row in records(tables) if figure in (None, row["figure"]))


def _slices_of(evaluation: Evaluation) -> dict[str, Slice]:
    slices: dict[str, Slice] = {}
    for row in _records(evaluation.iter_tables()):
        figures = slices.setdefault(row["slice"], Slice()).figures.setdefault(row["model"], {})
        if row["figure"] == "average_precision":
            figures["averagePrecision"] = row["value"]
        else:
            interval = None if row["std_error"] is None else [row["low"], row["high"]]
            figures |= {"auc": row["value"], "interval": interval}
            figures |= {"rows": row["rows"], "note": row["note"]}
    return slices
