"""`fastroc drift`"""

from __future__ import annotations

import contextlib
from typing import Annotated, Literal

import fastroc
from fastroc.cli.flags import CHECKS, COLUMNS, FIGURES, SLICES, argument, flag
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.slices import ALL
from fastroc.cli.printing.terminal import flush, note
from fastroc.cli.reading import Reading
from fastroc.cli.status import GateFailed, every_value_matched
from fastroc.core.display import amount
from fastroc.core.errors import InputError
from fastroc.core.pages import MOST_ROWS, Page, Row, counted, figure, records
from fastroc.inputs.files import list_files

EXAMPLE = "fastroc drift january.parquet today.parquet --score probability --by country"
BY_CHANCE = 0.05


def run(
    reference: Annotated[str, argument("REFERENCE", "A file, folder, glob or saved summary.")],
    current: Annotated[str, argument("CURRENT", "The same, of newer rows.")],
    reading: Reading,
    out: Output,
    score: Annotated[str | None, flag(COLUMNS, "COLUMN", "The scores, in both.")] = None,
    weight: Annotated[
        str | None, flag(COLUMNS, "COLUMN", "The rows' weights.", "--weight", "--sample-weight")
    ] = None,
    weight_kind: Annotated[
        Literal["counts", "sampling"] | None,
        flag(COLUMNS, "counts|sampling", "What the weights mean, for the size of chance."),
    ] = None,
    by: Annotated[
        list[str] | None, flag(SLICES, "KEY", "Slice by this key. Repeat to cross keys.")
    ] = None,
    bins: Annotated[int, flag(FIGURES, "N", "How many bins the PSI has.")] = 10,
    max_psi: Annotated[
        float | None,
        flag(CHECKS, "NUMBER", "Exit with status 1 if a PSI is above this, or a slice is gone."),
    ] = None,
) -> None:
    """Measure how far scores have moved, with no need of labels."""
    if max_psi is not None and not max_psi >= 0:
        raise InputError(f"--max-psi {max_psi} must be 0 or more")
    earlier, later = list_files(reference), list_files(current)
    check_outputs(earlier + later, out.table)
    with contextlib.nullcontext() if max_psi is None else every_value_matched():
        found = fastroc.drift(
            reference,
            current,
            bins,
            score=score,
            by=by or None,
            sample_weight=weight,
            weight_kind=weight_kind,
            **reading.keywords,
        )
    moved, vanished = [], []
    if max_psi is not None:
        moved = [row["slice"] for row in records([found.slices]) if _is_past(row, max_psi)]
        rows = records([found.slices])
        vanished = [row["slice"] for row in rows if _has_vanished(row, found, bool(weight))]
    failed = moved + vanished
    out.write(lambda: [found.slices])
    if out.format == "json":
        verdict = {} if max_psi is None else {"passed": not failed, "failed": iter(failed)}
        print_json(found.to_dict() | verdict)
    elif out.format != "csv":
        page = out.page()
        _print_drift(page, found)
        if max_psi is not None:
            page.paragraph(_verdict(moved, vanished, max_psi))
    flush()
    note(f"Read {counted(len(earlier), 'file')} as the reference, and {len(later):,} as current.")
    if failed:
        raise GateFailed


def _is_past(row: Row, limit: float) -> bool:
    """A small slice has a large PSI by chance alone, so a slice must be above that too."""
    chance = 0 if row["slice"] == ALL else row["psi_by_chance"] or 0
    return row["psi"] is not None and bool(row["psi"] > max(limit, chance))


def _has_vanished(row: Row, found: fastroc.Drift, weighted: bool) -> bool:
    """By chance alone, all rows of a tiny slice may fall in the reference."""
    in_reference = found.reference_rows / (found.reference_rows + found.current_rows)
    by_chance = not weighted and in_reference ** row["reference_rows"] > BY_CHANCE
    return bool(row["reference_rows"] and not row["current_rows"] and not by_chance)


def _verdict(moved: list[str], vanished: list[str], limit: float) -> str:
    faults = {f"the PSI is above {limit} in": moved, "there are no current rows in": vanished}
    told = [f"{fault} {_listed(names)}" for fault, names in faults.items() if names]
    if not told:
        return f"The check passed: the PSI is at most {limit}, or in a slice no more than chance."
    return f"The check failed: {', and '.join(told)}."


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_ROWS
    rest = f"; and {more:,} more (--format json lists all)" if more > 0 else ""
    return "; ".join(names[:MOST_ROWS]) + rest


def _print_drift(page: Page, found: fastroc.Drift) -> None:
    moved = found.slices[1:].sort_by([("psi", "descending")])
    shown = list(records([found.slices[:1], moved[:MOST_ROWS]]))
    page.rows(shown, _cells, 1, "Drift of the current scores from the reference")
    if (more := len(moved) - MOST_ROWS) > 0:
        page.below(f"{more:,} more slices, which moved less, are not shown: {page.get_the_rest}.")
    lines = {
        "With no drift, a figure is above its 'by chance' once in 20 times.": (
            found.psi_by_chance is not None
        ),
        f"{counted(found.dropped, 'row')} dropped as missing.": found.dropped,
        "A summary is approximate, so KS may be a little low.": not found.exact,
    }
    page.paragraph(*(line for line, applies in lines.items() if applies))


def _cells(row: Row) -> dict[str, str]:
    return {
        "slice": row["slice"],
        "PSI": figure(row["psi"]),
        "PSI by chance": figure(row["psi_by_chance"]),
        "KS": figure(row["ks"]),
        "KS by chance": figure(row["ks_by_chance"]),
        "reference rows": amount(row["reference_rows"]),
        "current rows": amount(row["current_rows"]),
    }
