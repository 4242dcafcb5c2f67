"""The rows of an evaluation, once they are read, and all that can be made of them."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, Literal

from fastroc.api.kinds import Classes, OneLabel, Slicings, searched_columns
from fastroc.api.quantile_keys import with_edges
from fastroc.engine.class_pairs import ClassPairs, pairs_of_model
from fastroc.engine.keyed.tabulating import Form, tabulate_dataset
from fastroc.engine.search.surveying import Columns
from fastroc.engine.slices import dataset
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.job import Job
from fastroc.engine.targets.cells import Cells, Targets
from fastroc.engine.targets.scoring import of_target
from fastroc.inference.estimate import known_weight_kind
from fastroc.inference.variance import Design
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.labelling.labels import Labels
from fastroc.results.evaluation.asking import Asked, with_keys
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.tables import Plan
from fastroc.results.search.rounds import Searchable
from fastroc.results.summaries import Summaries


@dataclasses.dataclass(frozen=True)
class Study:
    kind: OneLabel
    rows: Dataset
    job: Job
    plan: Plan
    baseline: str | None
    keys: list[str]
    slicings: Slicings
    searched: Columns | None

    @classmethod
    def of(cls, kind: OneLabel, asked: Asked, more_keys: Mapping[str, Any] | None = None) -> Study:
        """Read the rows. `more_keys` are in no slicing, and are only kept for `summaries`."""
        given, options, has_queries = kind.given, kind.options, kind.given.query is not None
        weighted = given.sample_weight is not None and asked.level is not None
        clustered = has_queries or given.cluster is not None
        design = Design(known_weight_kind(weighted, options.weight_kind, None), clustered)
        setting = asked.setting(0 if given.classes is None else len(kind.targets), has_queries)
        job, plan = asked.planned(tuple(kind.models), design, setting)

        keys, slicings = slicings_of(given.by, given.each, given.data)
        keys |= {name: key for name, key in (more_keys or {}).items() if name not in keys}
        searched, matched = searched_columns(kind, asked)
        keys, searched = (with_edges(each, given.data, options) for each in (keys, searched))
        rows = dataset.read(*kind.request(keys, searched, setting, asked.baseline))
        types = rows.shape.layout.key_types
        job = dataclasses.replace(
            job,
            unscored=rows.has_unscored,
            counts=options.weight_kind == "counts",
            carried=rows.shape.carried,
        )
        plan = dataclasses.replace(
            plan, targets=kind.targets, cluster_type=types[-1] if clustered else None
        )
        plan = with_keys(plan, list(keys), types)
        columns = Columns(list(searched), len(keys), matched) if searched else None
        return cls(kind, rows, job, plan, asked.baseline, list(keys), slicings, columns)

    def evaluation(self, keep_rocs: bool | Literal["all"] = False) -> Evaluation:
        rows, job, plan, shape = self.rows, self.job, self.plan, self.rows.shape
        sections = self.kind.scored(rows, job, plan, self.slicings, keep_rocs is True)
        summaries = rows.summaries() if keep_rocs else []  # last, since they take memory to the end
        if sum(each.nbytes for each in sections[0].sliced) <= shape.budget.share // 4:
            for sliced in sections[0].sliced:
                sliced.hold()
        few = rows.few() if keep_rocs is True else None
        result = Evaluation(
            plan,
            sections,
            self.baseline,
            shape.metadata,
            shape.budget,
            summaries,
            few,
            rows.unmatched,
        )
        if self.searched:
            depth, progress = self.kind.given.depth, self.kind.options.progress
            result._searchable = Searchable(rows, job, plan, self.searched, depth, progress)
        return result

    def summaries(self) -> Summaries:
        """By all keys."""
        return Summaries(tabulate_dataset(self.rows, Form(self.plan.models, self.keys)))

    @property
    def _targets(self) -> Targets:
        return Targets(len(self.plan.targets), self.job.models, True)

    def of_class(self, number: int) -> Study:
        """One class against the rest, as one binary label, with no intervals."""
        job = dataclasses.replace(self.job, design=None, pairs=[], carried=0)
        scales = self._targets.scales(self.rows.shape)
        cells = Cells(job, scales, self._targets, range(number, number + 1))
        rows = self.rows.derived(functools.partial(of_target, cells), scales)
        metadata = dataclasses.replace(rows.shape.metadata, labels=Labels(frozenset([0, 1])))
        return dataclasses.replace(
            self,
            kind=OneLabel(self.kind.given, self.kind.options, self.kind.models),
            rows=dataclasses.replace(
                rows, shape=dataclasses.replace(rows.shape, metadata=metadata)
            ),
            job=job,
            plan=dataclasses.replace(self.plan, targets=(), pairs=(), level=None),
        )

    def class_pairs(self) -> list[ClassPairs]:
        """For each model, the true classes against those with the highest score."""
        assert isinstance(self.kind, Classes)
        return [
            pairs_of_model(self.rows, self._targets, model, self.kind.classes)
            for model in range(self.job.models)
        ]
