"""A gate's verdict, from rows as in `Verdict.table`."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from fastroc.api.lookups import figure_named
from fastroc.cli.printing import slices
from fastroc.cli.printing.page import MarkdownPage, Page
from fastroc.cli.printing.slices import ALL, GET_THE_REST, MOST_ROWS, Row
from fastroc.cli.printing.terminal import DECIMALS, counted, interval, interval_title
from fastroc.core import display

if TYPE_CHECKING:
    import pyarrow as pa

MOST_UNJUDGED = 20  # slices that are named
_TITLES = {"auc": "AUC", "average_precision": "average precision"}
_KINDS = ("minimum", "maximum", "baseline")


@functools.cache
def better(figure: str) -> str:
    return figure_named(figure).better


def basis(confidence: float | None, exact: bool, sliced: bool, maxima: bool) -> str:
    if confidence is not None:
        return f"one-sided {confidence * 100:g}% {'' if maxima else 'lower '}bounds"
    figures = "point figures" if exact else "the sure bounds of approximate point figures"
    if sliced:
        return f"{figures} for all rows; a slice fails only if it is surely past its limit"
    return f"{figures}, with no allowance for sampling error (see --confidence)"


def json_checks(pieces: Callable[[], Iterable[pa.Table]]) -> Iterator[Row]:
    """The checks on all rows, and then the slices' with the worst first."""
    overall, _, _ = _survey(pieces())
    others = (row for row in slices.records(pieces()) if row["slice"] != ALL)
    for row in itertools.chain(overall, others):
        limits = dict.fromkeys(_KINDS[:2]) | {_KINDS[not _from_below(row)]: row["limit"]}
        names = {"score": row["model"], "figure": _title(row), "figure_name": row["figure"]}
        yield row | names | limits | {"reason": _reason(row)}


def print_verdict(
    page: Page,
    pieces: Iterable[pa.Table],
    failures: pa.Table,
    basis: str,
    level: float,
    size: str | None,
) -> None:
    overall, judged, unjudged = _survey(pieces)
    outcome = f"The gate {'failed' if len(failures) else 'passed'}"
    cells = functools.partial(_cells, level)
    failed = failures.slice(0, MOST_ROWS).to_pylist()
    markdown = isinstance(page, MarkdownPage)
    if markdown:
        page.heading(outcome)
    page.paragraph(*filter(None, [size]))
    if not markdown:
        page.paragraph(*(f"{_word(row)}  {_reason(row)}" for row in overall))
    if failed:
        title = f"{len(failures):,} of {counted(judged, 'check')} failed, worst first:"
        slices.print_rows(page, failed, cells, 3, title)
    if more := len(failures) - len(failed):
        page.below(f"{more:,} more failed checks are not shown: {GET_THE_REST}.")
    if markdown and (passed := [row for row in overall if row["passed"]]):
        slices.print_rows(page, passed, cells, 3, "Passed on all rows:")
    if not failed and judged > len(overall):
        page.paragraph(f"All {counted(judged - len(overall), 'check')} of slices passed.")
    if unjudged:
        named = [
            f"{name} ({why})" for name, why in itertools.islice(unjudged.items(), MOST_UNJUDGED)
        ]
        rest = f"; and more ({GET_THE_REST})" if len(unjudged) > len(named) else ""
        page.paragraph(
            f"Not judged in {counted(len(unjudged), 'slice')}: {'; '.join(named)}{rest}."
        )
    page.paragraph(f"{outcome}, judged on {basis}.")


def _survey(pieces: Iterable[pa.Table]) -> tuple[list[Row], int, dict[str, str]]:
    """The checks on all rows; the number of checks judged; and why slices were not."""
    overall, judged, unjudged = [], 0, {}
    for batch in (batch for piece in pieces for batch in piece.to_batches(slices.BATCH_ROWS)):
        columns = (batch[name].to_pylist() for name in ("slice", "passed", "note"))
        for place, (name, passed, note) in enumerate(zip(*columns, strict=True)):
            judged += passed is not None
            if name == ALL:
                overall += batch.slice(place, 1).to_pylist() * (passed is not None)
            elif passed is None:
                unjudged[name] = (note or "no interval").removeprefix("not judged: ")
    overall.sort(key=lambda row: _KINDS.index(row["check"]))
    return overall, judged, unjudged


def _from_below(row: Row) -> bool:
    """Whether the limit is the least that passes."""
    if row["check"] == "baseline":
        return better(row["figure"]) == "higher"
    return bool(row["check"] == "minimum")


def _title(row: Row) -> str:
    name = re.sub(r"^recall@fpr=(.*)", r"recall (FPR <= \1)", row["figure"])
    name = _TITLES.get(name, name)
    if row["check"] != "baseline":
        return name
    distance = "'s distance from 1" if better(row["figure"]) == "nearer 1" else ""
    return f"{name}{distance} minus {row['baseline']}'s"


def _word(row: Row) -> str:
    return "pass" if row["passed"] else "FAIL"


def _value_and_bound(row: Row, signed: bool = False) -> tuple[str, str]:
    # Enough digits that a narrow miss does not print as equal.
    near = [x for x in (row["value"], row["bound"]) if x is not None and x != row["limit"]]
    enough = (d for d in range(DECIMALS, 17) if all(round(x, d) != row["limit"] for x in near))
    digits = next(enough, DECIMALS)
    bounds = display.outward(row["bound"], row["bound"], digits, signed=signed)
    return display.figure(row["value"], digits, signed=signed), bounds[not _from_below(row)]


def _reason(row: Row) -> str:
    (value, bound), below = _value_and_bound(row), _from_below(row)
    where = "" if row["slice"] == ALL else f" in {row['slice']}"
    start = f"{row['model']}{where}: {_title(row)} {value}"
    if row["passed"] is None or row["value"] is None:
        return f"{start}; {row['note']}"
    if row["bound"] is not None:
        start += f"; its {'lower' if below else 'upper'} bound {bound}"
    within, past = ("at least", "below") if below else ("at most", "above")
    is_within = row["value"] >= row["limit"] if below else row["value"] <= row["limit"]
    if row["passed"]:
        return f"{start} is {within if is_within else f'not surely {past}'} {row['limit']}"
    unproven = is_within and row["bound"] is None
    return f"{start} is {f'not shown to be {within}' if unproven else past} {row['limit']}"


def _cells(level: float, row: Row) -> dict[str, str]:
    signed = row["check"] == "baseline"
    value, bound = _value_and_bound(row, signed)
    limit = f"{'at least' if _from_below(row) else 'at most'} {row['limit']}"
    return {
        **{"slice": row["slice"], "model": row["model"], "figure": _title(row), "value": value},
        interval_title(level): interval(row["low"], row["high"], signed=signed),
        "bound": "-" if row["bound"] is None else bound,
        "limit": limit,
        **slices.sizes(row),
    }
