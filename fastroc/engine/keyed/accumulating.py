"""A keyed summary that grows by small batches, which wait until they are worth sorting."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fastroc.core.errors import InputError
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.engine.keyed.tabulating import Form, Tabulator, in_batches
from fastroc.engine.slices.dataset import Intake
from fastroc.execution.budget import Budget
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Request, Source
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.metadata import mixed_weights
from fastroc.summary.sketch import MIXED_TYPES

MOST_WAITING = 1024  # batches, each of which is several Python objects


class KeyedRows:
    def __init__(self, form: Form, options: Options, weighted: bool) -> None:
        budget = Budget.of(options.memory or STREAM_MEMORY)
        self._tabulator, self._weighted = Tabulator(form, options, budget, weighted), weighted
        self._labels, self._dropped = Labels.of(options), 0
        self._layout: Layout | None = None
        self._waiting: list[Rows] = []
        self._waiting_rows = 0

    def in_order(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """A batch's keys in the order of the first batch's."""
        names = tuple(self._tabulator.form.keys)
        return {name: keys[name] for name in Directory.empty(list(keys)).in_order_of(names).names}

    def require_models(self, names: list[str]) -> None:
        if names != (known := list(self._tabulator.form.models)):
            raise InputError(f"every batch must have the models {known}, but this one has {names}")

    def add(self, request: Request) -> None:
        """The rows are copied. If they are bad, or do not fit the earlier ones, none is added."""
        if self._weighted != (request.weights is not None):
            raise mixed_weights()
        source = Source(request, self._tabulator.options)
        source.labels, intake = self._labels, Intake(source)
        batches = list(intake.batches())
        if intake.layout is not None:
            layout = intake.layout.merged(self._layout, source.titles.keys)
            self._require_fitting(layout)
            self._waiting += [layout.joined([rows]) for rows in batches]
            self._layout = layout
            self._waiting_rows += sum(rows.length for rows in batches)
        self._labels, self._dropped = source.labels, self._dropped + intake.dropped
        if self._waiting_rows >= self._tabulator.batch_rows or len(self._waiting) >= MOST_WAITING:
            self._flush()

    def _require_fitting(self, layout: Layout) -> None:
        """What sorting would refuse must be refused now, while the batch can still be left out."""
        form, earlier = self._tabulator.form, self._layout.scales if self._layout else ()
        for model, scale in enumerate(layout.scales):
            for threshold in form.thresholds:
                scale.last_flagged(threshold, False)
            if form.approximate and earlier and earlier[model].family != scale.family:
                raise InputError(MIXED_TYPES)

    def _flush(self) -> None:
        for some in list(in_batches(self._waiting, self._tabulator.batch_rows)):
            assert self._layout
            self._tabulator.add_rows([(self._layout, some)], threads=1)
            del self._waiting[: len(some)]
        self._waiting_rows = 0

    def summaries(self) -> dict[str, KeyedSummary]:
        self._flush()
        return self._tabulator.summaries(self._labels, self._dropped, 0)
