"""`fastroc monitor`"""

from __future__ import annotations

import dataclasses
import itertools
from pathlib import Path
from typing import Annotated

import fastroc
from fastroc.cli.flags import CHECKS, FIGURES, OUTPUT, SLICES, Approximate, Level, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import PICTURES, Output, check_outputs
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.slicing import By, Each, Reference, Window, distinct_figures, ends_of, margins_of
from fastroc.cli.status import GateFailed, every_value_matched
from fastroc.core.display import amount, p_value
from fastroc.core.errors import InputError
from fastroc.core.pages import (
    MOST_ROWS,
    Page,
    Row,
    counted,
    figure,
    interval,
    interval_title,
    records,
)

EXAMPLE = "fastroc monitor store --time day --window 7d --each country --margin 0.02"
EARLIER_ALERTS = 10  # that are printed


@dataclasses.dataclass(kw_only=True)
class Watch:
    time: Annotated[str, flag(SLICES, "KEY", "The key whose values are the periods, as in day.")]
    window: Window = "1"
    by: By = None
    each: Each = None
    figure: Annotated[
        list[str] | None,
        flag(FIGURES, "NAME", "A figure, such as brier. Repeat for more. The default is auc."),
    ] = None
    margin: Annotated[
        list[str] | None,
        flag(CHECKS, "NUMBER", "How much worse raises no alert. For one figure, as in brier=0.01."),
    ] = None
    reference: Reference = None


def run(
    inputs: Inputs,
    watch: Watch,
    out: Output,
    plot: Annotated[
        Path | None, flag(OUTPUT, "FILE", "Draw a figure over time, as .png, .svg or .pdf.")
    ] = None,
    level: Level = 0.95,
    approximate: Approximate = False,
) -> None:
    """Follow figures over time, and exit with status 1 if the last period has an alert."""
    if plot and plot.suffix.lower() not in PICTURES:
        raise InputError(f"cannot tell the format of {plot}: end it in .png, .svg or .pdf")
    check_outputs(inputs.files, out.table, plot)
    margins = margins_of(watch.margin or [], watch.figure or ["auc"])
    each = inputs.crossed(watch.each)
    keys = dict.fromkeys([watch.time, *(watch.by or ()), *itertools.chain(*each or ())])
    with every_value_matched():
        kept = inputs.summaries(approximate=approximate, keys=list(keys))
        if not isinstance(kept, fastroc.Summaries):
            raise InputError(
                f"some of these summaries have no keys: save them with --by {watch.time}"
            )
        found = kept.monitor(
            watch.time,
            watch.window,
            by=watch.by or None,
            each=each,
            figures=distinct_figures([*(watch.figure or ()), *margins]),
            margin=margins,
            reference=ends_of(watch.reference),
            where=inputs.keywords.get("where") if inputs.saved else None,
            level=level,
        )
    if plot:
        alerting = found.alerts["figure"]
        found.save_plot(plot, alerting[-1].as_py() if len(alerting) else None)
    current = found.latest.filter(found.latest["alert"])
    out.write(lambda: [found.table])
    if out.format == "json":
        is_judged = found.latest["alert"].null_count < len(found.latest)
        latest = {"time": found.time, "last_period": found.periods[-1], "undated": found.undated}
        latest["alert"] = len(current) > 0 if is_judged else None
        print_json(latest | {"alerts": records([found.alerts]), "table": records([found.table])})
    elif out.format != "csv":
        _print_monitor(out.page(), found, len(current))
    inputs.say_files_read()
    if len(current):
        raise GateFailed


def _print_monitor(page: Page, found: fastroc.Monitor, current: int) -> None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "period": str(row[found.time]),
            **{name: row[name] for name in ("slice", "model", "figure")},
            "alert": {True: "ALERT", False: "", None: "not judged"}[row["alert"]],
            "value": figure(row["value"]),
            interval_title(found.level or 0): interval(row["low"], row["high"]),
            "reference": figure(row["reference"]),
            "Holm p": "-" if row["p_adjusted"] is None else p_value(row["p_adjusted"]),
            "rows": amount(row["rows"]),
        }

    first, last, periods = (
        found.periods[0],
        found.periods[-1],
        counted(len(found.periods), "period"),
    )
    alerted = len(found.alerts[found.time].unique())
    page.paragraph(f"{periods}, from {first} to {last}: {alerted:,} with an alert.")
    if found.undated:
        page.below(f"Left out for having no time: {counted(found.undated, 'row')}.")
    if earlier := found.alerts[: len(found.alerts) - current][-EARLIER_ALERTS:].to_pylist():
        page.rows(earlier, cells, 5, "The latest alerts of earlier periods:")
    latest = sorted(records([found.latest]), key=lambda row: not row["alert"])
    if latest:
        page.rows(latest[:MOST_ROWS], cells, 5, "The window that ends with the last period:")
    if len(latest) > MOST_ROWS:
        page.below(f"{len(latest) - MOST_ROWS:,} more rows are not shown: {page.get_the_rest}.")
    if current:
        page.paragraph(f"The last period has {counted(current, 'alert')}.")
    elif any(row["alert"] is not None for row in latest):
        page.paragraph("The last period has no alert.")
    else:
        page.paragraph("Nothing could be judged in the last period, so it has no alert.")
