"""Run a job on summaries. Each model is scored alone, since a summary does not pair its rows."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.keyed.one_model import findings_in, fits_in, for_model
from fastroc.engine.slices.backgrounds import backgrounds_in
from fastroc.engine.slices.findings import BY_COLUMN, BY_MODEL, Findings
from fastroc.engine.slices.job import Job, Shared
from fastroc.figures.area import Auc
from fastroc.inference.variance import Design
from fastroc.summary.keyed.grouped import Grouped
from fastroc.summary.keyed.merged import Merged
from fastroc.summary.keyed.selection import Grouping
from fastroc.summary.keyed.slice_block import SliceBlock
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.keyed.windows import Windows
from fastroc.summary.summary import Summary


class ModelScorer:
    """Scores all the rows of one model, and then any groups of them."""

    def __init__(self, job: Job, model: int, design: Design | None, whole: Merged | None) -> None:
        """`whole` is all the rows. It may be None if no figure shares anything with them."""
        self._job, self._whole = dataclasses.replace(for_model(job, model), design=design), whole

    def overall(self) -> Findings:
        assert self._whole
        return findings_in(self._job, self._whole)

    @functools.cached_property
    def _for_slices(self) -> Job:
        job, whole = self._job, self._whole
        if not (figures := {f: each.shared for f, each in job.sharing.items()}):
            return job
        assert whole
        fits = dict(zip(figures, fits_in(whole, list(figures.values())), strict=True))
        job = job.given({f: [fit] for f, fit in fits.items()})
        if job.design is None:
            return job
        own = Job(1, [[figure] for figure in figures.values()], job.design)
        variance = findings_in(own, whole).variance
        assert variance is not None
        shared = {
            f: Shared(figures[f], [fits[f]], whole.totals, variance[0, i, :, 0])
            for i, f in enumerate(figures)
        }
        return dataclasses.replace(job, shared=shared)

    def in_groups(self, grouped: Grouped, windows: Windows | None = None) -> Findings:
        pieces = grouped.map(functools.partial(findings_in, self._for_slices), windows)
        return Findings.joined(list(pieces), ())

    def in_slicing(self, summary: KeyedSummary, groups: Array, count: int) -> Findings:
        wanted = backgrounds_in(self._job, count)
        found, plain = (
            self.in_groups(Grouped(summary, groups, count)),
            Job(1, [[Auc()]], self._job.design),
        )
        # Such a figure is the AUC of one class of the slice and the other class of the rest.
        for group, f in ((g, f) for g in np.flatnonzero(found.rows) for f in wanted):
            gives_positives = (groups == group) == wanted[f].takes_positives
            tidy = functools.partial(_one_class_each, gives_positives)
            (merged,) = Grouped(summary, np.minimum(groups, 0), 1, tidy=tidy).in_turn()
            own = findings_in(plain, merged)
            for name in ("values", "support", "variance", "doubt"):
                if (array := getattr(found, name)) is not None:
                    array[group, f] = getattr(own, name)[0, 0]
        return found


def _one_class_each(gives_positives: Array, slices: SliceBlock) -> SliceBlock:
    return slices.of_classes(gives_positives[slices.numbers], ~gives_positives[slices.numbers])


def side_by_side(job: Job, models: Sequence[Findings]) -> Findings:
    """Each model's findings of the same slices, as those of the whole job."""
    rows, masses = (
        np.stack([getattr(each, n) for each in models], axis=1) for n in ("rows", "masses")
    )
    largest = np.arange(len(rows)), rows.argmax(axis=1)
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in models], axis=2)
        for name in (*BY_MODEL, *BY_COLUMN, "unscored", "doubt")
        if getattr(models[0], name) is not None
    }
    found = models[0]._replace(rows=rows[largest], masses=masses[largest], **joined)
    if (rows != rows[:, :1]).any() or not np.allclose(masses, masses[:, :1], 1e-12, 0):
        found = found._replace(own_sizes=np.concatenate([rows[..., None], masses], axis=2))
    if found.variance is not None and job.pairs:
        # However two models' errors go together, that of their difference is at most their sum.
        errors = np.sqrt(found.variance)
        most = [(errors[:, :, one] + errors[:, :, other]) ** 2 for one, other in job.pairs]
        found = found._replace(variance=np.concatenate([found.variance, np.stack(most, 2)], axis=2))
    return found


def each_summary(
    summaries: Sequence[KeyedSummary], grouping: Grouping
) -> Iterator[tuple[int, list[Summary]]]:
    """Each group's number, and each model's summary of it."""
    count = grouping.directory.length
    by_model = (
        (
            each
            for merged in Grouped(summary, groups, count).in_turn()
            for each in merged.summaries()
        )
        for summary, groups in zip(summaries, grouping.groups, strict=True)
    )
    return enumerate(map(list, zip(*by_model, strict=True)))
