"""Summaries that grow, merge and come back from files."""

from __future__ import annotations

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Keywords, Options
from fastroc.execution.budget import Budget
from fastroc.inputs.files import is_summary, list_files
from fastroc.inputs.labels import Labels, plain_label
from fastroc.inputs.memory import are_plain, cut_columns
from fastroc.inputs.rows import ColumnTitles, check
from fastroc.results.roc import Roc, summaries_of
from fastroc.summary import storage
from fastroc.summary.build import building
from fastroc.summary.build.collector import Collector
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_PLAIN = ColumnTitles(("y_score",), None, "y_true"), ("y_score", "y_true")
_WEIGHTED = (
    ColumnTitles(("y_score",), "sample_weight", "y_true"),
    ("y_score", "sample_weight", "y_true"),
)


class Accumulator:
    """Collects rows batch by batch, within `memory` (1 GiB unless given). Safe from threads."""

    def __init__(self, *, approximate: bool = False, **keywords: Unpack[Keywords]) -> None:
        options = self._options = Options.of(keywords)
        metadata = Metadata.blank(options, bool(approximate))
        self._collector = Collector(metadata, options, Budget.of(options.memory or STREAM_MEMORY))
        self._labels = metadata.labels
        self._lock = threading.Lock()

    def update(self, y_true: Any, y_score: Any, sample_weight: Any = None) -> None:
        """Add rows, which are copied. If this raises, nothing was added."""
        weighted = sample_weight is not None
        if not weighted and are_plain(y_true, y_score):
            with self._lock:
                classes = self._labels.as_floats
                if classes and self._collector.add_plain(y_true, y_score, classes):
                    return
        titles, names = _WEIGHTED if weighted else _PLAIN
        columns = (y_score, sample_weight, y_true) if weighted else (y_score, y_true)
        parts = cut_columns(columns, names, len(columns) - 1)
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

    def result(self) -> Roc:
        """The summary of all rows so far. Updating may go on, and does not change it."""
        with self._lock:
            return Roc(self._collector.summary(self._labels))

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            self._collector.flush()
            return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


def merge(rocs: Iterable[Roc], **keywords: Unpack[Keywords]) -> Roc:
    """The `Roc` of all these summaries' rows together."""
    return _agreeing(building.merged(summaries_of(rocs), Options.of(keywords)), keywords)


def load(path: Paths, **keywords: Unpack[Keywords]) -> Roc:
    """Read what `Roc.save` wrote. Several files (a list, folder or glob) are merged."""
    return _agreeing(storage.load(list_files(path), Options.of(keywords)), keywords)


def load_each(path: Paths, **keywords: Unpack[Keywords]) -> dict[str, Roc]:
    """As `load`, but merge only the summaries of the same score column."""
    options, by_name = Options.of(keywords), defaultdict(list)
    for file in list_files(path):
        by_name[storage.score_name(file) or "score"].append(file)
    return {
        name: _agreeing(storage.load(files, options, len(by_name)), keywords)
        for name, files in by_name.items()
    }


def _agreeing(summary: Summary, keywords: Keywords) -> Roc:
    """Keywords that shape a summary cannot change it afterwards, and must not seem to."""
    metadata, pos_label = summary.metadata, keywords.get("pos_label")
    if keywords.get("direction", metadata.scale.direction) != metadata.scale.direction:
        raise InputError(
            "the summary was built with ", Option("direction", metadata.scale.direction)
        )
    own = 1 if metadata.labels.pos_label is None else metadata.labels.pos_label
    if pos_label is not None and not (
        metadata.labels.is_positive(pos_label)
        or Labels(pos_label=plain_label(pos_label)).is_positive(own)
    ):
        raise InputError("the summary was built with ", Option("pos_label", own))
    return Roc(summary)


def files_in(path: Paths) -> list[str]:
    """The files that a path, folder, glob or list of them stands for, in reading order."""
    return [file.name for file in list_files(path)]


def is_saved(path: Paths) -> bool:
    """Whether the first of those files is a saved summary, and not rows."""
    return is_summary(list_files(path)[0])
