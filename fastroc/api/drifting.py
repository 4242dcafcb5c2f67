"""`drift`: have the scores moved?"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from fastroc.api.functions import rocs_of
from fastroc.api.kinds import keyed_request
from fastroc.api.quantile_keys import with_edges
from fastroc.api.saved import UNNAMED, files_by_score, load_groups, load_keyed_groups
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import STREAM_MEMORY, Keywords, Options, require_count
from fastroc.core.tables import arrow_table, thresholds_for_table
from fastroc.core.types import ColumnLike, DataLike
from fastroc.curves.bins import MOST_BINS
from fastroc.curves.drift import Scores, Shift, shift
from fastroc.engine.keyed.scoring import each_summary
from fastroc.engine.keyed.tabulating import Form, tabulate
from fastroc.engine.slices.findings import Findings
from fastroc.execution.budget import LIBRARIES
from fastroc.inference.variance import Design
from fastroc.inputs import frames
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.files import is_summary, list_files
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.source import Request
from fastroc.results.drift import FIGURES, Drift
from fastroc.results.evaluation.asking import Asked, with_keys
from fastroc.results.evaluation.columns import key_order, numbers, table_of
from fastroc.results.evaluation.tables import ALL, RESERVED
from fastroc.results.roc import Roc
from fastroc.results.summaries import Summaries
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.grouped import whole_of
from fastroc.summary.keyed.selection import Grouping, Selection
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.summary import Summary

_SIDES = ("reference", "current")


_Side = Roc | KeyedSummary


@documented
def drift(
    reference: Roc | Summaries | ColumnLike | DataLike,
    current: Roc | Summaries | ColumnLike | DataLike,
    bins: int = 10,
    *,
    score: ColumnLike | None = None,
    by: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Drift:
    """Return how far the current scores have moved from the reference: PSI and KS.

    No labels are needed. Each set is read once, and may be far larger than memory.

    Parameters
    ----------
    reference, current
        Each is a column of scores, a `Roc`, a `Summaries` or the path of saved ones. With `score`,
        it may also be anything that `data` takes elsewhere: a frame, files, a stream, or a Dask or
        Spark frame.
    bins
        The most bins for the PSI. They end at the reference's quantiles, and never split a tie.
    score
        The name of the score column, or of the model among saved summaries.
    by
        The name of a key, or a list of names that are crossed. Each slice is compared with the
        same slice of the reference, in bins of its own.
    sample_weight
        The name of a column of weights.
    pos_label
        It has no effect, since labels play no part.

    Raises
    ------
    InputError
        If a set has no rows or a missing score, or `by` is asked of summaries without those keys.

    Examples
    --------
    >>> fastroc.drift(frame[:500], frame[500:], score="new", by="country")
    Drift of the current scores from the reference
    slice          PSI  chance      KS  chance  reference rows  current rows
    all         0.0270  0.0677  0.0500  0.0859             500           500
    country=US  0.1269  0.2173  0.0759  0.1539             149           163
    country=FR  0.0728  0.1970  0.0528  0.1466             184           161
    country=DE  0.0710  0.1974  0.0885  0.1467             167           176
    chance: with no drift, a figure is above this once in 20 times.
    """
    options = Options.of(keywords)
    require_count("bins", bins, 2, MOST_BINS)
    given = [_loaded(side, score, by, options) for side in (reference, current)]
    if saved := [side for side in given if isinstance(side, _Side)]:
        _refuse_for_summaries(saved, by, sample_weight, options)
        direction = (
            saved[0].direction if isinstance(saved[0], Roc) else saved[0].metadata.scale.direction
        )
        options = dataclasses.replace(options, direction=direction, directions=())
    options = options.without_labels()
    if options.memory or score is not None:  # columns in memory have no limit of their own
        options = dataclasses.replace(options, memory=_for_each_step(options.memory))
    keys_read: dict[str, Any] = {}
    sides = [
        _read(side, name, score, by, sample_weight, options, keys_read)
        for side, name in zip(given, _SIDES, strict=True)
    ]
    wholes = list(map(_whole, sides))
    before, now = (Scores.of(each, options) for each in wholes)
    for name, scores in zip(_SIDES, (before, now), strict=True):
        if not scores.mass:
            raise InputError(
                f"the {name} has no rows, or none with weight: there is no drift to find"
            )
    whole = shift(before, now, bins, options)
    keys, figures = pa.table({"slice": [ALL]}), [_figures(whole, before.mass, now.mass)]
    if by is not None:
        keys, more = _by_slice(
            [side for side in sides if not isinstance(side, Roc)], by, bins, options
        )
        figures += more
    columns = {name: thresholds_for_table(column) for name, column in whole.bins.items()}
    return Drift(
        whole.psi,
        whole.ks,
        whole.psi_by_chance,
        whole.ks_by_chance,
        before.mass,
        now.mass,
        sum(each.metadata.dropped for each in wholes),
        sum(each.metadata.filtered for each in wholes),
        whole.exact,
        arrow_table(columns),
        _slices_table(keys, figures),
    )


def _for_each_step(memory: int | None) -> int:
    """Half of what the libraries leave, since each step's result is held during the next."""
    memory = memory or STREAM_MEMORY
    return (memory + LIBRARIES * (memory > LIBRARIES)) // 2


def _loaded(side: object, score: object, by: object, options: Options) -> Any:
    """Summaries as those of one model, and anything else as it is."""
    if isinstance(side, Summaries):
        return side._models[_chosen(side.models, score)]
    if not frames.are_paths(side) or not is_summary((files := list_files(side))[0]):
        return side
    models = files_by_score(files, join_unnamed=True)
    model = _chosen(list(models), score)
    limits = {"memory": options.memory, "temp_dir": options.temp_dir, "threads": options.threads}
    if by is None:
        return load_groups({model: models[model]}, limits)[model]
    return load_keyed_groups({model: models[model]}, limits)._models[model]


def _chosen(models: Sequence[str], score: object) -> str:
    if len(models) == 1 and (score is None or UNNAMED in models):
        return models[0]
    if not isinstance(score, str) or score not in models:
        raise InputError(
            f"the summaries are of {', '.join(map(repr, models))}: choose one, as with ",
            Option("score", models[0]),
        )
    return score


def _refuse_for_summaries(
    saved: Sequence[_Side], by: ColumnLike | None, weights: object, options: Options
) -> None:
    """Keywords for rows apply to the set that has rows, but slices need keys in both."""
    given = {"sample_weight": weights, "where": options.where, "join": options.join}
    given = given if len(saved) == len(_SIDES) else {}
    has_keys = all(not isinstance(side, Roc) and side.directory.names for side in saved)
    for name, value in {**given, "by": None if has_keys else by}.items():
        if value is not None:
            raise InputError(Option(name), " needs rows, and a summary has none: pass the rows")


def _read(
    side: object,
    name: str,
    score: object,
    by: ColumnLike | None,
    weights: object,
    options: Options,
    keys_read: dict[str, Any],
) -> _Side:
    """The first set to be read fills `keys_read`, so that its quantiles cut the other too."""
    if isinstance(side, _Side):
        return side
    if score is None and (frames.are_paths(side) or by is not None or weights is not None):
        raise InputError("name the column of scores in both sets, as with ", Option("score", "s"))
    if score is None:
        return rocs_of(Request(None, {name: side}, unlabelled=True), options)[0]
    if side is None:
        raise InputError(f"the {name} is None: pass its rows, or a Roc")
    keys = list(by) if isinstance(by, list | tuple) else [by]
    for keyword, columns in {"score": [score], "by": keys, "sample_weight": [weights]}.items():
        if not all(c is None or frames.is_name(c) or is_distributed(c) for c in columns):
            raise InputError(Option(keyword), " must be a name, to be looked up in both sets")
    request = Request(None, {name: score}, weights, data=side, unlabelled=True)
    if by is None:
        return rocs_of(request, options)[0]
    named, _ = slicings_of(by, None, side)
    named = with_edges(named | keys_read, side, options)
    keys_read.update((name, key) for name, key in named.items() if isinstance(key, str))
    return tabulate(keyed_request(request, named), options, Form([name], list(named)))[name]


def _whole(side: _Side) -> Summary:
    return (
        side._summary if isinstance(side, Roc) else Selection([side]).as_summary(0, whole_of(side))
    )


def _figures(found: Shift | None, before: float, now: float) -> tuple[Any, ...]:
    """Those of `FIGURES`, and a note."""
    if found is None:
        lacking = "the reference" if now else "the current set" if before else "either set"
        return None, None, None, None, before, now, f"no rows in {lacking}"
    return found.psi, found.psi_by_chance, found.ks, found.ks_by_chance, before, now, None


def _by_slice(
    sides: Sequence[KeyedSummary], by: object, bins: int, options: Options
) -> tuple[pa.Table, list[tuple[Any, ...]]]:
    """The names and keys of "all" and of the slices, and the slices' figures.

    The reference's slices come in the order of their keys, and then the new ones.
    """
    names = list(slicings_of(by, None, data=True)[0])
    own = [Selection([side]).keys(names) for side in sides]
    slices, groups = Directory.joined(own).distinct()
    grouping = Grouping(slices, np.split(groups, [own[0].length]))
    quiet, figures = dataclasses.replace(options, progress=False), []
    for _, summaries in each_summary(sides, grouping):
        before, now = (Scores.of(each, options) for each in summaries)
        found = shift(before, now, bins, quiet) if before.mass and now.mass else None
        figures.append(_figures(found, before.mass, now.mass))
    is_new = ~np.isin(np.arange(slices.length), grouping.groups[0])
    order = key_order([numbers(is_new), *map(slices.column, names)]).to_numpy().astype(np.int64)
    _, plan = Asked("auc").planned(("",), Design())
    plan = with_keys(plan, names, slices.types, RESERVED | set(FIGURES))
    named = Findings.of_keys(slices.keys, slices.gaps)
    tables = (
        plan.leading((), Findings.of_keys([], slices.gaps), np.zeros(1, int)),
        plan.leading(range(len(names)), named, order),
    )
    return pa.concat_tables(map(table_of, tables)), [figures[place] for place in order]


def _slices_table(table: pa.Table, figures: Sequence[tuple[Any, ...]]) -> pa.Table:
    *values, notes = zip(*figures, strict=True)
    for name, column in zip(FIGURES, values, strict=True):
        table = table.append_column(
            name, pa.array(column, None if "rows" in name else pa.float64())
        )
    return table.append_column("note", pa.array(notes, pa.string()))
