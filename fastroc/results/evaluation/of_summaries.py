"""An `Evaluation` from summaries, with keys or without."""

from __future__ import annotations

import dataclasses
import functools
import warnings
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fastroc.core.errors import InputError, Option, UnmatchedValueWarning
from fastroc.core.options import Options
from fastroc.engine.keyed.scoring import ModelScorer, each_summary, side_by_side
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Sliced
from fastroc.execution.budget import Budget
from fastroc.inference.estimate import known_weight_kind
from fastroc.inference.variance import Design
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.rows import UNLISTED, Rows
from fastroc.inputs.selecting.conditions import unmatched_text
from fastroc.results.evaluation.asking import Asked, with_keys
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.sections import Section
from fastroc.results.evaluation.tables import Plan
from fastroc.summary.block import Mass
from fastroc.summary.keyed.grouped import whole_of
from fastroc.summary.keyed.merged import Merged, merged_of
from fastroc.summary.keyed.selection import Grouping, Selection
from fastroc.summary.keyed.slice_block import DROPPED_ROWS, ROWS
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary, require_classes


def planned(
    asked: Asked, models: Mapping[str, Metadata], weight_kind: str | None
) -> tuple[Job, Plan, list[Design | None]]:
    """The job, the plan, and how each model's rows were sampled if that matters."""
    kinds = [
        known_weight_kind(each.weighted and asked.level is not None, each.weight_kind, weight_kind)
        for each in models.values()
    ]
    design = Design("sampling" if "sampling" in kinds else kinds[0])
    job, plan = asked.planned(tuple(models), design)
    designs = [Design(kind) if job.design else None for kind in kinds]
    return job, dataclasses.replace(plan, has_rows=False), designs


def evaluate_plain(
    summaries: Mapping[str, Summary], asked: Asked, weight_kind: str | None
) -> Evaluation:
    metadata = {name: each.metadata for name, each in summaries.items()}
    job, plan, designs = planned(asked, metadata, weight_kind)
    listed = [each.with_weight_kind(weight_kind) for each in summaries.values()]
    scorers = [ModelScorer(job, m, designs[m], merged_of(each)) for m, each in enumerate(listed)]
    budget, candidate = listed[0].budget, _first_candidate(plan, asked)
    overall = _overall(job, scorers, budget)
    return Evaluation(
        plan, [Section(plan, [overall])], asked.baseline, listed[candidate].metadata, budget, listed
    )


def selected(
    summaries: Mapping[str, KeyedSummary], where: object, weight_kind: str | None = None
) -> Selection:
    """It warns, as the reading of rows does, of values in `where` that nothing has."""
    options = Options.of({"where": where, "weight_kind": weight_kind})
    selection = Selection(
        [s.with_weight_kind(weight_kind) for s in summaries.values()], options.where
    )
    if selection.unmatched:
        warnings.warn(UnmatchedValueWarning(unmatched_text(selection.unmatched)), stacklevel=4)
    return selection


def key_names(by: object, each: object) -> tuple[list[str], list[tuple[int, ...]]]:
    keys, slicings = slicings_of(by, each, data=True)
    if any(not isinstance(column, str) or column != name for name, column in keys.items()):
        raise InputError(Option("by"), " and ", Option("each"), " must name keys of the summaries")
    return list(keys), slicings


def evaluate_keyed(
    summaries: Mapping[str, KeyedSummary],
    asked: Asked,
    by: object,
    each: object,
    where: object,
    weight_kind: str | None,
) -> Evaluation:
    metadata = {name: own.metadata for name, own in summaries.items()}
    job, plan, designs = planned(asked, metadata, weight_kind)
    if not any(own.rows for own in metadata.values()):
        require_classes(next(iter(metadata.values())), Mass(0, 0))
    (names, slicings), selection = key_names(by, each), selected(summaries, where, weight_kind)
    keys, listed = selection.keys(names), selection.summaries
    wholes: list[Merged] = list(map(whole_of, listed, selection.kept))
    scorers = [ModelScorer(job, model, designs[model], whole) for model, whole in enumerate(wholes)]
    sliced = [_overall(job, scorers, listed[0].budget)]
    for slicing in slicings:
        grouping = selection.grouping(keys.of_keys(slicing))
        sliced.append(_in_slicing(job, scorers, listed, slicing, grouping))
    rocs = [selection.as_summary(model, whole) for model, whole in enumerate(wholes)]
    gated = plan.pairs if asked.baseline is not None else ()
    unlike = tuple(pair for pair in gated if not selection.have_same_rows(*pair))
    plan = with_keys(dataclasses.replace(plan, unlike_pairs=unlike), names, keys.types)
    return Evaluation(
        plan,
        [Section(plan, sliced)],
        asked.baseline,
        rocs[_first_candidate(plan, asked)].metadata,
        listed[0].budget,
        rocs,
        unmatched=selection.unmatched,
    )


def _first_candidate(plan: Plan, asked: Asked) -> int:
    return int(asked.baseline is not None and plan.models[0] == str(asked.baseline))


def _overall(job: Job, scorers: Sequence[ModelScorer], budget: Budget) -> Sliced:
    return Sliced((), (), budget, [side_by_side(job, [each.overall() for each in scorers])])


def _in_slicing(
    job: Job,
    scorers: Sequence[ModelScorer],
    summaries: Sequence[KeyedSummary],
    slicing: tuple[int, ...],
    grouping: Grouping,
) -> Sliced:
    directory, count = grouping.directory, grouping.directory.length
    summaries[0].budget.require(count * job.slice_bytes, f"an evaluation of {count:,} slices")
    listed, models = np.zeros(count + 1, bool), []
    for scorer, summary, groups in zip(scorers, summaries, grouping.groups, strict=True):
        models.append(scorer.in_slicing(summary, groups, count))
        listed[groups[summary.counts[:, [ROWS, DROPPED_ROWS]].any(axis=1)]] = True
    gaps = directory.gaps_at(slicing) | np.where(listed[:count], 0, UNLISTED)
    found = side_by_side(job, models)._replace(keys=directory.keys, gaps=gaps)
    assert found.unscored is not None
    # A row with no partner in a join lacks the other table's keys, and so is in no slice.
    found.unscored[~listed[:count] & (directory.gaps > 0)] = 0
    sliced = Sliced(slicing, directory.types, summaries[0].budget, [found])
    examples = Rows.of_keys(directory.keys, gaps)
    sliced.summaries = functools.partial(_each_listed, summaries, grouping, examples)
    return sliced


def _each_listed(
    summaries: Sequence[KeyedSummary], grouping: Grouping, examples: Rows
) -> Iterator[tuple[Rows, list[Summary]]]:
    assert examples.gaps is not None
    for group, own in each_summary(summaries, grouping):
        if not examples.gaps[group] & UNLISTED:
            yield examples.take(np.array([group])), own
