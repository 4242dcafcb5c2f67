"""The report's figures and tests, from an evaluation."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from fastroc.core.errors import InputError, Option
from fastroc.core.pages import Row, records
from fastroc.core.types import Array
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.tables import ALL
from fastroc.results.roc import Roc

MOST_CURVES = 5000  # slices times models, and times classes

Figures = dict[str, Any]
# The numbers of two models, the first's AUC less the second's, its interval, its adjusted p, and
# the name of the test.
Test = list[Any]


@dataclasses.dataclass
class Slice:
    figures: dict[str, Figures] = dataclasses.field(default_factory=dict)  # for each model
    tests: list[Test] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Findings:
    """Of one binary label, one class against the rest, or the mean over the classes."""

    overall: Slice
    slices: dict[str, Slice]
    no_tests: str  # why there are none

    def listed(self) -> dict[str, Any]:
        """As the page's scripts take them."""
        return {
            "models": [
                {"name": name, "number": number, **figures}
                | {"slices": [dict(each.figures[name]) for each in self.slices.values()]}
                for number, (name, figures) in enumerate(self.overall.figures.items())
            ],
            "slices": [{"name": name, "tests": each.tests} for name, each in self.slices.items()],
            "tests": self.overall.tests,
            "noTests": self.no_tests,
        }


@dataclasses.dataclass
class Curves:
    rocs: Mapping[str, Roc]  # of all rows
    # The name of a slice, the name of a model and their `Roc`, made one at a time.
    slice_rocs: Iterable[tuple[str, str, Roc]]
    # For each model the labels and the scores, if the rows are few.
    rows: dict[str, tuple[Array, Array]]

    @classmethod
    def of(cls, evaluation: Evaluation) -> Curves:
        few, rows = evaluation._few_rows, {}
        if few is not None:
            rows = {
                m: (few.positive, s) for m, s in zip(evaluation.models, few.scores, strict=True)
            }
        return cls(evaluation.rocs, (r for r in evaluation.iter_rocs() if r[0] != ALL), rows)


def findings_of(
    evaluation: Evaluation, no_intervals: str
) -> tuple[dict[str | None, Findings], str]:
    """By target, which is None for one label; and the model that the page's answer is about.

    `no_intervals` is the reason, if the evaluation was made without a level.
    """
    _require_few_curves(evaluation)
    slices: dict[str | None, dict[str, Slice]] = {}
    for row in records(evaluation.iter_tables()):
        own = slices.setdefault(row.get("target"), {}).setdefault(row["slice"], Slice())
        own.figures.setdefault(row["model"], {}).update(_figures_in(row, no_intervals))
    found = {target: Findings(own.pop(ALL), own, no_intervals) for target, own in slices.items()}
    aucs = found["macro" if evaluation.targets else None].overall.figures
    candidates = [model for model in evaluation.models if model != evaluation.baseline]
    lead = max(candidates or evaluation.models, key=lambda model: aucs[model]["auc"] or 0)
    has_tests = evaluation.has_rows and not no_intervals
    for row in records(evaluation.iter_differences()) if has_tests else ():
        if row["figure"] == "auc":
            add_test(found[row.get("target")], row, evaluation, lead)
    return found, lead


def add_test(found: Findings, row: Row, evaluation: Evaluation, lead: str) -> None:
    pair = row["model"], row["baseline"]
    numbers = [row[name] for name in ("difference", "low", "high", "p_adjusted", "test")]
    test = [*map(evaluation.models.index, pair), *numbers]
    if row["slice"] == ALL and row["p_adjusted"] is None:
        found.no_tests = row["note"]
    elif row["slice"] == ALL:
        found.overall.tests.append(test)
    elif lead in pair or evaluation.baseline is not None:  # all pairs would grow with the square
        found.slices[row["slice"]].tests.append(test)


def _figures_in(row: Row, no_intervals: str) -> Figures:
    if row["figure"] == "average_precision":
        return {"averagePrecision": row["value"]}
    interval = None if row["std_error"] is None else [row["low"], row["high"]]
    figures = {"auc": row["value"], "interval": interval, "rows": row["rows"], "note": row["note"]}
    if row["slice"] == ALL:
        figures["noInterval"] = None if interval else no_intervals or row["note"]
    return figures


def _require_few_curves(evaluation: Evaluation) -> None:
    slices, each = evaluation.slices - 1, len(evaluation.models) * max(1, len(evaluation.targets))
    if slices * each > MOST_CURVES:
        raise InputError(
            f"there are {slices:,} slices, and a report of these models holds at most "
            f"{MOST_CURVES // each:,}: give ",
            Option("each"),
            " a key with fewer values, or ranges such as 'age:18,65'",
        )
