"""`fastroc compare`"""

from __future__ import annotations

from typing import Annotated, Any

import fastroc
from fastroc.api.lookups import classic_tests, list_files
from fastroc.cli.flags import COLUMNS, FIGURES, Level, column, flag, switch
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing import from_summaries, slices
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.slices import Row
from fastroc.cli.printing.terminal import figure
from fastroc.cli.slicing import DEFAULT_FIGURES, Slicing
from fastroc.core.errors import InputError

EXAMPLE = "fastroc compare scores.csv --label y --score new --baseline old --each country"
PARTIAL_AUC = "partial_auc"
_TESTED = ("difference", "low", "high", "p_value", "p_adjusted")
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
    resamples: Annotated[
        int | None,
        flag(FIGURES, "N", "Test average precision or partial AUC by a bootstrap of this size."),
    ] = None,
    seed: Annotated[int | None, flag(FIGURES, "N", "Test by a bootstrap with this seed.")] = None,
    unpaired: Annotated[
        bool, switch(FIGURES, "--unpaired", "Compare two saved summaries of different rows.")
    ] = False,
) -> None:
    """Test whether models differ, on all rows and by slice."""
    check_outputs(inputs.files, out.table)
    names = slicing.figure or []
    if max_fpr is not None and names in ([], ["auc"]):
        names = [PARTIAL_AUC]
    if (PARTIAL_AUC in names) != (max_fpr is not None):
        raise InputError("--max-fpr and --figure partial_auc go together")
    figures = [f"auc@fpr={max_fpr}" if name == PARTIAL_AUC else name for name in names]
    heading = {"figure": names[0] if names else "auc", "level": level, "paired": not unpaired}
    given = {"resamples": resamples, "seed": seed}
    bootstrap = {name: value for name, value in given.items() if value is not None}
    only_auc = names in ([], ["auc"])
    resampled = bool(bootstrap) and not only_auc
    # One of the figures that `fastroc.compare` tests, on all rows.
    classic = not slicing.sliced and (only_auc or names in ([PARTIAL_AUC], ["average_precision"]))
    if unpaired:
        if baseline or slicing.sliced or slicing.cluster or not only_auc:
            raise InputError("--unpaired compares the AUCs of two saved summaries, and no more")
        _print_tests(out, heading, "auc", "Unpaired DeLong test", _unpaired(inputs, level))
    elif inputs.saved:
        raise InputError(
            "a paired test needs the rows: for summaries of different rows, add --unpaired"
        )
    elif bootstrap and not classic:
        raise InputError(
            "the bootstrap tests one average precision or partial AUC, on all rows: "
            "leave out --resamples and --seed"
        )
    elif classic and (resampled or not (out.table or out.format in ("json", "csv"))):
        asked: dict[str, Any] = {"figure": heading["figure"], **bootstrap}
        if max_fpr is not None:
            asked |= {"fpr": (0, max_fpr), "standardize": True}
        asked |= {"baseline": baseline, "cluster": slicing.cluster}
        tests = fastroc.compare(**inputs.rows(baseline), level=level, **asked).to_pylist()
        method = "bootstrap" if resampled else "DeLong test" if only_auc else "test"
        _print_tests(out, heading, (figures or ["auc"])[0], f"Paired {method}", tests)
    else:
        if inputs.score_count(baseline) < 2:
            raise InputError("a comparison needs at least two scores: name another")
        result = slicing.evaluate(inputs, figures or DEFAULT_FIGURES, baseline, level=level)
        _print_evaluation(out, heading, result)
    inputs.say_files_read()


def _unpaired(inputs: Inputs, level: float) -> list[Row]:
    if len(inputs.data) != 2 or not inputs.saved:
        raise InputError("--unpaired compares the AUCs of two saved summaries, and no more")
    rocs = inputs.load({path: list_files(path) for path in inputs.data})
    (row,) = fastroc.compare_unpaired(*rocs.values(), level=level).to_pylist()
    return [row | dict(zip(("model", "other"), rocs, strict=True))]


def _print_evaluation(out: Output, heading: dict[str, Any], result: fastroc.Evaluation) -> None:
    first = classic_tests(result).to_pylist()
    out.write(result.iter_differences)
    if out.format == "json":
        print_json(heading | {"comparisons": first} | slices.json_tables(result))
    elif out.format != "csv":
        page = out.page()
        page.paragraph(slices.size_of(result))
        slices.print_differences(page, result)


def _print_tests(
    out: Output, heading: dict[str, Any], name: str, method: str, tests: list[Row]
) -> None:
    """Print rows of `fastroc.compare`, which has no slices."""
    differences = [
        {"slice": slices.ALL, "model": row["model"], "baseline": row["other"], "figure": name}
        | {key: row[key] for key in _TESTED}
        for row in tests
    ]
    out.write(lambda: [from_summaries.arrow_table(differences)])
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

        slices.print_rows(out.page(), tests, cells, 2, f"{method} of {name}")
