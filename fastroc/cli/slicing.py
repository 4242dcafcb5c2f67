"""The flags that ask for slices, clusters and figures."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import fastroc
from fastroc.api.evaluating import evaluation_of, evaluation_of_saved
from fastroc.api.kinds import Given
from fastroc.cli.flags import CHECKS, FIGURES, SLICES, column, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.kinds import Kinds, listed, matrices
from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.figures.registry import figure_named
from fastroc.results.evaluation.asking import FIGURES_OF_QUERIES, Asked

DEFAULT_FIGURES = ["auc", "average_precision"]

Each = Annotated[
    list[str] | None,
    flag(SLICES, "KEY", "Slice by this key on its own, or by a+b crossed. Repeat for more."),
]
By = Annotated[
    list[str] | None,
    flag(SLICES, "KEY", "Slice by a column, time:day, age:18,65 or age:q4. Repeat to cross."),
]
Window = Annotated[
    str, flag(SLICES, "LENGTH", "The trailing window: 7d, 4w, 12h, or a number of periods.")
]
Reference = Annotated[
    str | None,
    flag(CHECKS, "FIRST,LAST", "The periods that count as normal; else all before the window."),
]
Depth = Annotated[
    int, flag(SLICES, "1|2|3", "The most conditions in a slice that is searched for.")
]
Cluster = Annotated[str | None, column(SLICES, "Allow for rows that share a user or a patient.")]


@dataclasses.dataclass(kw_only=True)
class Slicing(Kinds):
    by: By = None
    each: Each = None
    cluster: Cluster = None
    figure: Annotated[
        list[str] | None,
        flag(FIGURES, "NAME", "A figure, such as auc, brier or recall@fpr=0.01. Repeat for more."),
    ] = None

    @property
    def sliced(self) -> bool:
        return bool(self.by or self.each)

    @property
    def asked(self) -> bool:
        return bool(
            self.sliced
            or self.cluster
            or self.figure
            or self.setting
            or self.averages
            or not self.is_binary
        )

    @property
    def is_binary(self) -> bool:
        """Whether a model has one ROC curve to show."""
        return self.classes is None and not (self.task or self.query)

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys([*(self.by or ()), *itertools.chain(*self.slicings or ())]))

    def default_figures(self, usual: list[str]) -> list[str]:
        return usual if self.query is None else list(FIGURES_OF_QUERIES)

    def settle(self, inputs: Inputs) -> None:
        """A pattern for the label stands for many tasks, and those stand in for the label."""
        if self.task and inputs.label:
            raise InputError("--task takes the place of --label: give one of them")
        if inputs.label and "*" in inputs.label and inputs.is_pattern(inputs.label):
            self.task = [inputs.label]
        inputs.label = self.task[0] if self.task else inputs.label
        inputs.has_matrices = bool(self.classes or self.task)
        self.slicings = inputs.crossed(self.each)

    def evaluate(
        self, inputs: Inputs, asked: Asked, keep_rocs: bool = False, **search: Any
    ) -> tuple[fastroc.Evaluation, Callable[[], fastroc.Summaries]]:
        """Read the rows, once. See `evaluation_of`."""
        rows = inputs.rows(asked.baseline)
        label, scores, weight, data = map(rows.pop, ("y_true", "scores", "sample_weight", "data"))
        if inputs.has_matrices:
            scores, asked = (
                matrices(scores),
                asked._replace(baseline=asked.baseline and asked.baseline.partition("=")[0]),
            )
        label = self.task if self.task and len(self.task) > 1 else label
        classes = None if self.classes is None else listed(self.classes)
        averages = self.averages and [each for text in self.averages for each in listed(text)]
        keys = self.by or None, self.slicings, self.cluster, self.query
        given = Given(label, scores, data, weight, *keys, classes, averages, **search)
        asked = asked._replace(**self.setting)
        return evaluation_of(given, Options.of(rows), asked, keep_rocs and "all")

    def evaluate_summaries(
        self, inputs: Inputs, found: dict[str, fastroc.Roc] | fastroc.Summaries, asked: Asked
    ) -> fastroc.Evaluation:
        keywords = {
            **{name: getattr(self, name) for name in ("cluster", "query", "averages")},
            "classes": self.classes or self.task,
            "where": inputs.keywords.get("where") if inputs.saved else None,
        }
        return evaluation_of_saved(
            found, asked._replace(**self.setting), self.by or None, self.slicings, keywords
        )


def ends_of(reference: str | None) -> tuple[str, str] | None:
    if reference is None:
        return None
    first, comma, last = reference.partition(",")
    if not comma:
        raise InputError("--reference is a first and a last period, as in 2024-01-01,2024-03-31")
    return first.strip(), last.strip()


def models_in(found: dict[str, fastroc.Roc] | fastroc.Summaries) -> tuple[str, ...]:
    return tuple(found) if isinstance(found, dict) else found.models


def weights_unexplained(found: dict[str, fastroc.Roc] | fastroc.Summaries) -> bool:
    """Then there can be figures, but no intervals."""
    each: Iterable[Any] = found.values() if isinstance(found, dict) else [found]
    return any(one.weighted and one.weight_kind is None for one in each)


def is_sketch(found: dict[str, fastroc.Roc] | fastroc.Summaries) -> bool:
    """A sketch without keys is shown with its sure bounds, in place of an interval."""
    return isinstance(found, dict) and not all(roc.exact for roc in found.values())


def distinct_figures(names: Iterable[str]) -> list[str]:
    """Each figure once, under the first of its spellings."""
    first: dict[object, str] = {}
    for name in names:
        first.setdefault(figure_named(name), name)
    return list(first.values())


def better(name: str) -> str:
    return figure_named(name).better


def is_same_figure(name: str, other: str) -> bool:
    return figure_named(name) == figure_named(other)


def margins_of(texts: list[str], figures: list[str]) -> dict[str, float]:
    """For these figures, and for any that a --margin names, how much worse each may be."""
    own = numbers_by_figure("--margin", [text for text in texts if "=" in text])
    *extra, shared = [_number("--margin", text, text) for text in texts if "=" not in text] or [0.0]
    if extra or min([shared, *own.values()]) < 0:
        raise InputError("--margin is 0 or more, and is given once for each figure at most")
    return {name: own.get(name, shared) for name in distinct_figures([*own, *figures])}


def numbers_by_figure(name: str, texts: list[str]) -> dict[str, float]:
    # A figure's name may hold "=" too, as in recall@fpr=0.01=0.8.
    limits = [(text.rpartition("=")[0], text) for text in texts]
    for figure, text in limits:
        if not figure or (
            "@" in figure and "=" not in figure and not figure.endswith("@threshold")
        ):
            raise InputError(f"{name} {text} must be a figure, = and a number, as in auc=0.8")
    if len(distinct_figures(figure for figure, _ in limits)) < len(limits):
        raise InputError(f"{name} is given twice for one figure: give it once")
    return {figure: _number(name, text, text[len(figure) + 1 :]) for figure, text in limits}


def _number(name: str, whole: str, text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{name} {whole}: {text!r} is not a finite number")
