"""`drift`: have the scores moved?"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Unpack

from fastroc.api.evaluating import evaluation_of
from fastroc.api.functions import rocs_of
from fastroc.api.summaries import UNNAMED, files_by_score, load_groups
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import STREAM_MEMORY, Keywords, Options, require_count
from fastroc.core.tables import arrow_table, readable, thresholds_for_table
from fastroc.core.types import Array, ColumnLike, DataLike
from fastroc.curves.bins import MOST_BINS
from fastroc.curves.drift import Scores, Shift, shift
from fastroc.execution.budget import LIBRARIES, Budget
from fastroc.execution.spill import SpillFile
from fastroc.inputs import frames
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.files import is_summary, list_files
from fastroc.inputs.source import Request
from fastroc.results.drift import FIGURES, Drift
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.tables import ALL
from fastroc.results.roc import Roc

_SIDES = ("reference", "current")


class _Side(NamedTuple):
    whole: Roc
    sliced: Evaluation | None = None


@documented
def drift(
    reference: Roc | ColumnLike | DataLike,
    current: Roc | ColumnLike | DataLike,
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
        Each is a column of scores, a `Roc` or the path of saved ones. With `score`, it may also be
        anything that `data` takes elsewhere: a frame, files, a stream, or a Dask or Spark frame.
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
        If a set has no rows or a missing score, or `by` is asked of summaries, which have no keys.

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
    given = [_loaded(side, score, options) for side in (reference, current)]
    if rocs := [side for side in given if isinstance(side, Roc)]:
        _refuse_for_summaries(len(rocs) == 2, by, sample_weight, options)
        options = dataclasses.replace(options, direction=rocs[0].direction, directions=())
    options = dataclasses.replace(options.without_labels(), memory=_for_each_step(options.memory))
    sides = [
        _read(side, name, score, by, sample_weight, options)
        for side, name in zip(given, _SIDES, strict=True)
    ]
    before, now = (Scores.of(side.whole._summary, options) for side in sides)
    for name, scores in zip(_SIDES, (before, now), strict=True):
        if not scores.mass:
            raise InputError(
                f"the {name} has no rows, or none with weight: there is no drift to find"
            )
    whole = shift(before, now, bins, options)
    figures = {ALL: _figures(whole, before.mass, now.mass)}
    evaluations = [side.sliced for side in sides if side.sliced is not None]
    if evaluations:
        figures |= _by_slice(evaluations[0], evaluations[1], bins, options)
    columns = {name: thresholds_for_table(column) for name, column in whole.bins.items()}
    return Drift(
        whole.psi,
        whole.ks,
        whole.psi_by_chance,
        whole.ks_by_chance,
        before.mass,
        now.mass,
        sum(side.whole.dropped for side in sides),
        sum(side.whole.filtered for side in sides),
        whole.exact,
        arrow_table(columns, "Bins"),
        _slices_table(evaluations, figures),
    )


def _for_each_step(memory: int | None) -> int:
    """Half of what the libraries leave, since each step's result is held during the next."""
    memory = memory or STREAM_MEMORY
    return (memory + LIBRARIES * (memory > LIBRARIES)) // 2


def _loaded(side: object, score: object, options: Options) -> Any:
    """Saved summaries as a `Roc`, and anything else as it is."""
    if not frames.are_paths(side) or not is_summary((files := list_files(side))[0]):
        return side
    models = files_by_score(files, join_unnamed=True)
    if len(models) == 1 and (score is None or UNNAMED in models):
        (score,) = models
    if not isinstance(score, str) or score not in models:
        raise InputError(
            f"the saved summaries are of {', '.join(map(repr, models))}: choose one, as with ",
            Option("score", next(iter(models))),
        )
    limits = {"memory": options.memory, "temp_dir": options.temp_dir, "threads": options.threads}
    return load_groups({score: models[score]}, limits)[score]


def _refuse_for_summaries(
    both: bool, by: ColumnLike | None, weights: object, options: Options
) -> None:
    """Keywords for rows apply to the set that has rows, but slices need them in both."""
    for_rows = {"sample_weight": weights, "where": options.where, "join": options.join}
    for name, value in {"by": by, **(for_rows if both else {})}.items():
        if value is not None:
            raise InputError(Option(name), " needs rows, and a summary has none: pass the rows")


def _read(
    side: object, name: str, score: object, by: ColumnLike | None, weights: object, options: Options
) -> _Side:
    if isinstance(side, Roc):
        return _Side(side)
    if score is None and (frames.are_paths(side) or by is not None or weights is not None):
        raise InputError("name the column of scores in both sets, as with ", Option("score", "s"))
    if score is None:
        return _Side(rocs_of(Request(None, {name: side}, unlabelled=True), options)[0])
    if side is None:
        raise InputError(f"the {name} is None: pass its rows, or a Roc")
    keys = list(by) if isinstance(by, list | tuple) else [by]
    for keyword, columns in {"score": [score], "by": keys, "sample_weight": [weights]}.items():
        if not all(c is None or frames.is_name(c) or is_distributed(c) for c in columns):
            raise InputError(Option(keyword), " must be a name, to be looked up in both sets")
    request = Request(None, {name: score}, weights, data=side, unlabelled=True)
    if by is None:
        return _Side(rocs_of(request, options)[0])
    sliced = evaluation_of(request, options, "base_rate", by, keep_rocs=True)
    return _Side(sliced.rocs[name], sliced)


def _figures(found: Shift | None, before: float, now: float) -> tuple[Any, ...]:
    """Those of `FIGURES`, and a note."""
    if found is None:
        lacking = "the reference" if now else "the current set" if before else "either set"
        return None, None, None, None, before, now, f"no rows in {lacking}"
    return found.psi, found.psi_by_chance, found.ks, found.ks_by_chance, before, now, None


class _Keeper:
    """Holds arrays in memory while there is room, and the rest on disk."""

    def __init__(self, options: Options) -> None:
        self.room, self.folder = Budget.of(options.memory or STREAM_MEMORY).share, options.temp_dir

    @functools.cached_property
    def file(self) -> SpillFile:
        return SpillFile(self.folder)

    def __call__(self, array: Array) -> object:
        self.room -= array.nbytes
        return array.copy() if self.room >= 0 else self.file.write(array)


def _slices_of(evaluation: Evaluation, options: Options) -> Iterator[tuple[str, Scores]]:
    for name, _, roc in evaluation.iter_rocs():
        if name != ALL:
            yield name, Scores.of(roc._summary, options)


def _by_slice(
    reference: Evaluation, current: Evaluation, bins: int, options: Options
) -> dict[str, tuple[Any, ...]]:
    """The slices come in no order, so the reference's wait for their partners."""
    keep, figures = _Keeper(options), {}
    waiting = {name: scores.kept(keep) for name, scores in _slices_of(reference, options)}
    quiet = dataclasses.replace(options, progress=False)
    for name, now in _slices_of(current, options):
        before = waiting.pop(name, None)
        found = shift(before, now, bins, quiet) if before and before.mass and now.mass else None
        figures[name] = _figures(found, before.mass if before else 0, now.mass)
    return figures | {name: _figures(None, before.mass, 0) for name, before in waiting.items()}


def _slices_table(
    evaluations: Sequence[Evaluation], figures: dict[str, tuple[Any, ...]]
) -> pa.Table:
    """The reference's slices in the order of their keys, and then the new ones."""
    table = _slice_keys(evaluations) if evaluations else pa.table({"slice": [ALL]})
    *values, notes = zip(*(figures[name] for name in table["slice"].to_pylist()), strict=True)
    for name, column in zip(FIGURES, values, strict=True):
        table = table.append_column(
            name, pa.array(column, None if "rows" in name else pa.float64())
        )
    table = table.append_column("note", pa.array(notes, pa.string()))
    return readable(table, "Slices", table.column_names[1 : -len(FIGURES) - 1])


def _slice_keys(evaluations: Sequence[Evaluation]) -> pa.Table:
    import pyarrow.compute as pc

    before, now = (
        pa.concat_tables(piece.select(["slice", *each.keys]) for piece in each.iter_tables())
        for each in evaluations
    )
    new = now.filter(pc.invert(pc.is_in(now["slice"], before["slice"])))
    try:
        both = pa.concat_tables([before, new], promote_options="permissive") if new else before
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(
            f"a key has one type in the reference and another in the current set ({error}): "
            "convert it to one type"
        ) from None
    return both.rename_columns([f"key_{n}" if n in FIGURES else n for n in both.column_names])
