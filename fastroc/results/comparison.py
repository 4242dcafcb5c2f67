"""`Comparison`: read the rows once, then test any of their scores against another."""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING, Any

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options, require_choice, require_share
from fastroc.engine import paired_bootstrap
from fastroc.engine.choice import distributed_job
from fastroc.engine.held import hold
from fastroc.engine.paired import Influences, influences
from fastroc.figures import partial_area
from fastroc.inference import differences, intervals
from fastroc.inference.bootstrap.stratified import Plan
from fastroc.inference.bootstrap.walks import Area, AveragePrecision
from fastroc.inference.delong import Spread
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.inputs.source import Request, Source
from fastroc.results.roc import Roc
from fastroc.summary.build.building import blank_metadata
from fastroc.summary.build.collector import Collector

if TYPE_CHECKING:
    import pyarrow as pa

FIGURES = ("auc", "partial_auc", "average_precision")


class Comparison:
    """Several scores of the same rows, held in memory. Make one with `paired`."""

    def __init__(self, request: Request, options: Options, with_rocs: bool = True) -> None:
        if distributed_job(request, options):
            raise InputError(
                "a paired or clustered analysis holds its rows in memory: collect the columns, "
                "or write them to files"
            )
        source = Source(request, options, hold=True)
        self.names, self._options = tuple(request.scores), options
        budget = source.budget.divided(2 * len(self.names))  # the held rows take the other half
        self._collectors = [
            Collector(metadata, options, budget)
            for metadata in blank_metadata(source)
            if with_rocs or metadata.weighted
        ]
        self._held = hold(source, self._collectors)

    @functools.cached_property
    def _rocs(self) -> list[Roc]:
        return [
            Roc(collector.summary(self._held.metadata.labels)) for collector in self._collectors
        ]

    @property
    def rocs(self) -> dict[str, Roc]:
        """A `Roc` for each score. Their own intervals take the rows as independent."""
        return dict(zip(self.names, self._rocs, strict=True))

    @property
    def clustered(self) -> bool:
        return self._held.clusters is not None

    def __repr__(self) -> str:
        return (
            f"<Comparison of {', '.join(map(repr, self.names))}: {self._held.metadata.rows:,} rows>"
        )

    def table(
        self,
        baseline: str | None = None,
        level: float = 0.95,
        figure: str = "auc",
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardize: bool = False,
        weight_kind: str | None = None,
        resamples: int = 2000,
        seed: int = 0,
        cautious: bool = False,
    ) -> pa.Table:
        """A row for each pair of models, or for each model against the baseline. See `compare`.

        `cautious` allows for rare rows on which the models differ, and which the sample missed.
        """
        pairs, plan = pairs_of(self.names, baseline), Plan.of(level, resamples, seed)
        followed = figure_of(figure, fpr, tpr, standardize)
        kind, rows = self._checked(weight_kind)
        if followed is None:
            models = [self._influences(model, kind) for model in range(len(self.names))]
            values, span = [model.auc for model in models], 1.0
            variances = [sum(models[a].variances(models[b])) for a, b in pairs]
        else:
            values = [
                roc.average_precision()
                if figure == "average_precision"
                else roc.partial_auc(fpr, tpr, standardize)
                for roc in self._rocs
            ]
            progress = self._options.progress is True
            draws = paired_bootstrap.resampled(self._held, kind, followed, plan, progress)
            variances = [float((draws[:, a] - draws[:, b]).var(ddof=1)) for a, b in pairs]
            worst, best = followed.limits()
            span = float(best - worst)
        tests = [
            differences.paired_test(
                values[a], values[b], Spread(variance, rows), plan.level, span, cautious
            )
            for (a, b), variance in zip(pairs, variances, strict=True)
        ]
        return differences.table_of([(self.names[a], self.names[b]) for a, b in pairs], tests)

    def auc_interval(
        self,
        model: str,
        level: float = 0.95,
        method: str = "wilson",
        *,
        weight_kind: str | None = None,
    ) -> Estimate:
        """One model's AUC with an interval that allows for the clusters, if there are any."""
        level = checked_interval(level, method)
        place = _place(self.names, "model", model)
        kind, rows = self._checked(weight_kind)
        own = self._influences(place, kind)
        return intervals.auc_estimate(own.auc, Spread(sum(own.variances()), rows), level, method)

    def _checked(self, weight_kind: str | None) -> tuple[str | None, float]:
        """The kind of the weights, and the independent rows of the smaller class."""
        kind = known_weight_kind(
            self._held.metadata.weighted, self._options.weight_kind, weight_kind
        )
        if kind:
            _ = self._rocs  # which refuse weights whose sum is not finite
        return kind, min(self._held.class_rows(kind))

    def _influences(self, model: int, weight_kind: str | None) -> Influences:
        found = influences(self._held, weight_kind, model)
        # A weighted AUC's last bit depends on the order of the sums: report the summary's.
        return found._replace(auc=self._rocs[model].auc()) if weight_kind else found


def _place(names: tuple[str, ...], keyword: str, name: Any) -> int:
    require_choice(keyword, str(name), names)
    return names.index(str(name))


def pairs_of(names: tuple[str, ...], baseline: str | None) -> list[tuple[int, int]]:
    if len(names) < 2:
        raise InputError("a comparison needs at least two scores: name another")
    if baseline is None:
        return list(itertools.combinations(range(len(names)), 2))
    other = _place(names, "baseline", baseline)
    return [(model, other) for model in range(len(names)) if model != other]


def figure_of(name: str, fpr: Any, tpr: Any, standardize: bool) -> Area | AveragePrecision | None:
    """What the bootstrap follows; None for the AUC, which needs none."""
    require_choice("figure", name, FIGURES)
    if name == "partial_auc":
        return Area(*partial_area.checked_range(fpr, tpr), bool(standardize))
    if fpr is not None or tpr is not None or standardize:
        given = "fpr" if fpr is not None else "tpr" if tpr is not None else "standardize"
        raise InputError(Option(given), " needs ", Option("figure", "partial_auc"))
    return None if name == "auc" else AveragePrecision()


def checked_interval(level: float, method: str) -> float:
    require_choice("method", method, intervals.METHODS)
    return require_share("level", level, ends=False)
