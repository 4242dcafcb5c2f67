"""A gate's verdict in words, from rows as in `Verdict.table`."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fastroc.core import display
from fastroc.core.lazy import pa
from fastroc.core.pages import (
    BATCH_ROWS,
    DECIMALS,
    MOST_ROWS,
    Extent,
    MarkdownPage,
    Page,
    Row,
    counted,
    interval,
    interval_title,
    records,
    sizes,
    tests_in,
)
from fastroc.figures.averages import ALL_CLASSES, AVERAGES
from fastroc.results.evaluation.tables import ALL
from fastroc.results.gate.unscored import UNSCORED

MOST_UNJUDGED = 20  # slices that are named
HEADINGS = {
    "passed": "The gate passed",
    "failed": "The gate failed",
    "inconclusive": "The gate is inconclusive",
}
_WORDS = {"passed": "pass", "failed": "FAIL", "inconclusive": "INCONCLUSIVE"}
_TITLES = {"auc": "AUC", "average_precision": "average precision", UNSCORED: "share with no score"}
_KINDS = ("minimum", "maximum", "baseline", UNSCORED)


class Basis(NamedTuple):
    """What a verdict was judged on."""

    level: float | None
    confidence: float | None
    sliced: bool
    has_targets: bool  # else a column of that name is a key
    maxima: bool  # whether any limit is the most that passes
    exact: bool
    better: Mapping[str, str]  # by figure
    searched: Sequence[str] = ()  # the scope of any search, in sentences

    def completed(self, row: Row) -> Row:
        """With what the words for a check need to know besides."""
        return row | {"better": self.better.get(row["figure"]), "target": self.target_of(row)}

    def target_of(self, row: Row) -> str | None:
        return row["target"] if self.has_targets else None

    def told(self, page: Page) -> str:
        if self.confidence is not None:
            return f"one-sided {self.confidence * 100:g}% {'' if self.maxima else 'lower '}bounds"
        figures = "point figures" if self.exact else "the sure bounds of approximate point figures"
        if self.sliced:
            part = "a slice, class or task" if self.has_targets else "a slice"
            return f"{figures} for all rows; {part} fails only if it is surely past its limit"
        return f"{figures}, with no allowance for sampling error (see {page.option('confidence')})"


def _is_overall(name: str, target: str | None) -> bool:
    return name == ALL and target in (None, ALL_CLASSES, *AVERAGES)


def _place(name: str, target: str | None) -> str:
    """A slice's name with any target's. It is empty for all rows of one binary label."""
    parts = [*[name] * (name != ALL), *[f"target={target}"] * (target is not None)]
    return ", ".join(parts)


def json_checks(pieces: Callable[[], Iterable[pa.Table]], basis: Basis) -> Iterator[Row]:
    """The checks on all rows, and then the slices' with the worst first."""
    overall, _, _ = _survey(pieces(), basis)
    others = (
        row for row in records(pieces()) if not _is_overall(row["slice"], basis.target_of(row))
    )
    for plain in itertools.chain(overall, others):
        row = basis.completed(plain)
        limits = dict.fromkeys(_KINDS[:2]) | {_KINDS[not _from_below(row)]: row["limit"]}
        names = {"score": row["model"], "figure": _title(row), "figure_name": row["figure"]}
        yield plain | names | limits | {"reason": _reason(row)}


def tell(
    page: Page,
    outcome: str,
    pieces: Iterable[pa.Table],
    failures: pa.Table,
    basis: Basis,
    extent: Extent,
) -> None:
    overall, judged, unjudged = _survey(pieces, basis)
    overall = list(map(basis.completed, overall))
    cells, markdown = functools.partial(_cells, basis.level), isinstance(page, MarkdownPage)
    if markdown:
        page.heading(HEADINGS[outcome])
    page.paragraph(extent.told(page))
    if not markdown:
        page.paragraph(*(f"{_WORDS[row['outcome']]}  {_reason(row)}" for row in overall))
    shown = list(map(basis.completed, failures[:MOST_ROWS].to_pylist()))
    outcomes, words = failures["outcome"].to_pylist(), 3 + basis.has_targets
    for own, title in ("failed", "failed, worst first"), ("inconclusive", "cannot be decided"):
        if rows := [row for row in shown if row["outcome"] == own]:
            page.rows(
                rows,
                cells,
                words,
                f"{outcomes.count(own):,} of {counted(judged, 'check')} {title}:",
            )
    if more := len(failures) - len(shown):
        page.below(f"{more:,} more checks that did not pass are not shown: {page.get_the_rest}.")
    if markdown and (passed := [row for row in overall if row["passed"]]):
        page.rows(passed, cells, words, "Passed on all rows:")
    if not shown and judged > len(overall):
        parts = "slices and targets" if basis.has_targets else "slices"
        page.paragraph(f"All {counted(judged - len(overall), 'check')} of {parts} passed.")
    if unjudged:
        named = [
            f"{name} ({why})" for name, why in itertools.islice(unjudged.items(), MOST_UNJUDGED)
        ]
        rest = f"; and more ({page.get_the_rest})" if len(unjudged) > len(named) else ""
        page.paragraph(
            f"Not judged in {counted(len(unjudged), 'slice')}: {'; '.join(named)}{rest}."
        )
    page.paragraph(*basis.searched)
    if any(row["test"] for row in overall + shown):
        page.paragraph(f"Differences from the baseline have the {tests_in(overall + shown)}.")
    if any(row["check"] == UNSCORED for row in shown):
        page.paragraph(f"If scores are missing by design, raise {page.option('max_unscored')}.")
    page.paragraph(f"{HEADINGS[outcome]}, judged on {basis.told(page)}.")


def _survey(pieces: Iterable[pa.Table], basis: Basis) -> tuple[list[Row], int, dict[str, str]]:
    """The checks on all rows; the number of checks judged; and why slices were not."""
    overall, judged, unjudged = [], 0, {}
    for batch in (batch for piece in pieces for batch in piece.to_batches(BATCH_ROWS)):
        columns = [batch[name].to_pylist() for name in ("slice", "passed", "note")]
        targets = batch["target"].to_pylist() if basis.has_targets else [None] * len(batch)
        for place, (name, passed, note, target) in enumerate(zip(*columns, targets, strict=True)):
            judged += passed is not None
            if _is_overall(name, target):
                overall += batch.slice(place, 1).to_pylist() * (passed is not None)
            elif passed is None:
                unjudged[_place(name, target)] = (note or "no interval").removeprefix(
                    "not judged: "
                )
    overall.sort(key=lambda row: _KINDS.index(row["check"]))
    return overall, judged, unjudged


def _from_below(row: Row) -> bool:
    """Whether the limit is the least that passes."""
    if row["check"] == "baseline":
        return bool(row["better"] == "higher")
    return bool(row["check"] == "minimum")


def _title(row: Row) -> str:
    name = re.sub(r"^recall@fpr=(.*)", r"recall (FPR <= \1)", row["figure"])
    name = _TITLES.get(name, name)
    if row["check"] != "baseline":
        return name
    distance = "'s distance from 1" if row["better"] == "nearer 1" else ""
    return f"{name}{distance} minus {row['baseline']}'s"


def _value_and_bound(row: Row, signed: bool = False) -> tuple[str, str]:
    # Enough digits that a narrow miss does not print as equal.
    near = [x for x in (row["value"], row["bound"]) if x is not None and x != row["limit"]]
    enough = (d for d in range(DECIMALS, 17) if all(round(x, d) != row["limit"] for x in near))
    digits = next(enough, DECIMALS)
    bounds = display.outward(row["bound"], row["bound"], digits, signed=signed)
    return display.figure(row["value"], digits, signed=signed), bounds[not _from_below(row)]


def _reason(row: Row) -> str:
    (value, bound), below = _value_and_bound(row), _from_below(row)
    where = f" in {place}" if (place := _place(row["slice"], row["target"])) else ""
    start = f"{row['model']}{where}: {_title(row)} {value}"
    if row["passed"] is None or row["value"] is None or row["check"] == UNSCORED:
        return f"{start}; {row['note']}"
    if row["bound"] is not None:
        start += f"; its {'lower' if below else 'upper'} bound {bound}"
    within, past = ("at least", "below") if below else ("at most", "above")
    is_within = row["value"] >= row["limit"] if below else row["value"] <= row["limit"]
    if row["passed"]:
        return f"{start} is {within if is_within else f'not surely {past}'} {row['limit']}"
    unproven = is_within and row["bound"] is None
    finding = f"not shown to be {within}" if unproven else past
    note = f"; {row['note']}" if row["note"] and row["outcome"] == "inconclusive" else ""
    return f"{start} is {finding} {row['limit']}{note}"


def _cells(level: float | None, row: Row) -> dict[str, str]:
    signed = row["check"] == "baseline"
    value, bound = _value_and_bound(row, signed)
    limit = f"{'at least' if _from_below(row) else 'at most'} {row['limit']}"
    return {
        **{name: row[name] for name in ("slice", "target", "model") if row[name] is not None},
        **{"figure": _title(row), "value": value},
        interval_title(level) if level else "interval": interval(
            row["low"], row["high"], signed=signed
        ),
        "bound": "-" if row["bound"] is None else bound,
        "limit": limit,
        **sizes(row),
    }
