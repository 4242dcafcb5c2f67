"""`fastroc compare`"""

from __future__ import annotations

from typing import Annotated, Any, Literal

import fastroc
from fastroc.api.saved import files_by_score
from fastroc.cli.flags import COLUMNS, FIGURES, Level, column, flag, switch
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing import slices
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.slicing import DEFAULT_FIGURES, Slicing, distinct_figures
from fastroc.core.errors import InputError
from fastroc.core.pages import Row, figure
from fastroc.core.tables import records_table
from fastroc.inputs.files import list_files
from fastroc.results.evaluation.asking import Asked

EXAMPLE = "fastroc compare scores.csv --label y --score new --baseline old --each country"
PARTIAL_AUC = "partial_auc"
RESAMPLED = ("auc", "average_precision", PARTIAL_AUC)
ONLY_UNPAIRED = "--unpaired compares the AUCs of two saved summaries by DeLong's test, and no more"
_TESTED = ("difference", "low", "high", "p_value", "p_adjusted", "test")
_SIDES = {"model": "auc", "other": "other_auc"}  # each name, and the column of its figure


def run(
    inputs: Inputs,
    slicing: Slicing,
    out: Output,
    baseline: Annotated[
        str | None, column(COLUMNS, "Compare each score with this one only.")
    ] = None,
    max_fpr: Annotated[
        float | None, flag(FIGURES, "RATE", "Compare the partial AUC up to this FPR.")
    ] = None,
    level: Level = 0.95,
    method: Annotated[
        Literal["influence", "delong", "bootstrap"] | None,
        flag(
            FIGURES, "influence|delong|bootstrap", "The test. The default, influence, is a t test."
        ),
    ] = None,
    resamples: Annotated[
        int | None, flag(FIGURES, "N", "Test by a bootstrap of this size.")
    ] = None,
    seed: Annotated[int | None, flag(FIGURES, "N", "Test by a bootstrap with this seed.")] = None,
    unpaired: Annotated[
        bool, switch(FIGURES, "--unpaired", "Compare two saved summaries of different rows.")
    ] = False,
) -> None:
    """Test whether models differ, on all rows and by slice."""
    check_outputs(inputs.files, out.table)
    slicing.settle(inputs)
    names = slicing.figure or slicing.default_figures([])
    if max_fpr is not None and names in ([], ["auc"]):
        names = [PARTIAL_AUC]
    if (PARTIAL_AUC in names) != (max_fpr is not None):
        raise InputError("--max-fpr and --figure partial_auc go together")
    figures = [f"auc@fpr={max_fpr}" if name == PARTIAL_AUC else name for name in names]
    heading = {"figure": names[0] if names else "auc", "level": level, "paired": not unpaired}
    resampled = method == "bootstrap" or resamples is not None or seed is not None
    if unpaired:
        has_more = (
            baseline or slicing.sliced or not slicing.is_binary or slicing.cluster or resampled
        )
        if has_more or names not in ([], ["auc"]) or method == "influence":
            raise InputError(ONLY_UNPAIRED)
        _print_tests(out, heading, "auc", _unpaired(inputs, level))
    elif inputs.saved:
        raise InputError(
            "a paired test needs the rows: for summaries of different rows, add --unpaired; for "
            "those of the same rows, use gate or eval with --baseline"
        )
    elif resampled:
        if (
            slicing.sliced
            or not slicing.is_binary
            or len(names) > 1
            or heading["figure"] not in RESAMPLED
        ):
            raise InputError(
                "the bootstrap tests one AUC, average precision or partial AUC, on all rows: "
                "leave out --method bootstrap, --resamples and --seed"
            )
        given: dict[str, Any] = {"method": method, "resamples": resamples, "seed": seed}
        if max_fpr is not None:
            given |= {"fpr": (0, max_fpr), "standardize": True}
        given |= {"figure": heading["figure"], "baseline": baseline, "cluster": slicing.cluster}
        tests = fastroc.compare(**inputs.rows(baseline), level=level, **given).to_pylist()
        _print_tests(out, heading, (figures or ["auc"])[0], tests)
    else:
        if inputs.score_count(baseline) < 2:
            raise InputError("a comparison needs at least two scores: name another")
        is_long = slicing.sliced or out.table or out.format in ("json", "csv")
        figures = figures or (DEFAULT_FIGURES if is_long else ["auc"])
        asked = Asked(distinct_figures(figures), baseline, level, method or "influence")
        result, _ = slicing.evaluate(inputs, asked)
        _print_evaluation(out, heading, result)
    inputs.say_files_read()


def _unpaired(inputs: Inputs, level: float) -> list[Row]:
    if len(inputs.data) != 2 or not inputs.saved:
        raise InputError(ONLY_UNPAIRED)
    sides = {path: files_by_score(list_files(path), join_unnamed=True) for path in inputs.data}
    rocs = inputs.as_rocs(inputs.load({path: inputs.one_score(own) for path, own in sides.items()}))
    (row,) = fastroc.compare_unpaired(*rocs.values(), level=level).to_pylist()
    return [row | dict(zip(("model", "other"), rocs, strict=True))]


def _print_evaluation(out: Output, heading: dict[str, Any], result: fastroc.Evaluation) -> None:
    first = result._comparisons().to_pylist()
    out.write(result.iter_differences)
    if out.format == "json":
        print_json(heading | {"comparisons": first} | slices.json_tables(result))
    elif out.format != "csv":
        page = out.page()
        page.paragraph(result._extent.told(page))
        slices.print_differences(page, result)


def _print_tests(out: Output, heading: dict[str, Any], name: str, tests: list[Row]) -> None:
    """Print rows of `fastroc.compare`, which has no slices."""
    differences = [
        {"slice": slices.ALL, "model": row["model"], "baseline": row["other"], "figure": name}
        | {key: row[key] for key in _TESTED}
        for row in tests
    ]
    out.write(lambda: [records_table(differences)])
    if out.format == "json":
        values = {row[side]: row[key] for row in tests for side, key in _SIDES.items()}
        table = [
            {"slice": slices.ALL, "model": model, "figure": name, "value": value}
            for model, value in values.items()
        ]
        print_json(heading | {"comparisons": tests, "table": table, "differences": differences})
    elif out.format != "csv":

        def cells(row: Row) -> dict[str, str]:
            values = {f"{side}'s": figure(row[key]) for side, key in _SIDES.items()}
            return {s: row[s] for s in _SIDES} | values | slices.test_cells(row, heading["level"])

        out.page().rows(tests, cells, 2, slices.tests_title(name, tests))
