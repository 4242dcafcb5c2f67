"""Summaries that grow, merge and come back from files."""

from __future__ import annotations

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, Unpack

from fastroc.core.docstrings import documented_with
from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Options, SummaryKeywords, require_flag
from fastroc.execution.budget import Budget
from fastroc.inputs.files import File, list_files
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.memory import are_plain, cut_columns
from fastroc.inputs.rows import ColumnTitles, check
from fastroc.results.roc import Roc, summaries_of
from fastroc.summary import storage
from fastroc.summary.builders import building
from fastroc.summary.builders.collector import Collector
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Ledger, Origins
from fastroc.summary.summary import Summary

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
UNNAMED = "score"  # what a summary with no name is called when it stands alone

_PLAIN = ColumnTitles(("y_score",), None, "y_true"), ("y_score", "y_true")
_WEIGHTED = (
    ColumnTitles(("y_score",), "sample_weight", "y_true"),
    ("y_score", "sample_weight", "y_true"),
)


_UNUSED = "No effect here. It is accepted so that one set of keywords serves every call."
_FIXED = "If given, it must be what the summaries were built with."
_of_summaries = documented_with(
    {"pos_label": _FIXED, "direction": _FIXED, "missing": _UNUSED, "csv": _UNUSED},
    {"direction": None},
)


@documented_with({"csv": _UNUSED})
class Accumulator:
    """Collect rows batch by batch, and give their `Roc` at any time. Safe from threads.

    Parameters
    ----------
    approximate
        Keep a sketch of at most 4 MiB in place of the exact summary.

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

    def __init__(self, *, approximate: bool = False, **keywords: Unpack[SummaryKeywords]) -> None:
        options = self._options = _options_of(keywords)
        options.require_one_direction("an accumulator has one score")
        metadata = Metadata.blank(options, require_flag("approximate", approximate))
        self._collector = Collector(metadata, options, Budget.of(options.memory or STREAM_MEMORY))
        self._labels, self._relabels = metadata.labels, options.relabels
        self._origins = Origins()
        self._lock = threading.Lock()

    def update(self, y_true: Any, y_score: Any, sample_weight: Any = None) -> None:
        """Add rows, which are copied.

        Parameters
        ----------
        y_true
            The true classes. A batch may hold only one of them.
        y_score
            The scores.
        sample_weight
            The rows' weights, in every batch or in none.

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

    def result(self) -> Roc:
        """Return the summary of all rows so far. Updating may go on, and does not change it.

        A later result holds the rows of an earlier one, so `merge` refuses the two together.

        Examples
        --------
        >>> accumulator = fastroc.Accumulator()
        >>> accumulator.update([0, 1], [0.1, 0.35])
        >>> accumulator.result().rows
        2
        """
        with self._lock:
            summary = self._collector.summary(self._labels)
            # Not before it has rows: copies of an empty accumulator collect separate shards.
            if summary.metadata.rows:
                self._origins = self._origins.completed()
            return Roc(storage.set_origins(summary, Origins(self._origins.ids)))

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            self._collector.flush()
            return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


@_of_summaries
def merge(rocs: Iterable[Roc], **keywords: Unpack[SummaryKeywords]) -> Roc:
    """Return the `Roc` of all these summaries' rows together.

    Parameters
    ----------
    rocs
        Summaries of separate rows. Listing the very same object again repeats its rows.

    Returns
    -------
    Roc
        What one call on all the rows would give.

    Raises
    ------
    InputError
        If two of them hold the same saved summary, or if they differ in labels, direction,
        weights or being approximate.

    Examples
    --------
    >>> monday, tuesday = fastroc.roc([0, 1], [0.1, 0.35]), fastroc.roc([0, 1], [0.4, 0.8])
    >>> fastroc.merge([monday, tuesday]).auc()
    0.75
    """
    ledger = Ledger()

    def entered(number: int, summary: Summary) -> Summary:
        ledger.enter(f"rocs[{number}]", summary.metadata.origins)
        return summary

    summaries = (entered(*each) for each in enumerate(summaries_of(rocs)))
    merged = building.merged(summaries, _options_of(keywords))
    return _agreeing(storage.set_origins(merged, ledger.origins), keywords)


@_of_summaries
def load(path: Paths, **keywords: Unpack[SummaryKeywords]) -> Roc:
    """Read what `Roc.save` wrote. Several files of one model are merged.

    Parameters
    ----------
    path
        Files, folders, globs or URIs.

    Returns
    -------
    Roc
        The summary of all the files' rows.

    Raises
    ------
    InputError
        If a file is missing or damaged, if one is a copy or a part of another, or if they
        are of different score columns or cannot be merged.

    Examples
    --------
    >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).save("monday.roc")
    >>> fastroc.load("monday.roc").auc()
    0.75
    """
    files = _files_at(path)
    names = sorted(filter(None, set(map(storage.score_name, files)))) if len(files) > 1 else []
    if len(names) > 1:
        raise InputError(
            f"these are summaries of different scores ({', '.join(map(repr, names))}): use "
            "load_each, and pass its result to merge if they are one model's"
        )
    return load_groups({UNNAMED: files}, keywords)[UNNAMED]


@_of_summaries
def load_each(path: Paths, **keywords: Unpack[SummaryKeywords]) -> dict[str, Roc]:
    """Read saved summaries of several models, and merge only those of the same score column.

    Parameters
    ----------
    path
        Files, folders, globs or URIs.

    Returns
    -------
    dict of str to Roc
        A summary for each score column. Those that were built from arrays have no column
        name: they stay apart, named by their files. One that stands alone is "score".

    Raises
    ------
    InputError
        As `load` does.

    Examples
    --------
    >>> fastroc.roc([0, 1], [0.1, 0.4]).save("champion.roc")
    >>> fastroc.roc([0, 1], [0.3, 0.2]).save("challenger.roc")
    >>> rocs = fastroc.load_each(["champion.roc", "challenger.roc"])
    >>> {name: roc.auc() for name, roc in rocs.items()}
    {'champion': 1.0, 'challenger': 0.0}
    """
    return load_groups(files_by_score(_files_at(path)), keywords)


def files_by_score(files: Sequence[File], join_unnamed: bool = False) -> dict[str, list[File]]:
    """The saved summaries of each model."""
    names = [storage.score_name(file) for file in files]
    stems = [PurePath(file.name).stem for file in files]
    uses = Counter(name or stem for name, stem in zip(names, stems, strict=True))
    groups = defaultdict(list)
    for file, name, stem in zip(files, names, stems, strict=True):
        if name:
            groups[name].append(file)
        elif join_unnamed or len(files) == 1:
            groups[UNNAMED].append(file)
        else:
            groups[stem if uses[stem] == 1 else file.name].append(file)
    return dict(groups)


def load_groups(groups: Mapping[str, list[File]], keywords: Mapping[str, Any]) -> dict[str, Roc]:
    """Merge each group of saved summaries. The groups share the memory limit."""
    options = _options_of(keywords)
    return {
        name: _agreeing(storage.load(files, options, len(groups)), keywords)
        for name, files in groups.items()
    }


def save_repeatably(roc: Roc, path: str | os.PathLike[str], recipe: str | None) -> None:
    """As `Roc.save`, but a rerun of the same `recipe` writes a copy, and not a new shard."""
    storage.save(roc._summary, path, recipe)


def _files_at(path: Paths) -> list[File]:
    paths = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    for each in paths:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"expected the path of a saved summary, not a {type(each).__name__}")
    return list_files(paths)


def _as_rows(column: Any) -> Any:
    """A single value, as a squeezed batch of one row leaves it, is a column of one."""
    if type(column) is list:
        return column
    is_single = isinstance(column, int | float | str) or (
        hasattr(type(column), "ndim") and column.ndim == 0
    )
    return [column] if is_single else column


def _options_of(keywords: Mapping[str, Any]) -> Options:
    for name in ("where", "join", "on"):
        if keywords.get(name) is not None:
            raise InputError(Option(name), " needs a table of rows, and a summary holds none")
    return Options.of(keywords)


def _agreeing(summary: Summary, keywords: Mapping[str, Any]) -> Roc:
    """Keywords that shape a summary cannot change it afterwards, and must not seem to."""
    metadata, pos_label = summary.metadata, Labels.of(Options.of(keywords)).pos_label
    for name in "ignore_label", "missing_label":
        if keywords.get(name) is not None:
            raise InputError(Option(name), " needs the rows: give it where the summary is built")
    asked = keywords.get("direction", {})
    if isinstance(asked, Mapping):
        asked = asked.get(metadata.name, metadata.scale.direction)
    if asked != metadata.scale.direction:
        raise InputError(
            "the summary was built with ", Option("direction", metadata.scale.direction)
        )
    own = 1 if metadata.labels.pos_label is None else metadata.labels.pos_label
    if pos_label is not None and not (
        metadata.labels.is_positive(pos_label) or Labels(pos_label=pos_label).is_positive(own)
    ):
        raise InputError("the summary was built with ", Option("pos_label", own))
    return Roc(summary)
