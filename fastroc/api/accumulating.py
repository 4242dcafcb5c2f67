"""`Accumulator`: a summary that grows batch by batch."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Iterable, Mapping, Sized
from typing import Any, TypeVar, Unpack

import numpy as np

from fastroc.api.keyed import checked_thresholds
from fastroc.api.kinds import keyed_request
from fastroc.api.saved import UNNAMED, UNUSED, options_of
from fastroc.core.docstrings import documented_with
from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, SummaryKeywords, require_flag
from fastroc.engine import device_calls
from fastroc.engine.keyed.accumulating import KeyedRows
from fastroc.engine.keyed.tabulating import Form
from fastroc.execution.budget import Budget
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.memory import are_plain, cut_columns
from fastroc.inputs.rows import ColumnTitles, check
from fastroc.inputs.source import Request
from fastroc.inputs.tensors import Checked, checked_on_device, few_as_numpy
from fastroc.results.roc import Roc
from fastroc.results.summaries import Summaries
from fastroc.summary.builders.collector import Collector
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Origins
from fastroc.summary.summary import Summary

AnySummary = TypeVar("AnySummary", Summary, KeyedSummary)

_PLAIN = ColumnTitles(("y_score",), None, "y_true"), ("y_score", "y_true")
_WEIGHTED = (
    ColumnTitles(("y_score",), "sample_weight", "y_true"),
    ("y_score", "sample_weight", "y_true"),
)


@documented_with({"csv": UNUSED})
class Accumulator:
    """Collect rows batch by batch, and give their summary at any time. Safe from threads.

    Parameters
    ----------
    approximate
        Keep a sketch of at most 4 MiB in place of the exact summary. With keys, each slice has
        a smaller one.
    thresholds
        For an approximate summary with keys: the thresholds at which rates stay exact.

    Raises
    ------
    InputError
        If a keyword has a value that it does not allow.

    Examples
    --------
    >>> accumulator = fastroc.Accumulator()
    >>> accumulator.update([0, 1], [0.1, 0.35])
    >>> accumulator.update([0, 1], [0.4, 0.8])
    >>> accumulator.result().auc()
    0.75
    """

    def __init__(
        self,
        *,
        approximate: bool = False,
        thresholds: Iterable[Any] | None = None,
        **keywords: Unpack[SummaryKeywords],
    ) -> None:
        options = self._options = options_of(keywords)
        options.require_one_direction("an accumulator has one score")
        self._approximate, self._relabels = (
            require_flag("approximate", approximate),
            options.relabels,
        )
        self._thresholds, self._lock = checked_thresholds(thresholds), threading.Lock()
        self.reset()

    def reset(self) -> None:
        """Forget all rows, as between two epochs. Results that were taken before do not change.

        Examples
        --------
        >>> accumulator = fastroc.Accumulator()
        >>> accumulator.update([0, 1], [0.1, 0.35])
        >>> accumulator.reset()
        >>> accumulator.result().rows
        0
        """
        options, metadata = self._options, Metadata.blank(self._options, self._approximate)
        with self._lock:
            self._collector = Collector(
                metadata, options, Budget.of(options.memory or STREAM_MEMORY)
            )
            self._labels, self._origins = metadata.labels, Origins()
            self._keyed: KeyedRows | None = None

    def update(
        self, y_true: Any, y_score: Any, sample_weight: Any = None, *, by: Any = None
    ) -> None:
        """Add rows, which are copied.

        Parameters
        ----------
        y_true
            The true classes. A batch may hold only one of them.
        y_score
            The scores. With `by`, also `{name: column}` for one model or several.
        sample_weight
            The rows' weights, in every batch or in none.
        by
            The rows' keys as `{name: column}`, in every batch or in none. One value stands for
            the whole batch. The result is then a `Summaries`.

        Raises
        ------
        InputError
            If the batch is bad, or does not fit the earlier ones. Then nothing was added.

        Examples
        --------
        >>> accumulator = fastroc.Accumulator()
        >>> accumulator.update([0, 1], [0.1, 0.35], sample_weight=[2, 1])
        >>> accumulator.result().negatives
        2.0
        """
        if by is not None or self._keyed or self._thresholds:
            self._update_keyed(y_true, y_score, sample_weight, by)
            return
        if type(y_score) is not np.ndarray:
            rows = (
                None
                if self._approximate
                else checked_on_device(y_true, y_score, sample_weight, self._options)
            )
            if rows:
                self._add_from_device(rows)
                return
            y_true, y_score = few_as_numpy(y_true), few_as_numpy(y_score)
        weighted = sample_weight is not None
        if not (weighted or self._relabels) and are_plain(y_true, y_score):
            with self._lock:
                classes = self._labels.as_floats
                if classes and self._collector.add_plain(y_true, y_score, classes):
                    return
        titles, names = _WEIGHTED if weighted else _PLAIN
        columns = (y_score, sample_weight, y_true) if weighted else (y_score, y_true)
        parts = cut_columns(list(map(_as_rows, columns)), names, len(columns) - 1)
        with self._lock:
            collector, labels = self._collector, self._labels
            state = collector.checkpoint(sum([part.progress for part in parts]), weighted)
            try:
                for part in parts:
                    batch = check(part, titles, self._options)
                    labels = labels.including(batch.labels, "y_true", batch.locate)
                    collector.add(batch)
                self._labels = labels
            except BaseException:
                collector.restore(state)
                raise

    def _add_from_device(self, rows: Checked) -> None:
        summary = device_calls.summary(rows, self._options)
        with self._lock:
            labels = self._labels.including(rows.labels.seen, "y_true")
            self._collector.add_summary(summary)
            self._labels = labels

    def _update_keyed(self, y_true: Any, y_score: Any, weights: Any, by: Any) -> None:
        is_named = isinstance(y_score, Mapping) and bool(y_score)
        given = y_score if is_named else {"y_score": y_score}
        scores = {str(name): _as_rows(column) for name, column in given.items()}
        models, first = list(scores) if is_named else [UNNAMED], next(iter(scores.values()))
        if isinstance(by, Mapping):
            by = {name: _for_each_row(key, first) for name, key in by.items()}
        keys, _ = slicings_of(by, None, None)
        with self._lock:
            if not keys or self._collector.rows:
                raise InputError(
                    "give ",
                    Option("by"),
                    " in every batch, or in none and with no ",
                    Option("thresholds"),
                )
            form = Form(models, list(keys), self._approximate, self._thresholds)
            keyed = self._keyed or KeyedRows(form, self._options, weights is not None)
            keyed.require_models(models)
            request = Request(_as_rows(y_true), scores, _as_rows(weights))
            keyed.add(keyed_request(request, keyed.in_order(keys)))
            self._keyed = keyed

    def result(self) -> Any:
        """Return a `Roc` of all rows so far, or a `Summaries` if they have keys.

        Updating may go on, and does not change it. A later result holds the rows of an earlier
        one, so `merge` refuses the two together.

        Examples
        --------
        >>> accumulator = fastroc.Accumulator()
        >>> accumulator.update([0, 1], [0.1, 0.35])
        >>> accumulator.result().rows
        2
        """
        with self._lock:
            if self._keyed:
                return Summaries({n: self._marked(s) for n, s in self._keyed.summaries().items()})
            return Roc(self._marked(self._collector.summary(self._labels)))

    def _marked(self, summary: AnySummary) -> AnySummary:
        """With the id that all results of this accumulator share."""
        # Not before it has rows: copies of an empty accumulator collect separate shards.
        if summary.metadata.rows:
            self._origins = self._origins.completed()
        summary.metadata = dataclasses.replace(summary.metadata, origins=Origins(self._origins.ids))
        return summary

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            self._collector.flush()
            return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


def _as_rows(column: Any) -> Any:
    """A single value, as a squeezed batch of one row leaves it, is a column of one."""
    if type(column) is list:
        return column
    is_single = isinstance(column, int | float | str) or (
        hasattr(type(column), "ndim") and column.ndim == 0
    )
    return [column] if is_single else column


def _for_each_row(key: Any, scores: Any) -> Any:
    """A batch is often of one day or one source, and then has one value as its key."""
    is_single = isinstance(key, str | bytes) or not np.iterable(key)
    return [key] * len(scores) if is_single and isinstance(scores, Sized) else key
