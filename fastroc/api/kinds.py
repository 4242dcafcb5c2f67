"""The kinds of model that `evaluate` takes: for one label, for lists, and for classes or tasks.

Each kind says which columns to read, and how the engine is to score them.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.api.matrices import Matrices, checked_classes, class_role
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options, require_choice, require_count
from fastroc.engine.queries import score_queries
from fastroc.engine.slices.dataset import Dataset, KeyedRequest
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.many_models import score_all
from fastroc.engine.targets.cells import Targets
from fastroc.engine.targets.scoring import score_targets
from fastroc.figures.averages import ALL_CLASSES, AVERAGES
from fastroc.figures.probability import NOT_PROBABILITIES
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.files.names import Whole
from fastroc.inputs.keys.names import MOST_KEYS
from fastroc.inputs.keys.searched import Searched
from fastroc.inputs.labelling.many import GradeLabel, TaskLabel
from fastroc.inputs.rows import Baseline, Candidate, SliceKey
from fastroc.inputs.selecting.names import Catalog, expanded
from fastroc.inputs.source import Request, named_scores
from fastroc.results.evaluation.asking import Asked
from fastroc.results.evaluation.sections import Section, sections_of
from fastroc.results.evaluation.setting import Setting
from fastroc.results.evaluation.tables import Plan
from fastroc.results.search.rounds import DEPTH, MOST_DEPTH, require_size

Slicings = Sequence[tuple[int, ...]]


class Given(NamedTuple):
    """The arguments of `evaluate` that say what the rows are."""

    y_true: Any
    scores: Any
    data: Any = None
    sample_weight: Any = None
    by: Any = None
    each: Any = None
    cluster: Any = None
    query: Any = None
    classes: Any = None
    averages: Any = None
    search: Any = None  # the columns of a search for slices
    depth: int = DEPTH


@dataclasses.dataclass
class OneLabel:
    given: Given
    options: Options
    models: Mapping[str, Sequence[Any]]  # each one's columns
    targets: tuple[str, ...] = ()

    @property
    def labels(self) -> Sequence[Any]:
        return [self.given.y_true]

    @property
    def label_role(self) -> Callable[[str], str]:
        return str

    def request(
        self,
        keys: Mapping[str, Any],
        searched: Mapping[str, Any],
        setting: Setting,
        baseline: object,
    ) -> tuple[KeyedRequest, Options]:
        """With the options, which have a direction for each of its columns."""
        given, scores, roles = self.given, dict[str, Any](), list[type[str]]()
        amounts = setting.amounts
        aliases = [(model, column) for model, own in self.models.items() for column in own]
        for model, own in self.models.items():
            titles = [f"{model}[{target}]" for target in self.targets] or [model]
            scores |= dict(zip(titles, own, strict=True))
            roles += [_role_of(model, baseline)] * len(own)
        scores |= {f"the amount in {keyword}=": column for keyword, column in amounts.items()}
        first, *further = self.labels
        titled: list[tuple[type[str], str, Any]] = [
            (TaskLabel, f"the label of task {name!r}", label)
            for name, label in zip(self.targets[1:], further, strict=False)
        ]
        titled += _titled_keys(keys, {})
        titled += [(Searched, f"the column {name!r}", each) for name, each in searched.items()]
        columns = [*titled, *_titled_keys({}, {"query": given.query, "cluster": given.cluster})]
        request = Request(
            first,
            scores,
            given.sample_weight,
            [each[2] for each in columns],
            given.data,
            len(further),
        )
        roles += map(setting.role_of, amounts)
        options = self.options.for_scores([*aliases, *[()] * len(amounts)])
        return KeyedRequest.of(
            request, [each[:2] for each in columns], roles, self.label_role
        ), options

    def scored(
        self, rows: Dataset, job: Job, plan: Plan, slicings: Slicings, keep_rows: bool
    ) -> list[Section]:
        return [Section(plan, score_all(rows, job, slicings, keep_rows))]


class Queries(OneLabel):
    @property
    def _is_graded(self) -> bool:
        return self.options.pos_label is None

    @property
    def label_role(self) -> Callable[[str], str]:
        return GradeLabel if self._is_graded else str

    def scored(
        self, rows: Dataset, job: Job, plan: Plan, slicings: Slicings, keep_rows: bool
    ) -> list[Section]:
        return [Section(plan, score_queries(rows, job, len(plan.keys), self._is_graded, slicings))]


@dataclasses.dataclass
class Classes(OneLabel):
    classes: Sequence[Any] = ()

    def __post_init__(self) -> None:
        for name in (each for each in self.targets if each in ("", ALL_CLASSES, *AVERAGES)):
            raise InputError(
                f"the tables need the name {name!r} for themselves: rename that class or task"
            )
        if len(set(self.targets)) < len(self.targets):
            raise InputError("two classes would have the same name in the tables: rename one")
        asked = self.given.averages
        listed = [asked] if isinstance(asked, str) or not np.iterable(asked) else list(asked)
        for average in listed if asked is not None else ():
            require_choice("averages", average, AVERAGES)
        self._averages = [each for each in AVERAGES if each == "macro" or each in listed]

    @property
    def label_role(self) -> Callable[[str], str]:
        return class_role(self.classes, self.options)

    def scored(
        self, rows: Dataset, job: Job, plan: Plan, slicings: Slicings, keep_rows: bool
    ) -> list[Section]:
        targets = Targets(len(self.targets), job.models, bool(self.classes))
        # A task's holes are found only as its cells are made.
        has_holes = not self.classes and self.options.missing == "drop"
        job = dataclasses.replace(
            job, carried=job.carried - len(self.labels), unscored=job.unscored or has_holes
        )
        found = score_targets(rows, job, targets, self._averages, slicings)
        sections = sections_of(plan, slicings, found, rows.shape.budget)
        _require_probabilities(sections[-1])
        return sections


@dataclasses.dataclass
class Tasks(Classes):
    columns: Sequence[Any] = ()  # of the labels

    @property
    def labels(self) -> Sequence[Any]:
        return self.columns

    @property
    def label_role(self) -> Callable[[str], str]:
        return TaskLabel


def kind_of(given: Given, options: Options, asked: Asked) -> OneLabel:
    others = [given.sample_weight, given.cluster, given.query, given.by, given.each]
    others = _names([*others, asked.value, asked.cost_fp, asked.cost_fn])
    labels = Matrices(given.data, options, others).task_labels(given.y_true)
    if labels is None and given.classes is None:
        if given.averages is not None:
            raise InputError(
                Option("averages"),
                " are over ",
                Option("classes"),
                ", or over many columns of labels",
            )
        named = models_named(given.scores, given.data, options, [given.y_true, *others])
        models = {model: [column] for model, column in named.items()}
        return (OneLabel if given.query is None else Queries)(given, options, models)
    if given.query is not None:
        raise InputError(
            Option("query"), " is for one column of labels, with no ", Option("classes")
        )
    matrices = Matrices(given.data, options, [*(labels or [given.y_true]), *others])
    if labels is None:
        classes = checked_classes(given.classes)
        found = matrices.models(given.scores, classes, "classes")
        return Classes(given, options, found, tuple(map(str, classes)), classes)
    if given.classes is not None:
        raise InputError(
            f"y_true has {len(labels):,} columns, and with ",
            Option("classes"),
            " it must be one column that holds each row's class",
        )
    found = matrices.models(given.scores, list(labels), "tasks")
    return Tasks(given, options, found, tuple(labels), (), list(labels.values()))


def searched_columns(kind: OneLabel, asked: Asked) -> tuple[dict[str, Any], set[str]]:
    """By name; and the names of those that only a pattern has asked for."""
    given, columns = kind.given, kind.given.search
    if columns is None:
        return {}, set()
    if type(kind) is not OneLabel:
        raise InputError("a search is for one binary label, with no classes, tasks or queries")
    require_count("depth", given.depth, 1, MOST_DEPTH)
    names = [columns] if isinstance(columns, str) else columns
    if not (isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)):
        if not (isinstance(columns, Mapping) or hasattr(type(columns), "columns")):
            raise InputError(Option("columns"), " must be names or patterns, or {name: column}")
        found, names = named_scores(columns, None), None
    elif given.data is None:
        raise InputError(
            "a search takes its columns from ",
            Option("data"),
            ", or as ",
            Option("columns", {"name": "column"}),
        )
    else:
        used = [given.y_true, *(own[0] for own in kind.models.values()), *_names(given.scores)]
        used += [given.sample_weight, given.cluster, asked.value, asked.cost_fp, asked.cost_fn]
        catalog = Catalog(given.data, kind.options, used)
        listed, nested = expanded(names, catalog), catalog.nested
        found = {n: n if n in names else Whole(n) for n in listed if n in names or n not in nested}
    if not found:
        raise InputError("name at least one column to search")
    require_size(len(found), given.depth)
    return found, found.keys() - (names or found)


def _require_probabilities(section: Section) -> None:
    """With one label this is only a note. Here it would void every class and mean."""
    plan, remarks = section.plan, section.overall.remarks
    for name, place in zip(plan.names, plan.places, strict=True):
        own = figure.caveats.remarks if (figure := plan.figure_at(place)) else ()
        if NOT_PROBABILITIES in own and remarks is not None:
            is_unfit = (remarks[:, place] == own.index(NOT_PROBABILITIES) + 1).any(axis=0)
            if is_unfit.any():
                raise InputError(
                    f"{name} needs probabilities between 0 and 1, and the scores of "
                    f"{plan.models[is_unfit.argmax()]!r} are not: if they are logits, apply a "
                    "softmax over the classes, or a sigmoid to each task"
                )


def _names(keys: object) -> list[object]:
    """The names among some keys. Columns given whole have none."""
    if isinstance(keys, list | tuple) and len(keys) <= MOST_KEYS:
        return [name for key in keys for name in _names(key)]
    return [keys] if isinstance(keys, str) else []


def models_named(
    scores: Any, data: Any, options: Options, others: Sequence[object]
) -> dict[str, Any]:
    """One score needs no list, and no name."""
    several = (
        isinstance(scores, Mapping)
        or hasattr(type(scores), "columns")
        or len(getattr(scores, "shape", ())) == 2
    )
    if data is None and not several and not is_distributed(scores):
        return {str(getattr(scores, "name", None) or "score"): scores}
    return named_scores(scores, data, options, [name for each in others for name in _names(each)])


def _role_of(model: str, baseline: object) -> type[str]:
    return Baseline if baseline is not None and model == str(baseline) else Candidate


def _titled_keys(
    of_slices: Mapping[str, Any], others: Mapping[str, Any]
) -> list[tuple[type[str], str, Any]]:
    """Each key's role, its title if it has no name, and its column."""
    return [
        *((SliceKey, f"the key {name!r}", column) for name, column in of_slices.items()),
        *((str, title, column) for title, column in others.items() if column is not None),
    ]


def keyed_request(request: Request, keys: Mapping[str, Any]) -> KeyedRequest:
    """The request with the keys of slices."""
    roles = [] if request.unlabelled else [Candidate] * len(request.scores)
    titles = [each[:2] for each in _titled_keys(keys, {})]
    return KeyedRequest.of(request._replace(keys=list(keys.values())), titles, roles)
