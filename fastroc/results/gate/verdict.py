"""`Verdict`: what a gate found."""

from __future__ import annotations

import functools
import io
from collections.abc import Callable, Iterator
from typing import Literal

from fastroc.core.docstrings import documented
from fastroc.core.lazy import pa
from fastroc.core.pages import Extent, MarkdownPage, Page
from fastroc.core.result import Printout, Result, table_printout
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.results.gate import telling
from fastroc.results.gate.outcomes import Checked, worst_first

_SHOWN = ("model", "figure", "check", "value", "low", "high", "limit", "rows", "outcome")


@documented
class Verdict(Result):
    """What `Evaluation.gate` found. It is true only if the gate passed.

    Attributes
    ----------
    outcome
        "failed" if any check failed; else "inconclusive" if the rows cannot decide one; else
        "passed".
    passed
        Whether the outcome is "passed".
    failures
        The rows of `table` that failed or are inconclusive.

    Examples
    --------
    >>> result = fastroc.evaluate("label", "new", data=frame, each="country")
    >>> verdict = result.gate(minimum={"auc": 0.5})
    >>> verdict.outcome, verdict.passed, verdict.failures.num_rows
    ('passed', True, 0)
    """

    def __init__(
        self,
        pieces: Callable[[bool, bool], Iterator[Checked]],
        checks: int,
        budget: Budget,
        basis: telling.Basis,
        extent: Extent,
    ) -> None:
        """`pieces` is told whether to give only what did not pass, and whether to sort by key."""
        self._pieces, self._checks, self._budget = pieces, checks, budget
        self._basis, self._extent = basis, extent
        self.failures = worst_first(list(pieces(True, False)))
        self.passed: bool = self.failures.num_rows == 0
        self.outcome: Literal["passed", "failed", "inconclusive"] = (
            "passed" if self.passed else self.failures["outcome"][0].as_py()
        )

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each check: those that failed, the worst first; those that are inconclusive;
        those that passed; and those that were not judged.
        """
        self._budget.require(
            self._checks * costs.VERDICT_ROW,
            f"a table of {self._checks:,} checks",
            ", or look at its failures",
        )
        return worst_first(list(self._pieces(False, True)))

    def iter_tables(self) -> Iterator[pa.Table]:
        """Return every row of `table` once: whole if that fits in memory, else in unsorted pieces.

        Examples
        --------
        >>> verdict = fastroc.evaluate("label", "new", data=frame).gate(minimum={"auc": 0.5})
        >>> [piece.num_rows for piece in verdict.iter_tables()]
        [1]
        """
        if self._checks * costs.VERDICT_ROW <= self._budget.room:
            return iter([self.table])
        return (piece.table for piece in self._pieces(False, False))

    def __bool__(self) -> bool:
        return self.passed

    def to_arrow(self) -> pa.Table:
        """Return `table`.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame)
        >>> result.gate(minimum={"auc": 0.5}).to_arrow().num_rows
        1
        """
        return self.table

    def to_markdown(self) -> str:
        """Return the verdict for a pull request, as `fastroc gate --format markdown` prints it.

        Examples
        --------
        >>> verdict = fastroc.evaluate("label", "new", data=frame).gate(minimum={"auc": 0.5})
        >>> print(verdict.to_markdown().splitlines()[0])
        ### The gate passed
        """
        text = io.StringIO()
        self._tell(MarkdownPage(text.write))
        return text.getvalue()

    def _tell(self, page: Page) -> None:
        telling.tell(
            page, self.outcome, self.iter_tables(), self.failures, self._basis, self._extent
        )

    def _printout(self) -> Printout:
        unjudged, tests = 0, set()
        for table in self.iter_tables():
            unjudged += table["passed"].null_count
            tests.update(table["test"].drop_null().unique().to_pylist())
        caption = telling.HEADINGS[self.outcome]
        footer = f"Differences have the {' or '.join(sorted(tests))} test." if tests else ""
        if self.passed:
            counts = [
                ["checks", "failed", "not judged"],
                [f"{self._checks:,}", "0", f"{unjudged:,}"],
            ]
            return Printout(f"{caption}.", counts, footer, left=0)
        caption += f": {self.failures.num_rows:,} of {self._checks:,} checks did not pass."
        caption += f" {unjudged:,} could not be judged." if unjudged else ""
        columns = ["slice", *["target"] * self._basis.has_targets, *_SHOWN, "note"]
        shown = table_printout(caption, self.failures.select(columns))
        return shown._replace(footer="\n".join(filter(None, [shown.footer, footer])))
