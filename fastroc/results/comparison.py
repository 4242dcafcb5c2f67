"""`Comparison`: read the rows once, then test any of their scores against another."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import get_args

from fastroc.core.choices import AucRule, TestedFigure, TestMethod, WeightKind
from fastroc.core.docstrings import documented_with
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import require_choice, require_flag, require_share
from fastroc.core.result import Result
from fastroc.core.tables import records_table
from fastroc.engine import paired_bootstrap
from fastroc.engine.estimates import AUC_RULES
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Scorer
from fastroc.figures.area import Auc
from fastroc.figures.figure import Figure
from fastroc.figures.partial_area import PartialAuc, checked_range
from fastroc.figures.precision import AveragePrecision
from fastroc.inference.bootstrap import walks
from fastroc.inference.bootstrap.stratified import Resampling
from fastroc.inference.delong import require_two
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.inference.variance import Design
from fastroc.results.evaluation.tables import METHODS, Plan
from fastroc.results.roc import Roc
from fastroc.summary.block import Mass
from fastroc.summary.summary import require_classes

FIGURES = get_args(TestedFigure)
TEST_PARAMETERS = {
    "baseline": "The model that the others are compared with. Without it, every pair is compared.",
    "figure": '"auc", "partial_auc" or "average_precision". It fills the columns `auc` and '
    "`other_auc`. `evaluate` compares every other figure.",
    "fpr": 'For "partial_auc": the range of the false positive rate.',
    "tpr": 'For "partial_auc": the range of the true positive rate.',
    "standardize": 'For "partial_auc": rescale so that chance is 0.5 and a perfect score 1.',
    "method": '"influence" is the paired t test that `evaluate` uses, and the default. "delong" is '
    'the published test of the AUC. "bootstrap" takes the variance from resamples, and is also '
    "chosen by giving `resamples` or `seed`.",
}


@documented_with(TEST_PARAMETERS)
class Comparison(Result):
    """Several scores of the same rows, kept for any number of tests. Make one with `paired`.

    Attributes
    ----------
    names
        The names of the scores.
    clustered
        Whether the rows came with clusters.

    Examples
    --------
    >>> fastroc.paired("label", ["new", "old"], data=frame).names
    ('new', 'old')
    """

    def __init__(self, rows: Dataset, names: Sequence[str]) -> None:
        self._rows, self.names = rows, tuple(names)
        self.clustered = bool(rows.shape.layout.key_types)

    @functools.cached_property
    def _rocs(self) -> list[Roc]:
        return list(map(Roc, self._rows.summaries()))

    @property
    def rocs(self) -> dict[str, Roc]:
        """A `Roc` for each score. Their own intervals take the rows as independent."""
        return dict(zip(self.names, self._rocs, strict=True))

    def table(
        self,
        baseline: str | None = None,
        level: float = 0.95,
        figure: TestedFigure = "auc",
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardize: bool = False,
        weight_kind: WeightKind | None = None,
        method: TestMethod | None = None,
        resamples: int | None = None,
        seed: int | None = None,
    ) -> pa.Table:
        """Return a row for each pair of models, or for each against the baseline, as `compare`.

        Raises
        ------
        InputError
            If a class has fewer than 2 rows or clusters.

        Examples
        --------
        >>> comparison = fastroc.paired("label", ["new", "old"], data=frame)
        >>> comparison.table(figure="average_precision")["model"].to_pylist()
        ['new']
        """
        pairs, level = pairs_of(self.names, baseline), require_share("level", level, ends=False)
        compared = figure_of(figure, fpr, tpr, standardize)
        resampling = resampling_of(method, figure, level, resamples, seed)
        plan, found = self._found(figure, compared, pairs, weight_kind)
        if resampling:
            method = "bootstrap"
            self._resample(plan, found, resampling)
        return dataclasses.replace(plan, level=level, method=method or plan.method).comparisons(
            found
        )

    def _resample(self, plan: Plan, found: Findings, resampling: Resampling) -> None:
        """Put the bootstrap's variances of the differences in place of the influences'."""
        assert found.variance is not None
        (figure,) = plan.figures
        followed = walks.AveragePrecision() if figure == AveragePrecision() else None
        draws = paired_bootstrap.resampled(
            self._rows, plan.design, followed or walks.Area(**vars(figure)), resampling
        )
        for (a, b), own in zip(plan.pairs, found.variance[0, 0, len(self.names) :], strict=True):
            variance, (squares, noise, *_) = (draws[:, a] - draws[:, b]).var(ddof=1), own
            own[:3] = variance, noise * (variance / squares) ** 2 if noise else 0, variance

    def auc_interval(
        self,
        model: str,
        level: float = 0.95,
        method: AucRule = "wilson",
        *,
        weight_kind: WeightKind | None = None,
    ) -> Estimate:
        """Return one model's AUC, with an interval that allows for any clusters.

        Parameters
        ----------
        model
            The name of the score.
        method
            "wilson", "logit" or "delong", as for `Roc.auc_interval`.

        Raises
        ------
        InputError
            If a class has fewer than 2 rows or clusters.

        Examples
        --------
        >>> comparison = fastroc.paired("label", ["new", "old"], data=frame, cluster="user")
        >>> comparison.auc_interval("new").method
        'wilson'
        """
        level, place = checked_interval(level, method), _place(self.names, "model", model)
        plan, found = self._found("auc", Auc(), [], weight_kind)
        single = plan.single(found, 0, [place])
        assert single is not None
        return dataclasses.replace(single, rule=AUC_RULES[method]).estimate(level, method)

    def to_arrow(self) -> pa.Table:
        """Return each model's name and AUC. `table` gives the tests.

        Examples
        --------
        >>> fastroc.paired("label", ["new", "old"], data=frame).to_arrow().column_names
        ['model', 'auc']
        """
        return records_table(
            [
                {"model": n, "auc": roc.auc() if roc.positives and roc.negatives else None}
                for n, roc in self.rocs.items()
            ]
        )

    def _caption(self) -> str:
        return f"Comparison of {self._rows.shape.metadata.rows:,} rows: table() gives the tests"

    def _found(
        self, name: str, figure: Figure, pairs: Sequence[tuple[int, int]], weight_kind: str | None
    ) -> tuple[Plan, Findings]:
        """Refuses rows that cannot show their uncertainty."""
        metadata = self._rows.shape.metadata
        design = Design(
            known_weight_kind(metadata.weighted, metadata.weight_kind, weight_kind), self.clustered
        )
        job = Job(len(self.names), [[figure] * len(self.names)], design, pairs)
        (found,) = Scorer(self._rows, job).score(job, ()).hold()
        require_classes(metadata, Mass(*found.masses[0].tolist()))
        assert found.sizes is not None
        effective = "effective " * (self.clustered or design.sampled)
        require_two(
            found.sizes[0].tolist(), f"{effective}{'clusters' if self.clustered else 'rows'}"
        )
        if metadata.weighted and figure == Auc():
            # A weighted AUC's last bit depends on the order of the sums: report the summary's.
            found.values[0, 0] = [roc.auc() for roc in self._rocs]
        return Plan(
            self.names, (name,), (0,), (figure,), (figure.better,), tuple(pairs), (), None, design
        ), found

    def _class_variances(self, weight_kind: str | None) -> tuple[float, float]:
        """What the positives and the negatives add to the variance of the first two AUCs' gap."""
        variance = self._found("auc", Auc(), [(0, 1)], weight_kind)[1].variance
        assert variance is not None
        total, of_positives = variance[0, 0, -1, 2:].tolist()
        return of_positives, total - of_positives


def _place(names: tuple[str, ...], keyword: str, name: object) -> int:
    require_choice(keyword, str(name), names)
    return names.index(str(name))


def pairs_of(names: tuple[str, ...], baseline: str | None) -> list[tuple[int, int]]:
    if len(names) < 2:
        raise InputError("a comparison needs at least two scores: name another")
    if baseline is None:
        return list(itertools.combinations(range(len(names)), 2))
    other = _place(names, "baseline", baseline)
    return [(model, other) for model in range(len(names)) if model != other]


def figure_of(name: str, fpr: object, tpr: object, standardize: bool) -> Figure:
    require_choice("figure", name, FIGURES)
    standardize = require_flag("standardize", standardize)
    if name == "partial_auc":
        return PartialAuc(*checked_range(fpr, tpr), standardize)
    if fpr is not None or tpr is not None or standardize:
        given = "fpr" if fpr is not None else "tpr" if tpr is not None else "standardize"
        raise InputError(Option(given), " needs ", Option("figure", "partial_auc"))
    return Auc() if name == "auc" else AveragePrecision()


def resampling_of(
    method: str | None, figure: str, level: float, resamples: int | None, seed: int | None
) -> Resampling | None:
    """Check the method of a test. Returns None unless it is the bootstrap."""
    if method is not None:
        require_choice("method", method, (*METHODS, "bootstrap"))
    if method == "delong" and figure != "auc":
        raise InputError(Option("method", method), f" tests the AUC, and not the {figure}")
    return Resampling.if_asked(
        "influence" if method == "delong" else method, level, resamples, seed
    )


def checked_interval(level: float, method: str) -> float:
    require_choice("method", method, tuple(AUC_RULES))
    return require_share("level", level, ends=False)
