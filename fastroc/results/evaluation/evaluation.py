"""`Evaluation`: every figure, for every model and slice, with intervals and paired tests."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real

import numpy as np

from fastroc.core.choices import Direction, TableAxis, TablePlot
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import mpl_axes, pa
from fastroc.core.options import require_choice, require_count, require_flag, require_share
from fastroc.core.pages import Extent
from fastroc.core.result import Printout, Result, left_out_rows
from fastroc.engine.slices.findings import Findings
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.figures.area import Auc
from fastroc.inputs.rows import Rows
from fastroc.inputs.selecting.conditions import unmatched_text
from fastroc.results.evaluation import flat, gaps, ranking, sections, typeset
from fastroc.results.evaluation.sections import Section
from fastroc.results.evaluation.tables import ALL, Plan
from fastroc.results.gate.checks import MAX_UNSCORED, checks_of
from fastroc.results.gate.judging import Rules, Searched, verdict_on
from fastroc.results.gate.verdict import Verdict
from fastroc.results.groups import GroupAucs
from fastroc.results.roc import Roc
from fastroc.results.search.rounds import MIN_ROWS, Searchable, Searcher
from fastroc.results.search.search import Search
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary


@documented
class Evaluation(Result):
    """Models, slices and figures, each with its uncertainty. Make one with `evaluate`.

    Attributes
    ----------
    models, figures, keys
        The names of the scores, of the figures, and of the tables' key columns.
    targets
        The names of the classes or tasks. It is empty for one binary label.
    baseline, level, method
        As they were given.
    has_rows
        False if it was made from summaries, and so has no paired tests.
    slices
        The number of slices, with "all".
    rows, dropped, filtered
        The rows used, those left out as missing, and those that `where` left out.
    unscored
        For each model but the baseline, the labelled rows that it has no score for. Labels in a
        joined table count. Rows that the baseline lacks too do not, but a summary cannot tell.

    Examples
    --------
    >>> result = fastroc.evaluate("label", ["new", "old"], data=frame, each="country")
    >>> result.models, result.figures
    (('new', 'old'), ('auc', 'average_precision'))
    """

    def __init__(
        self,
        plan: Plan,
        found: Sequence[Section],
        baseline: str | None,
        metadata: Metadata,
        budget: Budget,
        summaries: Sequence[Summary],
        few_rows: Rows | None = None,
        unmatched: frozenset[str] = frozenset(),
    ) -> None:
        self._few_rows, self._unmatched, self.method = few_rows, unmatched, plan.method
        self._plan, self._sections, self._sliced = plan, found, found[0].sliced
        self._metadata, self._budget, self._summaries = metadata, budget, summaries
        self.models, self.figures, self.level = plan.models, plan.names, plan.level
        self.has_rows, self.targets = plan.has_rows, plan.targets
        self.keys = tuple(key.column for key in plan.keys)
        self.baseline = None if baseline is None else str(baseline)
        self._baseline = None if baseline is None else plan.models.index(str(baseline))
        self.slices: int = found[0].count
        self.rows, self.dropped, self.filtered = metadata.rows, metadata.dropped, metadata.filtered
        self._searchable: Searchable | None = None  # if columns were read for a search
        overall = found[0].overall
        self._lacking = {
            name: 0 if overall.unscored is None else int(overall.unscored[..., model].sum())
            for model, name in enumerate(plan.models)
        }
        self.unscored = {name: n for name, n in self._lacking.items() if name != self.baseline}

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each slice, target, model and figure: "all" first, then each slicing by key."""
        self._require_room(len(self.models), "iter_tables")
        return sections.whole_table(self._sections, Section.values)

    @functools.cached_property
    def differences(self) -> pa.Table:
        """A row for each slice, target, pair of models and figure: `model` less `baseline`."""
        self._require_room(len(self._plan.pairs), "iter_differences")
        return sections.whole_table(self._sections, Section.differences)

    def iter_tables(self) -> Iterator[pa.Table]:
        """Return every row of `table` once: whole if that fits in memory, else in pieces.

        The first piece holds "all". The others' slices come in no order.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame, figures="auc")
        >>> [piece.num_rows for piece in result.iter_tables()]
        [1]
        """
        if self._fits(len(self.models)):
            return iter([self.table])
        return sections.in_pieces(self._sections, Section.values)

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
        return sections.in_pieces(self._sections, Section.differences)

    def gate(
        self,
        minimum: Mapping[str, float] | None = None,
        maximum: Mapping[str, float] | None = None,
        margin: float | Mapping[str, float] = 0,
        confidence: float | None = None,
        min_rows: int = 0,
        max_unscored: float = MAX_UNSCORED,
    ) -> Verdict:
        """Return whether every model is good enough, on all rows and in every slice.

        All rows are judged by their figures as they are. A slice fails only if it is surely past
        a limit: one-sided, at 0.05 after Holm's adjustment over all the slices' checks. The
        verdict is "inconclusive" where the rows cannot tell, as when all rows are worse than the
        baseline's by more than the margin, but within noise. With many classes or tasks, each one
        is judged as a slice is, and their averages as the figures of one label are.

        Parameters
        ----------
        minimum, maximum
            Limits, as `{figure: number}`. The baseline is not held to them.
        margin
            How much worse than the baseline still passes: one number for every figure, or
            `{figure: number}` to compare those alone.
        confidence
            Such as 0.95: all rows, and each slice, must be shown to be within each limit.
        min_rows
            Smaller slices are listed as not judged. So are those whose labels leave a figure
            undefined, but with `confidence` they are inconclusive.
        max_unscored
            A model fails if it has no score for more than this share of the labelled rows, or for
            most of a slice. 1 turns both checks off.

        Raises
        ------
        InputError
            If no check would judge a limit or a figure, the labels or the baseline leave a figure
            undefined on all rows, or `where` lists a value that no row has.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["new", "old"], data=frame, baseline="old")
        >>> result.gate(minimum={"auc": 0.999}).passed
        False
        """
        require_count("min_rows", min_rows, 0)
        if confidence is not None and require_share("confidence", confidence, ends=False) <= 0.5:
            raise InputError(Option("confidence", confidence), " must be above 0.5, as in 0.95")
        max_unscored = require_share("max_unscored", max_unscored)
        if self._unmatched:
            raise InputError(f"{unmatched_text(self._unmatched)}: correct ", Option("where"))
        checks = checks_of(self._plan, self._baseline, minimum, maximum, margin)
        rules = Rules(confidence, int(min_rows), max_unscored)
        searched = None
        if self._searchable:
            search = Search(Searcher(self._searchable, min_rows or MIN_ROWS), checks, self._extent)
            searched = Searched(search._failed_checks(), search._scope())
        return verdict_on(
            self._plan, self._sections, checks, rules, self._budget, self._extent, searched
        )

    def _search(
        self, margin: float = 0, min_rows: int = MIN_ROWS, figure: str | None = None
    ) -> Search:
        """In one figure: by default, the first."""
        assert self._searchable
        require_count("min_rows", min_rows, 1)
        if not (isinstance(margin, Real) and 0 <= margin < np.inf):
            raise InputError(Option("margin", margin), " must be a number, 0 or more")
        name, extent = figure or self.figures[0], self._extent._replace(slices=None)
        if self._plan.better[self._plan.place_of(name)] == "neither":
            raise InputError(
                f"neither end of {name} is better, so no slice is worse: choose another"
            )
        if self._baseline is None and len(self.models) > 1:
            raise InputError(
                "say which model the others are compared with: give ", Option("baseline")
            )
        searcher = Searcher(self._searchable, int(min_rows))
        if self._baseline is None:
            return Search._against_all_rows(searcher, name, margin, extent)
        return Search(
            searcher, checks_of(self._plan, self._baseline, {}, {}, {name: margin}), extent
        )

    @property
    def _extent(self) -> Extent:
        slices = self.slices - 1 if self.keys else None
        lacking = {name: n for name, n in self._lacking.items() if n or name != self.baseline}
        return Extent(
            self.rows, self.dropped, self.filtered, slices, lacking if self._plan.has_rows else {}
        )

    def _comparisons(self) -> pa.Table:
        """The first figure's tests on all rows, as `compare` gives them."""
        section = self._section(self.figures[0], None)
        return section.plan.comparisons(section.overall)

    def _section(self, figure: str, target: object) -> Section:
        require_choice("figure", figure, self.figures)
        return sections.chosen(self._sections, figure, target, self._budget)

    def gaps(self, reference: str | None = None, *, min_rows: int = 0) -> pa.Table:
        """Return how far apart the slices are, for each slicing, model and figure.

        Parameters
        ----------
        reference
            A slice's name, such as "country=DE", to set each other slice of its slicing against.
            "all" sets every slice against all rows. By default the worst is set against the best.
        min_rows
            Smaller slices are left out.

        Returns
        -------
        pyarrow.Table
            Without `reference`: `slicing`, `model`, `figure`, the names of the `worst` and the
            `best` slice, their `gap` with its interval `low` to `high`, which allows for having
            picked the extremes, the `ratio` of the smaller value to the greater, `worst_value`,
            `best_value`, the number of `slices` used, and a `note`.
            With `reference`: `slicing`, `slice`, `reference`, `model`, `figure`, the `gap` (the
            slice less the reference) with `low` and `high`, the `ratio` with `ratio_low` and
            `ratio_high`, `value` and `reference_value`.
            With many classes or tasks, both have a `target` before `model`.

        Raises
        ------
        InputError
            If there are no slices, or none is named `reference`.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame, figures="auc", by="country")
        >>> result.gaps().to_pandas()[["worst", "best", "gap", "low", "high"]].round(4)
                worst        best     gap  low    high
        0  country=DE  country=US  0.0234  0.0  0.1342
        """
        require_count("min_rows", min_rows, 0)
        if len(self._sliced) < 2:
            raise InputError(
                "gaps need slices: evaluate with ", Option("by"), " or ", Option("each")
            )
        if not isinstance(reference, str | None):
            raise InputError(Option("reference"), " must be a slice's name, such as 'country=DE'")
        return pa.concat_tables(
            gaps.gaps_in(section.of_target(target, self._budget), reference, min_rows)
            for section in self._sections
            for target in range(max(1, len(section.plan.targets)))
        )

    def ranking(
        self, figure: str | None = None, *, better: Direction | None = None, target: object = None
    ) -> pa.Table:
        """Return a leaderboard of the models, with the best on all rows first.

        Parameters
        ----------
        figure
            The name of one of the evaluation's figures. By default the AUC, or else the first.
        better
            "higher" or "lower", for a figure that does not know which is, such as a function.
        target
            A class, a task or an average. By default it is "macro", or "all" for a figure of all
            classes.

        Returns
        -------
        pyarrow.Table
            `model`, its `value` on all rows, and its `mean_rank` over the slices, where 1 is best.
            `wins` and `losses` count the models that it surely beats, and is beaten by, on all
            rows: by the paired tests, after Holm's adjustment. `slice_wins` and `slice_losses`
            count the same over all slices. With a baseline, only the pairs with it are tested.

        Raises
        ------
        InputError
            If the figure was not evaluated, or neither end of it is better.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["old", "new"], data=frame, by="country")
        >>> result.ranking().to_pandas().round(4)
          model   value  mean_rank  wins  losses  slice_wins  slice_losses
        0   new  0.8480        1.0     1       0           2             0
        1   old  0.8085        2.0     0       1           0             2
        """
        if figure is None:
            figure = "auc" if "auc" in self.figures else self.figures[0]
        section = self._section(figure, target)
        overall, within = section.contests(figure)
        if better is not None:
            require_choice("better", better, ("higher", "lower"))
            overall, within = overall._replace(better=better), within._replace(better=better)
        elif overall.better == "neither":
            raise InputError(
                f"neither end of {figure!r} is known to be better: say which, as with ",
                Option("better", "higher"),
            )
        return ranking.ranking(section.sliced, overall, within)

    def to_markdown(
        self, across: TableAxis = "figure", *, intervals: bool = True, decimals: int = 4
    ) -> str:
        """Return the whole table as Markdown, with the best model in bold.

        A dagger marks a model that was tested against the best, and not shown to be worse.

        Parameters
        ----------
        across
            What gets a column each: "figure", "slice", "model" or, where there is one, "target".
        intervals
            Whether each value is followed by its interval.
        decimals
            The decimals of each number. One that would look like 0 or 1 gets more.

        Raises
        ------
        InputError
            If `table` does not fit in memory.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["new", "old"], data=frame)
        >>> print(result.to_markdown(intervals=False))
        | model | auc | average_precision |
        | :-- | --: | --: |
        | new | **0.8480** | **0.7093** |
        | old | 0.8085 | 0.6383 |
        <BLANKLINE>
        **Bold**: the best model.
        """
        return self._typeset(typeset.MARKDOWN, across, intervals, decimals)

    def to_latex(
        self, across: TableAxis = "figure", *, intervals: bool = True, decimals: int = 4
    ) -> str:
        """Return the whole table as a LaTeX `tabular`, marked as by `to_markdown`.

        Parameters
        ----------
        across, intervals, decimals
            As for `to_markdown`.

        Raises
        ------
        InputError
            If `table` does not fit in memory.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["new", "old"], data=frame, by="country")
        >>> latex = result.to_latex("slice", intervals=False, decimals=3)
        >>> print(latex.splitlines()[2])
        model & figure & all & country=DE & country=FR & country=US ...
        """
        return self._typeset(typeset.LATEX, across, intervals, decimals)

    def plot(
        self,
        figure: str | None = None,
        kind: TablePlot = "values",
        ax: mpl_axes.Axes | None = None,
        *,
        slicing: str | None = None,
        target: object = None,
    ) -> mpl_axes.Axes:
        """Return matplotlib axes with one figure in each slice, and its interval.

        It is a forest plot, which shows the worst 50 slices if there are more. Where the only key
        is a date, a time or a number, it is a line with a band.

        Parameters
        ----------
        figure
            The name of one of the evaluation's figures. By default, the first.
        kind
            "values", or the "differences" between the models.
        slicing
            Draw only this slicing, named by its keys, as "day" or "country, device".
        target
            The class, task or average to draw. By default, the slices of "macro" or of "all" are
            drawn or, if there are no slices, every target.

        Raises
        ------
        InputError
            If there is no such figure, slicing or difference, or matplotlib is not installed.

        Examples
        --------
        >>> result = fastroc.evaluate("label", ["new", "old"], data=frame, by="country")
        >>> ax = result.plot("auc", "differences")
        """
        from fastroc.results.evaluation import plotting

        figure = self.figures[0] if figure is None else figure
        shown = [self._section(figure, target)]
        if target is None and len(self._sliced) == 1:
            shown = [section for section in self._sections if figure in section.plan.names]
        return plotting.draw(shown, figure, kind, ax, slicing)

    def save_plot(
        self,
        path: str | os.PathLike[str],
        figure: str | None = None,
        kind: TablePlot = "values",
        *,
        slicing: str | None = None,
        target: object = None,
    ) -> None:
        """Write what `plot` draws to a file, with no display.

        Parameters
        ----------
        path
            A name that ends in .png, .svg or .pdf.
        figure, kind, slicing, target
            As for `plot`.

        Raises
        ------
        InputError
            If the file's ending is none of those, and wherever `plot` does.

        Examples
        --------
        >>> fastroc.evaluate("label", "new", data=frame, by="country").save_plot("slices.svg")
        """
        from fastroc.plots import canvas

        canvas.save(path, lambda ax: self.plot(figure, kind, ax, slicing=slicing, target=target))

    @functools.cached_property
    def rocs(self) -> dict[str, Roc]:
        """For each model, the `Roc` of all rows. It needs `keep_rocs`."""
        if not self._summaries:
            raise InputError("the curves were not kept: evaluate with ", Option("keep_rocs", "all"))
        return dict(zip(self.models, map(Roc, self._summaries), strict=True))

    @functools.cached_property
    def groups(self) -> dict[str, GroupAucs]:
        """For each model, the AUCs of the first slicing as `aucs_by_group` gives them."""
        if len(self._sliced) < 2 or Auc() not in self._sections[0].plan.figures:
            raise InputError(
                "groups need one binary label, a slicing, and 'auc' among the ", Option("figures")
            )
        if not self._plan.has_rows and any(f.own_sizes is not None for f in self._sliced[1].hold()):
            raise InputError("groups need models of the same rows: evaluate each model alone")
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
        if any(each.summaries is None for each in self._sliced[1:]):
            raise InputError(
                "the slices' rows were not kept: evaluate with ", Option("keep_rocs", True)
            )
        yield from ((ALL, model, roc) for model, roc in self.rocs.items())
        for each in self._sliced[1:]:
            for example, summaries in each.summaries() if each.summaries else ():
                gaps = np.zeros(1, np.int64) if example.gaps is None else example.gaps
                named = Findings.of_keys(example.keys, gaps)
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

    def to_flat_dict(
        self, *, intervals: bool = False, differences: bool = False
    ) -> dict[str, float]:
        """Return the values as `{name: number}`, for MLflow and other trackers.

        A name is "model/figure", and then any class or task, and any slice. In it, "@" becomes
        "_at_", "=" becomes "_", and any other sign that MLflow refuses becomes its code, such as
        "_x2b_" for "+". A figure that is undefined is NaN.

        Parameters
        ----------
        intervals
            Add the ends of each interval, under names that end in ".low" and ".high".
        differences
            Add the differences, as those of a model such as "new_minus_old".

        Raises
        ------
        InputError
            If two numbers would get the same name.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame, figures="auc", each="country")
        >>> list(result.to_flat_dict())[:2]
        ['new/auc', 'new/auc/country_DE']
        """
        has_differences = require_flag("differences", differences) and self._plan.pairs
        tables = [self.table, self.differences] if has_differences else [self.table]
        return flat.flat_numbers(tables, require_flag("intervals", intervals))

    def _printout(self) -> Printout:
        slices = typeset.slices_to_print(self._plan)
        first = self.table if self.targets else self._sections[0].first_slices(slices)
        caption = f"Evaluation of {self.rows:,} rows"
        caption += f", with {100 * self.level:g}% intervals" if self.level else ""
        caption += ", DeLong's for an AUC" if self.level and self.method == "delong" else ""
        lines = len(self.models) * sum(section.count for section in self._sections)
        shown = typeset.figures_printout(caption, self._plan, first, lines)
        left_out = left_out_rows(self.dropped, self.filtered)
        return shown._replace(footer="\n".join(filter(None, [shown.footer, left_out])))

    def _further_printouts(self) -> list[Printout]:
        if not self._plan.pairs:
            return []
        table = pa.concat_tables(section.overall_differences() for section in self._sections)
        return [typeset.differences_printout(self._plan, table, self.slices)]

    def _typeset(self, style: typeset.Style, across: str, intervals: bool, decimals: int) -> str:
        require_choice("across", across, typeset.axes_of(self._plan))
        require_count("decimals", decimals, 0, 17)
        intervals = require_flag("intervals", intervals)
        self._require_room(len(self.models), "iter_tables")
        table = sections.whole_table(self._sections, Section.marked_values)
        return typeset.typeset(style, self._plan, table, across, intervals, int(decimals))

    def _size(self, columns: int) -> int:
        rows = sum(section.count * len(section.plan.names) for section in self._sections)
        return rows * columns * costs.TABLE_ROW

    def _fits(self, columns: int) -> bool:
        return self._size(columns) <= self._budget.room

    def _require_room(self, columns: int, method: str) -> None:
        what = f"a table of {self.slices:,} slices"
        self._budget.require(self._size(columns), what, f", or take it in pieces with {method}")
