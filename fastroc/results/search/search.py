"""`Search`: the slices that a search found, and how hard it looked."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence

import numpy as np

from fastroc.core import display, pages
from fastroc.core.docstrings import documented
from fastroc.core.lazy import pa
from fastroc.core.options import require_count
from fastroc.core.pages import Extent, MarkdownPage, Page, Row, counted
from fastroc.core.result import Printout, Result, table_printout
from fastroc.inference import student
from fastroc.results.evaluation.columns import numbers, table_of, texts_at
from fastroc.results.gate.checks import Check
from fastroc.results.gate.evidence import Evidence
from fastroc.results.gate.outcomes import FAILED, SURELY, Checked
from fastroc.results.search.rounds import Finding, Searcher, range_of

POWER_Z = 0.84  # standard errors past the critical value, at which four searches in five succeed
MOST_NAMED = 10  # columns that were not searched
_NUMBERS = ("value", "baseline_value", "difference", "low", "high", "p_adjusted")
_ALONE = (
    "Each slice is set against all rows. A low figure may mean only that its rows are harder to "
    "tell apart, as they are for any model within a narrow range of an input that matters."
)


@documented
class Search(Result):
    """The slices in which a model is surely worse. Make one with `find_slices`.

    Attributes
    ----------
    table
        A row for each finding, the worst first: `slice`, `value`, `baseline_value`, their
        `difference` with its interval `low` to `high`, `p_adjusted`, `rows`, `positives`,
        `negatives`, `model` and `figure`. Only `p_adjusted` allows for the search.
    candidates
        How many slices were looked at.
    columns, left_out
        The columns that were searched; and those that are ids, or have no slice of enough rows.
    rows, dropped, filtered
        The rows used, those left out as missing, and those that `where` left out.

    Examples
    --------
    >>> found = fastroc.find_slices("label", ["old", "new"], data=frame, baseline="old")
    >>> found.table.num_rows, found.columns
    (0, ('country', 'user'))
    """

    def __init__(
        self, searcher: Searcher, checks: Sequence[Check], extent: Extent, margin: float = 0
    ) -> None:
        """`margin` is that of the checks which set a slice against all rows."""
        with np.errstate(all="ignore"):
            self._found = searcher.findings(checks)
            self._first = searcher.on_all_rows(checks[0])
            self._names = [searcher.name(finding.candidate) for finding in self._found]
            self._plan, self._extent, self._margin = searcher.plan, extent, margin
            self.table = self._table(searcher)
        assert searcher.family
        self.candidates = searcher.family.candidates
        self._tests = self.candidates * len(checks)
        self.columns = tuple(dict.fromkeys(view.name for view in searcher.views))
        self.left_out = tuple(n for n in searcher.given.columns.names if n not in self.columns)
        self.rows, self.dropped, self.filtered = extent[:3]
        self._depth, self._min_rows = searcher.given.depth, searcher.min_rows
        self._is_complete = searcher.is_complete

    @classmethod
    def _against_all_rows(
        cls, searcher: Searcher, figure: str, margin: float, extent: Extent
    ) -> Search:
        """For one model, whose slices are to be no worse than all its rows are."""
        number, place = searcher.plan.names.index(figure), searcher.plan.place_of(figure)
        value, better = searcher.overall.values[:, place].item(), searcher.plan.better[place]
        if better == "nearer 1":
            reach = abs(value - 1) + margin
            limits = {"minimum": 1 - reach, "maximum": 1 + reach}
        else:
            limits = (
                {"minimum": value - margin} if better == "higher" else {"maximum": value + margin}
            )
        checks = [
            Check(kind=kind, model=0, figure=number, limit=limit, from_below=kind == "minimum")
            for kind, limit in limits.items()
        ]
        return cls(searcher, checks, extent, margin)

    def _table(self, searcher: Searcher) -> pa.Table:
        def figures(finding: Finding) -> list[float]:
            evidence, check = finding.evidence, finding.evidence.check
            own = evidence.found.values[0, evidence.place]
            low, high = (end.item() for end in evidence.bounds(self._plan.level))
            if evidence.is_paired:
                ends = evidence.value.item(), low, high
                return [own[check.model], own[check.baseline], *ends, finding.p_adjusted]
            whole = searcher.overall.values[0, evidence.place, check.model]
            ends = own[check.model] - whole, low - whole, high - whole
            return [own[check.model], whole, *ends, finding.p_adjusted]

        values = np.array(list(map(figures, self._found))).reshape(-1, len(_NUMBERS)).T
        found = [searcher.overall, *(each.evidence.found for each in self._found)]
        masses = np.concatenate([each.masses for each in found])[1:].T
        sizes = np.concatenate([each.rows for each in found])[1:], *masses
        checks = [each.evidence.check for each in self._found]
        return table_of(
            {
                "slice": texts_at(self._names, np.arange(len(checks))),
                **dict(zip(_NUMBERS, map(numbers, values), strict=True)),
                **dict(zip(("rows", "positives", "negatives"), map(numbers, sizes), strict=True)),
                "model": texts_at(self._plan.models, np.array([c.model for c in checks], int)),
                "figure": texts_at(self._plan.names, np.array([c.figure for c in checks], int)),
            }
        )

    def detectable_loss(self, rows: int) -> float:
        """Return about the least loss that four searches in five would find in so many rows.

        It is for a slice with the usual share of positives, and includes the margin.

        Parameters
        ----------
        rows
            The size of the slice.

        Raises
        ------
        InputError
            If `rows` is not a whole number, 1 or more.

        Examples
        --------
        >>> found = fastroc.find_slices("label", ["old", "new"], data=frame, baseline="old")
        >>> found.detectable_loss(200) > found.detectable_loss(500)
        True
        """
        require_count("rows", rows, 1)
        with np.errstate(all="ignore"):
            evidence, share = self._first, rows / self.rows
            unsure, span = evidence.unsure, range_of(evidence)
        assert unsure is not None
        size, units = (np.min(each) * share for each in (unsure.support.rows, unsure.support.units))
        level = 1 - max(2 * SURELY / self._tests, 1e-15)
        z = student.quantile(level, np.array([max(1, units - 1)])).item() + POWER_Z
        # A loss brings variance of its own, since it comes from some rows and not from others.
        growth, variance = z**2 * span / (4 * size), unsure.variance.squares.item() / share
        loss = growth + math.sqrt(growth**2 + z**2 * (variance + (span / size) ** 2 / 8))
        return float(loss + (abs(evidence.check.limit) if evidence.is_paired else self._margin))

    def to_arrow(self) -> pa.Table:
        """Return `table`.

        Examples
        --------
        >>> fastroc.find_slices("label", "new", data=frame, columns="country").to_arrow().num_rows
        0
        """
        return self.table

    def to_markdown(self) -> str:
        """Return the findings for a pull request, as `fastroc search --format markdown` does.

        Examples
        --------
        >>> found = fastroc.find_slices("label", ["old", "new"], data=frame, baseline="old")
        >>> print(found.to_markdown().splitlines()[0])
        ### No slice is surely worse
        """
        text = io.StringIO()
        self._tell(MarkdownPage(text.write))
        return text.getvalue()

    @property
    def _heading(self) -> str:
        count = len(self._found)
        return (
            f"{counted(count, 'slice')} {'is' if count == 1 else 'are'} surely worse"
            if count
            else "No slice is surely worse"
        )

    def _scope(self) -> list[str]:
        """What was searched, and what it could have found."""
        lines = [
            f"Searched {counted(self.candidates, 'slice')} of at least {self._min_rows:,} rows, "
            f"with up to {counted(self._depth, 'condition')} on "
            f"{counted(len(self.columns), 'column')}."
        ]
        if self.left_out:
            named = ", ".join(self.left_out[:MOST_NAMED]) + ", ..." * (
                len(self.left_out) > MOST_NAMED
            )
            lines.append(f"Left out, as ids, as no keys, or with no slice of that size: {named}.")
        unsure, figure = self._first.unsure, self._plan.names[self._first.check.figure]
        most = range_of(self._first) if unsure is not None and unsure.bounded else math.inf
        sizes = (self._min_rows * 10**power for power in range(12))
        losses = [(rows, self.detectable_loss(rows)) for rows in sizes if rows <= self.rows]
        seen = [f"{loss:.2g} in {rows:,} rows" for rows, loss in losses if loss < most][:3]
        lines.append(
            f"It would likely find a loss in {figure} of about {', or '.join(seen)}."
            if seen
            else f"There are too few rows or clusters for it to find any loss in {figure}."
        )
        if not self._is_complete:
            lines.append("It stopped while it was still finding slices, so there may be more.")
        return lines

    def _remarks(self) -> list[str]:
        is_alone = bool(self._found) and not self._first.is_paired
        return [*self._scope(), *[_ALONE] * is_alone]

    def _tell(self, page: Page) -> None:
        plan, is_paired = self._plan, self._first.is_paired
        other = f"{plan.models[self._first.check.baseline]}'s" if is_paired else "all rows'"

        words, first = ["slice", *["model"] * (len(plan.models) > 2)], self._first.check
        title = f"The {plan.names[first.figure]}" + f" of {plan.models[first.model]}" * (
            len(words) == 1
        )

        def cells(row: Row) -> dict[str, str]:
            return {
                **{name: row[name] for name in words},
                "value": pages.figure(row["value"]),
                other: pages.figure(row["baseline_value"]),
                "difference": pages.figure(row["difference"], signed=True),
                pages.interval_title(plan.level or 0): pages.interval(
                    row["low"], row["high"], signed=True
                ),
                "adjusted p": display.p_value(row["p_adjusted"]),
                **pages.sizes(row),
            }

        page.heading(self._heading)
        page.paragraph(self._extent.told(page))
        if self._found:
            page.rows(self.table.to_pylist(), cells, len(words), f"{title}:")
        page.paragraph(*self._remarks())

    def _printout(self) -> Printout:
        shown = ["slice", *["model"] * (len(self._plan.models) > 2), *_NUMBERS, "rows"]
        caption = f"{self._heading} in {self._plan.names[self._first.check.figure]}"
        printout = table_printout(caption, self.table.select(shown))
        return printout._replace(
            footer="\n".join(filter(None, [printout.footer, *self._remarks()]))
        )

    def _failed_checks(self) -> list[Checked]:
        """The findings, as rows of a verdict. A gate judges all rows by its own rules."""
        pairs = zip(self._names, self._found, strict=True)
        with np.errstate(all="ignore"):
            return [
                _failed(name, each.evidence, each.p_adjusted)
                for name, each in pairs
                if each.candidate
            ]


def _failed(name: str, evidence: Evidence, p_adjusted: float) -> Checked:
    plan, check, first = evidence.plan, evidence.check, np.zeros(1, np.int64)
    low, high = evidence.bounds(plan.level)
    figures = {"value": evidence.value, "low": low, "high": high}
    figures |= {"limit": np.array([check.limit]), "p_adjusted": np.array([p_adjusted])}
    baseline = plan.models[check.baseline] if evidence.is_paired else None
    texts = {"model": plan.models[check.model], "baseline": baseline, "check": check.kind}
    texts |= {"figure": plan.names[check.figure], "note": "found by the search"}
    columns = {column: texts_at([text], first) for column, text in texts.items()}
    columns |= {column: numbers(values) for column, values in figures.items()}
    found = evidence.found._replace(keys=[])
    row = Checked.of(
        plan, (), found, first, first + check.model, columns, first + FAILED, evidence.excess[0]
    )
    return row._replace(table=row.table.set_column(0, "slice", texts_at([name], first)))
