"""Many tasks: a column of labels and a column of scores for each, with gaps of their own."""

from __future__ import annotations

import contextlib
import fnmatch
import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array, ColumnLike
from fastroc.engine.choice import distributed_job
from fastroc.engine.columnwise import DIRECT_ROWS
from fastroc.engine.lanes import lane_aucs
from fastroc.inputs import frames
from fastroc.inputs.columns import as_numpy, is_distributed, require_same_index
from fastroc.inputs.pairing import misplaced
from fastroc.inputs.parts import Column, Name, Part
from fastroc.inputs.rows import ColumnTitles, Rows
from fastroc.inputs.selecting.names import Catalog, require_other_columns
from fastroc.inputs.source import Request, Source, checked, list_items, named_scores
from fastroc.results.roc import Roc
from fastroc.summary.builders import building
from fastroc.summary.builders.collector import Collector
from fastroc.summary.summary import Summary


class Tasks(NamedTuple):
    """The label columns and the score columns, in pairs."""

    labels: dict[str, Column | Name]
    scores: dict[str, Column | Name]

    @classmethod
    def of(
        cls, y_true: object, y_score: ColumnLike, data: object, options: Options
    ) -> Tasks | None:
        """None if the labels are one column."""
        labels = (
            several_columns(y_true, data, options, "y_true")
            if _may_be_several(y_true, y_score)
            else None
        )
        if labels is None or (len(labels) == 1 and not _are_names(y_true, data)):
            return None
        scores = several_columns(y_score, data, options, "y_score") or {"y_score": y_score}
        if len(scores) != len(labels):
            raise InputError(
                f"y_true has {len(labels)} columns, but the scores have {len(scores)}: give one "
                "column of labels, or a column of labels for each column of scores"
            )
        if labels.keys() == scores.keys():  # names that pair up win over positions
            labels = {name: labels[name] for name in scores}
        is_named = all(map(has_names, (y_true, y_score)))
        if is_named and (pair := misplaced(list(labels), list(scores))):
            paired = dict(zip(labels, scores, strict=True))[pair[0]]
            raise InputError(
                f"the labels {pair[0]!r} would be paired with the scores {paired!r}, though the "
                f"scores {pair[1]!r} have their name: put the columns in the same order"
            )
        require_same_index([y_true, y_score], ["y_true", "y_score"])
        return cls(labels, scores)

    def aucs(
        self, summaries: list[Summary], max_fpr: float | None, allows_nan: bool = False
    ) -> list[float]:
        found = []
        for name, summary in zip(self.labels, summaries, strict=True):
            with _about(name):
                found.append(auc_of_roc(Roc(summary), max_fpr, allows_nan))
        return found

    def mean(self, summaries: list[Summary], average: str, max_fpr: float | None) -> float:
        if average == "micro":
            return Roc(building.merged(summaries, summaries[0].options)).auc(max_fpr)
        return math.fsum(self.aucs(summaries, max_fpr)) / len(summaries)

    def summaries(self, weights: object, data: object, options: Options) -> list[Summary]:
        options = options.for_scores(list(zip(self.labels, self.scores, strict=True)))
        return _require_one_coding(list(self.labels), self._read(weights, data, options))

    def _read(self, weights: object, data: object, options: Options) -> list[Summary]:
        pairs = zip(self.labels.values(), self.scores.items(), strict=True)
        alone = [Request(label, dict([score]), weights, data=data) for label, score in pairs]
        own = (
            replace(options, direction=options.direction_of(i), directions=())
            for i in itertools.count()
        )
        if jobs := list(filter(None, map(distributed_job, alone, own))):
            if len(jobs) < len(alone):
                raise InputError("pass all the tasks' columns on the cluster, or none of them")
            return [job.summarise(False)[0] for job in jobs]
        first, *others = self.labels.values()
        catalog = Catalog(data, options, [first])
        for request in alone[1:]:
            require_other_columns(request, catalog)
        scores = {f"the scores of task {name!r}": column for name, column in self.scores.items()}
        source = Source(Request(first, scores, weights, others, data, len(others)), options)
        return _in_one_pass(source, list(self.labels))


def auc_of_roc(roc: Roc, max_fpr: float | None, allows_nan: bool) -> float:
    is_undefined = allows_nan and not (roc.positives and roc.negatives)
    return math.nan if is_undefined else roc.auc(max_fpr)


def aucs_of_matrices(
    y_true: object, y_score: object, options: Options, allows_nan: bool
) -> Array | None:
    """The AUC of each task in two plain matrices, with no summaries. None for any other input."""
    if not (isinstance(y_true, np.ndarray) and isinstance(y_score, np.ndarray)):
        return None
    if y_true.ndim != 2 or y_true.shape != y_score.shape or len(y_true) > DIRECT_ROWS:
        return None
    aucs = lane_aucs(y_true, y_score, (0,), options)
    return aucs if aucs is not None and (allows_nan or not np.isnan(aucs).any()) else None


def _in_one_pass(source: Source, names: list[str]) -> list[Summary]:
    """Each task checks its own columns of each part, so that its gaps cost the others nothing."""
    count, options = len(names), source.options
    titles = [
        ColumnTitles((score,), source.titles.weights, f"the label of task {name!r}")
        for score, name in zip(source.titles.scores, names, strict=True)
    ]

    def batches(part: Part) -> list[Rows]:
        own = (
            part._replace(numbers=[score, *part.numbers[count:]], categories=[label])
            for score, label in zip(part.numbers[:count], part.categories, strict=True)
        )
        return [checked(each, title, options) for each, title in zip(own, titles, strict=True)]

    budget, labels = source.budget.divided(count), [source.labels] * count
    collectors = [Collector(blank, options, budget) for blank in building.blank_metadata(source)]
    for found in source.map_parts(batches):
        for task, batch in enumerate(found):
            labels[task] = labels[task].including(
                batch.labels, titles[task].label or "", batch.locate
            )
            collectors[task].add(batch)
    return [each.summary(seen) for each, seen in zip(collectors, labels, strict=True)]


@contextlib.contextmanager
def _about(task: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"task {task!r}: ", *error.parts) from None


def _may_be_several(y_true: object, y_score: object) -> bool:
    """A name may mean a list column, but only if one name means all the scores too."""
    return not frames.is_name(y_true) or (
        frames.is_name(y_score) and not any(mark in str(y_score) for mark in "*?")
    )


def has_names(columns: object) -> bool:
    """The columns of a matrix have only their positions."""
    is_listed = isinstance(columns, list | tuple) and all(isinstance(c, str) for c in columns)
    return is_listed or isinstance(columns, Mapping) or hasattr(type(columns), "columns")


def _require_one_coding(names: list[str], summaries: list[Summary]) -> list[Summary]:
    """Beside 0 and 1, the label -1 usually means "uncertain", and so is no negative."""
    negative = {
        each.metadata.labels.classes[0]: n for n, each in zip(names, summaries, strict=True)
    }
    if negative.keys() >= {-1, 0}:
        raise InputError(
            f"task {negative[-1]!r} has the label -1 where task {negative[0]!r} has 0: write the "
            "negatives alike or, if -1 marks what is unknown, give ",
            Option("ignore_label", -1),
        )
    return summaries


def _are_names(value: object, data: object) -> bool:
    if data is None or not isinstance(value, list | tuple) or not value:
        return False
    if not all(isinstance(name, str) for name in value):
        return False
    # Beside a table, a list of text may also be a column of labels.
    if frames.are_paths(data) or is_distributed(data) or not frames.is_table(data):
        return True
    names = list(map(str, frames.names_of(data)))
    return frames.has_column(value[0], names) or (
        "*" in value[0] and bool(fnmatch.filter(names, value[0]))
    )


def several_columns(
    value: Any, data: object, options: Options, title: str
) -> dict[str, Any] | None:
    """Several columns by name; None for what is one column."""
    if _are_names(value, data):
        if len(set(value)) < len(value):
            raise InputError(f"{title} names a column twice: name each only once")
        return named_scores(value, data, options)
    if isinstance(value, list | tuple):
        if not value or not np.iterable(value[0]) or isinstance(value[0], str | bytes):
            return None
        value = as_numpy(value, title)
    if isinstance(value, Mapping) or hasattr(type(value), "columns"):
        return named_scores(value, None)
    dimensions = (
        1
        if is_distributed(value) and not hasattr(type(value), "ndim")
        else getattr(value, "ndim", 1)
    )
    if dimensions > 2:
        raise InputError(
            f"{title} has shape {tuple(value.shape)}: for one AUC over all its cells, call roc_auc "
            "with ",
            Option("average", "micro"),
            "; for an AUC of each task, reshape it to (rows, tasks)",
        )
    if dimensions == 2:
        return named_scores(value if is_distributed(value) else as_numpy(value, title), None)
    return None if isinstance(value, Iterator) else list_items(value, data, options, title)


def cells(y_true: object, y_score: ColumnLike, weights: object) -> tuple[Any, Any, Any] | None:
    """Arrays of any one shape as single columns; None for tables and for what is on a cluster.

    A weight may be given for each cell, or for each row.
    """
    given = {"y_true": y_true, "y_score": y_score}
    for value in given.values():
        tabular = hasattr(type(value), "columns") or isinstance(value, Mapping | Iterator)
        if (
            tabular
            or is_distributed(value)
            or not (isinstance(value, list | tuple) or getattr(value, "ndim", 1) > 1)
        ):
            return None
    require_same_index([y_true, y_score, weights], [*given, "sample_weight"])
    labels, scores = (as_numpy(value, title) for title, value in given.items())
    if labels.shape != scores.shape:
        raise InputError(
            f"y_true has shape {labels.shape} and y_score {scores.shape}: they must be equal"
        )
    if weights is not None:
        weights = as_numpy(weights, "sample_weight")
        if weights.shape == labels.shape[:1]:
            weights = weights.repeat(math.prod(labels.shape[1:]))
        elif weights.shape != labels.shape:
            raise InputError(
                f"sample_weight has shape {weights.shape}: give a weight for each of the "
                f"{len(labels):,} rows, or for each cell"
            )
    flat = (None if x is None else np.ravel(x) for x in (labels, scores, weights))
    return next(flat), next(flat), next(flat)
