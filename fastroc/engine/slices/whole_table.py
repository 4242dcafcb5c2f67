"""The whole table: all rows first, since a slice's figure may depend on them; then each slicing."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from fastroc.engine.slices.backgrounds import add_backgrounds
from fastroc.engine.slices.carrying import carrying
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.job import Job, Shared
from fastroc.engine.slices.scoring import Scorer, Sliced


def score_together(
    data: Dataset, job: Job, slicings: Sequence[tuple[int, ...]], keep_rows: bool
) -> list[Sliced]:
    overall, job, scorer = score_all_rows(data, job, bool(slicings))
    job = dataclasses.replace(job, large_clusters=job.clustered)
    sliced = [scorer.score(job, slicing, keep_rows) for slicing in slicings]
    del scorer  # and the rows that it holds
    for each in sliced:
        add_backgrounds(data, job, each)
    return [overall, *sliced]


def score_all_rows(data: Dataset, job: Job, has_slices: bool) -> tuple[Sliced, Job, Scorer]:
    """Their findings; and the job for slices, with the scorer whose rows carry what that needs."""
    scorer, own = Scorer(data, job), len(job.figures)
    figures = {f: figure.shared for f, figure in job.sharing.items() if has_slices}
    extra = [[figure] * job.models for figure in figures.values()]
    first = dataclasses.replace(job, figures=[*job.figures, *extra], kept_fits=len(extra))
    overall = scorer.score(first, ())
    if figures:
        (found,) = overall.hold()
        overall.replace(found.without_figures(range(own, own + len(extra))))
        job = job.given(dict(zip(figures, found.fits, strict=True)))
    if figures and found.variance is not None:
        shared = {
            f: Shared(figure, found.fits[i], found.masses.T, found.variance[0, own + i, :, 0])
            for i, (f, figure) in enumerate(figures.items())
        }
        job = dataclasses.replace(job, shared=shared)
        if job.clustered:
            scorer = Scorer(carrying(scorer.dealer, list(shared.values())), job)
    return overall, job, scorer
