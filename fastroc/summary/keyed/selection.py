"""Which slices of some models' keyed summaries a question is about, and how it groups them."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.merged import Merged
from fastroc.summary.keyed.slice_block import CLASS_ROWS, DROPPED_ROWS, ROWS
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.summary import Summary


class Grouping(NamedTuple):
    directory: Directory  # of the groups
    groups: Sequence[Array]  # for each model, each slice's group; -1 if it is in none


class Selection:
    """The models' slices are listed one after the other, since a model may lack some."""

    def __init__(
        self, summaries: Sequence[KeyedSummary], where: Mapping[object, object] | None = None
    ) -> None:
        self.summaries = summaries
        self._ends = np.cumsum([each.directory.length for each in summaries])[:-1]
        self._slices = Directory.joined([each.directory for each in summaries])
        rows = max(each.metadata.rows for each in summaries)
        self._kept, self.unmatched = self._slices.matching(where or {}, rows)
        self.kept = np.split(self._kept, self._ends)  # for each model

    def as_summary(self, model: int, whole: Merged) -> Summary:
        """One model's kept slices as one, with the count of the rows that are left out."""
        (summary,), keyed = whole.summaries(), self.summaries[model]
        if self.kept[model].all():
            summary.metadata = keyed.metadata
        else:
            left_out = keyed.counts[~self.kept[model]][:, [ROWS, DROPPED_ROWS]]
            filtered = keyed.metadata.filtered + int(left_out.sum())
            summary.metadata = dataclasses.replace(summary.metadata, filtered=filtered)
        return summary

    def have_same_rows(self, *models: int) -> bool:
        """Whether these models have as many positives and negatives in every stored slice."""
        slices, groups = self.grouping(self._slices.take(np.flatnonzero(self._kept)))
        counts = np.zeros((len(models), slices.length + 1, 2), np.int64)
        for own, model in zip(counts, models, strict=True):
            np.add.at(own, groups[model], self.summaries[model].counts[:, CLASS_ROWS])
        return bool((counts == counts[0])[:, :-1].all())

    def keys(self, names: Sequence[str]) -> Directory:
        """These keys of every slice that is kept."""
        return self._slices.take(np.flatnonzero(self._kept)).of_names(names)

    def grouping(self, keys: Directory) -> Grouping:
        """A group for each distinct value of some of those keys."""
        directory, numbers = keys.distinct()
        return Grouping(directory, self.by_model(numbers))

    def by_model(self, numbers: Array) -> list[Array]:
        """From a number for each slice that is kept, the `groups` of a `Grouping`."""
        groups = np.full(len(self._kept), -1)
        groups[self._kept] = numbers
        return np.split(groups, self._ends)
