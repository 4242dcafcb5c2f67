"""`Evaluation`: every figure, for every model and slice, with intervals and paired tests."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import require_count, require_share
from fastroc.core.result import Result
from fastroc.core.tables import readable
from fastroc.engine.slices.job import Findings
from fastroc.engine.slices.scoring import Sliced
from fastroc.execution.budget import Budget
from fastroc.figures.area import Auc
from fastroc.inference.differences import Holm
from fastroc.results.evaluation import gate as gating
from fastroc.results.evaluation.gate import Verdict
from fastroc.results.evaluation.tables import ALL, Plan
from fastroc.results.groups import GroupAucs
from fastroc.results.roc import Roc
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary

T = TypeVar("T")

ROW_BYTES = 320  # of a table, with the findings and the arrays that it is made from


@documented
class Evaluation(Result):
    """Models, slices and figures, each with its uncertainty. Make one with `evaluate`.

    Attributes
    ----------
    models, figures, keys
        The names of the scores, of the figures, and of the tables' key columns.
    baseline, level
        As they were given.
    slices
        The number of slices, with "all".
    rows, dropped, filtered
        The rows used, those left out as missing, and those that `where` left out.

    Examples
    --------
    >>> result = fastroc.evaluate("label", ["new", "old"], data=frame, each="country")
    >>> result.models, result.figures
    (('new', 'old'), ('auc', 'average_precision'))
    """

    def __init__(
        self,
        plan: Plan,
        sliced: Sequence[Sliced],
        baseline: int | None,
        metadata: Metadata,
        budget: Budget,
        summaries: Sequence[Summary],
    ) -> None:
        self._plan, self._sliced, self._baseline = plan, sliced, baseline
        self._metadata, self._budget, self._summaries = metadata, budget, summaries
        self.models, self.figures, self.level = plan.models, plan.names, plan.level
        self.keys = tuple(key.column for key in plan.keys)
        self.baseline = None if baseline is None else plan.models[baseline]
        self.slices: int = sum(each.count for each in sliced)
        self.rows, self.dropped, self.filtered = metadata.rows, metadata.dropped, metadata.filtered

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each slice, model and figure: "all" first, then each slicing by its keys."""
        self._require_room(len(self.models), "iter_tables")
        return self._whole(self._plan.table, "Figures")

    @functools.cached_property
    def differences(self) -> pa.Table:
        """A row for each slice, pair of models and figure: `model` less `baseline`."""
        self._require_room(len(self._plan.pairs), "iter_differences")
        return self._whole(self._differences_maker(), "Differences")

    def iter_tables(self) -> Iterator[pa.Table]:
        """Return every row of `table` once: whole if that fits in memory, else in pieces.

        The first piece holds "all". The others' slices come in no order.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame, figures="auc")
        >>> [piece.num_rows for piece in result.iter_tables()]
        [1]
        """
        return (
            iter([self.table]) if self._fits(len(self.models)) else self._pieces(self._plan.table)
        )

    def iter_differences(self) -> Iterator[pa.Table]:
        """Return every row of `differences` once, as `iter_tables` does.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["new", "old"], data=frame)
        >>> [piece.num_rows for piece in result.iter_differences()]
        [2]
        """
        if self._fits(len(self._plan.pairs)):
            return iter([self.differences])
        return self._pieces(self._differences_maker())

    def gate(
        self,
        minimum: Mapping[str, float] | None = None,
        maximum: Mapping[str, float] | None = None,
        margin: float | Mapping[str, float] = 0,
        confidence: float | None = None,
        min_rows: int = 0,
    ) -> Verdict:
        """Return whether every model is good enough, on all rows and in every slice.

        All rows are judged by their figures as they are. A slice fails only if it is surely past
        a limit: one-sided, at 0.05 after Holm's adjustment over all the slices' checks.

        Parameters
        ----------
        minimum, maximum
            Limits, as `{figure: number}`. The baseline is not held to them.
        margin
            How much worse than the baseline still passes: one number for every figure that can be
            better or worse, or `{figure: number}` to compare those alone.
        confidence
            Such as 0.95: all rows, and each slice, must be shown to be within each limit.
        min_rows
            Smaller slices are listed as not judged. So are those with an undefined figure, but
            with `confidence` they fail.

        Raises
        ------
        InputError
            If there is nothing to check, or a figure is undefined on all rows.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["new", "old"], data=frame, baseline="old")
        >>> result.gate(minimum={"auc": 0.999}).passed
        False
        """
        require_count("min_rows", min_rows, 0)
        if confidence is not None and require_share("confidence", confidence, ends=False) <= 0.5:
            raise InputError(Option("confidence", confidence), " must be above 0.5, as in 0.95")
        return gating.judge(
            self._plan,
            self._sliced,
            self._budget,
            self._baseline,
            minimum,
            maximum,
            margin,
            confidence,
            int(min_rows),
        )

    @functools.cached_property
    def rocs(self) -> dict[str, Roc]:
        """For each model, the `Roc` of all rows. It needs `keep_rocs`."""
        if not self._summaries:
            raise InputError("the curves were not kept: evaluate with ", Option("keep_rocs", "all"))
        return dict(zip(self.models, map(Roc, self._summaries), strict=True))

    @functools.cached_property
    def groups(self) -> dict[str, GroupAucs]:
        """For each model, the AUCs of the first slicing as `aucs_by_group` gives them."""
        if len(self._sliced) < 2 or Auc() not in self._plan.figures:
            raise InputError("groups need a slicing, and 'auc' among the ", Option("figures"))
        sliced, place = self._sliced[1], self._plan.figures.index(Auc())
        keys = (
            ["group"] if len(sliced.keys) == 1 else [self._plan.keys[k].column for k in sliced.keys]
        )
        keys = [f"key_{key}" if key == "auc" else key for key in keys]
        return GroupAucs._for_models(
            self.models, sliced, place, keys, self._metadata, self._budget, self._summaries
        )

    def iter_rocs(self) -> Iterator[tuple[str, str, Roc]]:
        """Return each slice's name, each model's name and their `Roc`, made one slice at a time.

        "all" comes first, and the other slices in no order.

        Raises
        ------
        InputError
            Unless the evaluation was made with `keep_rocs=True`.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame, each="country", keep_rocs=True)
        >>> sum(roc.rows for name, model, roc in result.iter_rocs() if name != "all")
        1000
        """
        if any(each.rows is None for each in self._sliced[1:]):
            raise InputError(
                "the slices' rows were not kept: evaluate with ", Option("keep_rocs", True)
            )
        yield from ((ALL, model, roc) for model, roc in self.rocs.items())
        for each in self._sliced[1:]:
            for example, summaries in each.summaries():
                gaps = np.zeros(1, np.int64) if example.gaps is None else example.gaps
                named = Findings(example.keys, gaps, gaps, gaps, gaps)
                (name,) = self._plan.slice_names(
                    each.keys, self._plan.key_columns(each.keys, named)
                )
                yield from ((name, m, Roc(s)) for m, s in zip(self.models, summaries, strict=True))

    def to_arrow(self) -> pa.Table:
        """Return `table`.

        Examples
        --------
        >>> fastroc.evaluate("label", "new", data=frame).to_arrow().num_rows
        2
        """
        return self.table

    def _caption(self) -> str:
        return f"Evaluation of {self.rows:,} rows"

    def _size(self, columns: int) -> int:
        return self.slices * columns * len(self.figures) * ROW_BYTES

    def _fits(self, columns: int) -> bool:
        return self._size(columns) <= self._budget.room

    def _require_room(self, columns: int, method: str) -> None:
        what = f"a table of {self.slices:,} slices"
        self._budget.require(self._size(columns), what, f", or take it in pieces with {method}")

    def _whole(self, make: Callable[[Sequence[int], Findings], pa.Table], title: str) -> pa.Table:
        tables = [
            make(each.keys, self._plan.in_key_order(each.keys, each.pieces()))
            for each in self._sliced
        ]
        return readable(pa.concat_tables(tables), title, self.keys)

    def _pieces(self, make: Callable[[Sequence[int], Findings], pa.Table]) -> Iterator[pa.Table]:
        for each in self._sliced:
            yield from each.map(functools.partial(make, each.keys))

    def _differences_maker(self) -> Callable[[Sequence[int], Findings], pa.Table]:
        """Holm's adjustment is over each figure's slices, with "all" apart."""
        families = []
        for some in (self._sliced[:1], self._sliced[1:]):
            pieces = [
                piece
                for each in some
                if self._plan.pairs
                for piece in each.map(self._plan.p_values)
            ]
            families.append([Holm(np.concatenate(each)) for each in zip(*pieces, strict=True)])
        return functools.partial(_differences, self._plan, families)


def _differences(
    plan: Plan, families: list[list[Holm]], slicing: Sequence[int], found: Findings
) -> pa.Table:
    return plan.differences(slicing, families[bool(slicing)], found)
