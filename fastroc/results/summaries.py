"""`Summaries`: a summary for each model and slice, which saves, merges and answers as rows do."""

from __future__ import annotations

import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from fastroc.core.choices import WeightKind
from fastroc.core.docstrings import documented_with
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import Where, require_choice
from fastroc.core.result import Printout, Result
from fastroc.results.evaluation.asking import DEFAULT_FIGURES, Asked, Figures
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.of_summaries import evaluate_keyed, selected
from fastroc.results.monitor.monitor import Monitor
from fastroc.results.monitor.watching import watch
from fastroc.results.roc import Roc
from fastroc.summary.keyed import storage
from fastroc.summary.keyed.grouped import whole_of
from fastroc.summary.keyed.summary import KeyedSummary

Keys = str | Sequence[str | Sequence[str]]
_SIZES = ("rows", "positives", "negatives")
_PARAMETERS = {
    "figures": 'Names such as "auc", "brier" or "recall@fpr=0.01", as for `fastroc.evaluate`.',
    "by": 'One slicing: a key, or a list of keys that are crossed. "day:month" is a coarser key.',
    "each": "One slicing for each entry. An entry that is a list is crossed.",
    "where": "For some keys, the value or the list of values whose slices are used.",
    "weight_kind": 'What the weights mean, "counts" or "sampling", if the summaries do not say.',
}


@documented_with(_PARAMETERS)
class Summaries(Result):
    """How much of each class sits at each score, for each model and slice. Immutable.

    Make one with `summaries`, `load_summaries`, `merge` or `Accumulator`. Any coarser slicing is a
    merge of its slices. It converts to a table of each slice's rows, positives and negatives.

    Attributes
    ----------
    models, keys
        The names of the scores, and of the keys.
    slices, rows
        Their numbers: for the model with the most, if the models differ.
    exact
        False if a sketch has joined different scores.
    weighted, weight_kind
        Whether the rows have weights, and what those mean if that is known.

    Examples
    --------
    >>> kept = fastroc.summaries("label", ["new", "old"], data=frame, by="country")
    >>> kept.models, kept.keys, kept.slices
    (('new', 'old'), ('country',), 3)
    """

    def __init__(self, models: Mapping[str, KeyedSummary]) -> None:
        self._models, each = dict(models), list(models.values())
        self.models, self.keys = tuple(models), each[0].directory.names
        self.slices = max(own.directory.length for own in each)
        self.rows = max(own.metadata.rows for own in each)
        self.exact = all(own.exact for own in each)
        self.weighted = any(own.metadata.weighted for own in each)
        kinds = {own.metadata.weight_kind for own in each if own.metadata.weighted}
        self.weight_kind = kinds.pop() if len(kinds) == 1 else None

    def evaluate(
        self,
        figures: Figures = DEFAULT_FIGURES,
        *,
        by: Keys | None = None,
        each: Keys | None = None,
        where: Where | None = None,
        baseline: str | None = None,
        cluster: None = None,
        level: float | None = 0.95,
        method: Literal["influence", "delong"] = "influence",
        differences: bool = True,
        thresholds: Mapping[str, Any] | float | None = None,
        cost_fp: float = 1,
        cost_fn: float = 1,
        weight_kind: WeightKind | None = None,
    ) -> Evaluation:
        """Return what `fastroc.evaluate` would on the rows, but with no paired tests.

        Parameters
        ----------
        baseline
            The model that the others are compared with. Without it, every pair is compared.
        cluster
            It is refused, since clusters need the rows.
        level
            The confidence level of the intervals. None leaves them out.
        method, differences, thresholds
            As for `fastroc.evaluate`.

        Raises
        ------
        InputError
            For an unknown figure or key, a `where` that keeps nothing, or weights of an unknown
            kind.

        Examples
        --------
        >>> kept = fastroc.summaries("label", "new", data=frame, by=["country", "user"])
        >>> kept.evaluate("auc", each="country", where={"country": ["DE", "FR"]}).slices
        3
        """
        if cluster is not None:
            raise InputError(Option("cluster"), " needs the rows, and a summary holds none")
        asked = Asked(
            figures, baseline, level, method, differences, thresholds, None, cost_fp, cost_fn
        )
        return evaluate_keyed(self._models, asked, by, each, where, weight_kind)

    def roc(self, model: str | None = None, *, where: Where | None = None) -> Roc:
        """Return one model's `Roc`, of all slices or of some.

        Parameters
        ----------
        model
            Its name, which one model alone does not need.

        Raises
        ------
        InputError
            For an unknown model or key, or a `where` that keeps nothing.

        Examples
        --------
        >>> kept = fastroc.summaries("label", ["new", "old"], data=frame, by="country")
        >>> kept.roc("new", where={"country": "DE"}).rows
        343
        """
        name = self.models[0] if model is None and len(self.models) == 1 else model
        require_choice("model", name, self.models)
        selection = selected({str(name): self._models[str(name)]}, where)
        return Roc(selection.as_summary(0, whole_of(selection.summaries[0], selection.kept[0])))

    def monitor(
        self,
        time: str,
        window: str | int | datetime.timedelta = 1,
        *,
        by: Keys | None = None,
        each: Keys | None = None,
        figures: Figures = ("auc",),
        margin: float | Mapping[str, float] = 0,
        reference: tuple[Any, Any] | None = None,
        where: Where | None = None,
        level: float = 0.95,
        weight_kind: WeightKind | None = None,
    ) -> Monitor:
        """Return each figure over a trailing window, for each period and slice, with alerts.

        A slice raises an alert if it is surely worse than its own reference by more than the
        margin. That allows for how much its periods usually differ, and for the number of slices.

        Parameters
        ----------
        time
            The key whose values are the periods: dates, times, numbers or ordered categories.
        window
            A length such as "7d", "4w" or "12h", or a number of periods.
        margin
            How much worse still raises no alert: one number, or `{figure: number}`.
        reference
            The first and the last period that count as normal. By default, all those before the
            window.
        level
            The confidence level of the intervals.

        Raises
        ------
        InputError
            For an unknown figure or key, a key that gives no order in time, or a reference of
            fewer than three periods.

        Examples
        --------
        >>> rows = frame.assign(day=np.arange(1000) // 50)
        >>> kept = fastroc.summaries("label", "new", data=rows, by=["day", "country"])
        >>> watch = kept.monitor("day", "7d", each="country", margin=0.02)
        >>> watch.table.num_rows, watch.alerts.num_rows
        (80, 0)
        """
        selection = selected(self._models, where, weight_kind)
        asked = Asked(figures, level=level, differences=False)
        return watch(selection, asked, time, window, by, each, margin, reference)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all models and slices as one Parquet file. It appears whole or not at all.

        Parameters
        ----------
        path
            The file to write, such as "store/2027-01-01.roc".

        Raises
        ------
        InputError
            If the file cannot be written.

        Examples
        --------
        >>> fastroc.summaries("label", "new", data=frame, by="country").save("today.roc")
        >>> fastroc.load_summaries("today.roc").rows
        1000
        """
        storage.save(list(self._models.values()), path)

    def to_arrow(self) -> pa.Table:
        """Return a row for each slice and model: the keys, `rows`, `positives` and `negatives`."""
        if not self.rows:
            return pa.table({name: [] for name in (*self.keys, "model", *_SIZES)})
        found = self.evaluate("base_rate", by=self.keys or None, level=None, differences=False)
        table = found.table[len(self.models) * bool(self.keys) :]
        return table.select([*found.keys, "model", *_SIZES])

    def _printout(self) -> Printout:
        """From the counts alone, since the table takes a pass over all entries."""
        rows = [["model", "slices", "rows", "positive rows"]]
        for name, own in self._models.items():
            counts = own.directory.length, own.metadata.rows, own.metadata.positive_rows
            rows.append([name, *(f"{count:,}" for count in counts)])
        kind = "Summaries" if self.exact else "Approximate summaries"
        return Printout(f"{kind} by {', '.join(self.keys)}" if self.keys else kind, rows)
