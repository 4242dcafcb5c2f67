"""Summaries that merge, and come back from files."""

from __future__ import annotations

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, Unpack, overload

from fastroc.core.docstrings import documented_with
from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Options, SummaryKeywords
from fastroc.execution.budget import Budget
from fastroc.inputs.files import File, list_files
from fastroc.inputs.labelling.labels import Labels
from fastroc.results.confusion_table import ConfusionTable, merged_tables
from fastroc.results.evaluation.of_summaries import key_names
from fastroc.results.roc import Roc, summaries_of
from fastroc.results.summaries import Summaries
from fastroc.summary import loading, storage
from fastroc.summary.builders import building
from fastroc.summary.keyed import storage as keyed_storage
from fastroc.summary.keyed.collector import Merger
from fastroc.summary.loading import Saved
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Ledger
from fastroc.summary.summary import Summary

__all__ = ["Saved", "load", "load_each", "load_summaries", "merge"]

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
UNNAMED = "score"  # what a summary with no name is called when it stands alone

UNUSED = "No effect here. It is accepted so that one set of keywords serves every call."
_FIXED = "If given, it must be what the summaries were built with."
_of_summaries = documented_with(
    {"pos_label": _FIXED, "direction": _FIXED, "missing": UNUSED, "csv": UNUSED},
    {"direction": None},
)


@overload
def merge(rocs: Iterable[Roc] | Mapping[Any, Roc], **keywords: Unpack[SummaryKeywords]) -> Roc: ...
@overload
def merge(rocs: Iterable[Summaries], **keywords: Unpack[SummaryKeywords]) -> Summaries: ...
@overload
def merge(rocs: Iterable[ConfusionTable]) -> ConfusionTable: ...
@_of_summaries
def merge(
    rocs: Iterable[Roc] | Iterable[Summaries] | Iterable[ConfusionTable],
    **keywords: Unpack[SummaryKeywords],
) -> Roc | Summaries | ConfusionTable:
    """Return the summary of all these summaries' rows together.

    Parameters
    ----------
    rocs
        `Roc`s, `Summaries` or `ConfusionTable`s, of separate rows. Listing the very same object
        again repeats its rows.

    Returns
    -------
    Roc, Summaries or ConfusionTable
        What one call on all the rows would give.

    Raises
    ------
    InputError
        If two of them hold the same saved summary, or if they differ in labels, direction,
        weights, keys or being approximate.

    Examples
    --------
    >>> monday, tuesday = fastroc.roc([0, 1], [0.1, 0.35]), fastroc.roc([0, 1], [0.4, 0.8])
    >>> fastroc.merge([monday, tuesday]).auc()
    0.75
    """
    if not isinstance(rocs, Iterable):
        raise InputError(f"expected a list of Rocs, not a {type(rocs).__name__}")
    rest: Iterator[Any] = iter(rocs.values() if isinstance(rocs, Mapping) else rocs)
    first = list(itertools.islice(rest, 1))
    if first and isinstance(first[0], Summaries):
        return _merged_keyed(itertools.chain(first, rest), keywords)
    if first and isinstance(first[0], ConfusionTable):
        return merged_tables(itertools.chain(first, rest))
    ledger = Ledger()

    def entered(number: int, summary: Summary) -> Summary:
        ledger.enter(f"rocs[{number}]", summary.metadata.origins)
        return summary

    summaries = (entered(*each) for each in enumerate(summaries_of(itertools.chain(first, rest))))
    merged = building.merged(summaries, options_of(keywords))
    require_agreeing(merged.metadata, keywords)
    return Roc(storage.set_origins(merged, ledger.origins))


def _merged_keyed(given: Iterable[object], keywords: Mapping[str, Any]) -> Summaries:
    options = options_of(keywords)
    merger = Merger(options, Budget.of(options.memory or STREAM_MEMORY))
    for number, each in enumerate(given):
        if not isinstance(each, Summaries):
            raise InputError(f"expected only Summaries, but one is a {type(each).__name__}")
        for summary in each._models.values():
            require_agreeing(summary.metadata, keywords)
            merger.add(f"rocs[{number}]", summary)
    return Summaries(merger.summaries())


@_of_summaries
def load(path: Paths, **keywords: Unpack[SummaryKeywords]) -> Roc:
    """Read what `Roc.save` wrote. Several files of one model are merged, and so are any slices.

    Parameters
    ----------
    path
        Files, folders, globs or URIs.

    Returns
    -------
    Roc
        The summary of all the files' rows.

    Raises
    ------
    InputError
        If a file is missing or damaged, if one is a copy or a part of another, or if they
        are of different score columns or cannot be merged.

    Examples
    --------
    >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).save("monday.roc")
    >>> fastroc.load("monday.roc").auc()
    0.75
    """
    saved = [each for file in _files_at(path) for each in loading.saved_in(file)]
    names = sorted(filter(None, {each.metadata.name for each in saved}))
    if len(names) > 1:
        raise InputError(
            f"these are summaries of different scores ({', '.join(map(repr, names))}): use "
            "load_each, and pass its result to merge if they are one model's"
        )
    return load_groups({UNNAMED: saved}, keywords)[UNNAMED]


@_of_summaries
def load_each(path: Paths, **keywords: Unpack[SummaryKeywords]) -> dict[str, Roc]:
    """Read saved summaries of several models, and merge only those of the same score column.

    Parameters
    ----------
    path
        Files, folders, globs or URIs.

    Returns
    -------
    dict of str to Roc
        A summary for each score column. Those that were built from arrays have no column
        name: they stay apart, named by their files. One that stands alone is "score".

    Raises
    ------
    InputError
        As `load` does.

    Examples
    --------
    >>> fastroc.roc([0, 1], [0.1, 0.4]).save("champion.roc")
    >>> fastroc.roc([0, 1], [0.3, 0.2]).save("challenger.roc")
    >>> rocs = fastroc.load_each(["champion.roc", "challenger.roc"])
    >>> {name: roc.auc() for name, roc in rocs.items()}
    {'champion': 1.0, 'challenger': 0.0}
    """
    return load_groups(files_by_score(_files_at(path)), keywords)


@_of_summaries
def load_summaries(
    path: Paths, *, by: str | Sequence[str] | None = None, **keywords: Unpack[SummaryKeywords]
) -> Summaries:
    """Read what `Summaries.save` wrote, and merge the files model by model and slice by slice.

    Parameters
    ----------
    path
        Files, folders, globs or URIs. What `Roc.save` wrote is a summary with no keys.
    by
        Keep only these keys, which makes the summaries smaller. The files' others may then differ.

    Returns
    -------
    Summaries
        Those of all the files' rows. A model need not be in every file.

    Raises
    ------
    InputError
        If a file is missing or damaged, if one is a copy or a part of another, or if they differ
        in keys, labels, direction, weights or being approximate.

    Examples
    --------
    >>> for part in (0, 1):
    ...     fastroc.summaries("label", "new", data=frame[part::2], by="country").save(f"{part}.roc")
    >>> fastroc.load_summaries("*.roc").rows
    1000
    """
    keys = None if by is None else key_names(by, None)[0]
    return load_keyed_groups(files_by_score(_files_at(path)), keywords, keys)


def files_by_score(files: Sequence[File], join_unnamed: bool = False) -> dict[str, list[Saved]]:
    """The saved summaries of each model."""
    saved = [each for file in files for each in loading.saved_in(file)]
    stems = [PurePath(each.file.name).stem for each in saved]
    uses = Counter(each.metadata.name or stem for each, stem in zip(saved, stems, strict=True))
    groups = defaultdict(list)
    for each, stem in zip(saved, stems, strict=True):
        if each.metadata.name:
            groups[each.metadata.name].append(each)
        elif join_unnamed or len(files) == 1:
            groups[UNNAMED].append(each)
        else:
            groups[stem if uses[stem] == 1 else each.file.name].append(each)
    return dict(groups)


def load_groups(groups: Mapping[str, list[Saved]], keywords: Mapping[str, Any]) -> dict[str, Roc]:
    """Merge each group of saved summaries. The groups share the memory limit."""
    options, rocs = options_of(keywords), {}
    for name, saved in groups.items():
        require_agreeing(saved[0].metadata, keywords)
        rocs[name] = Roc(loading.load(saved, options, len(groups)))
    return rocs


def load_keyed_groups(
    groups: Mapping[str, list[Saved]],
    keywords: Mapping[str, Any],
    keys: Sequence[str] | None = None,
) -> Summaries:
    options = options_of(keywords)
    for saved in groups.values():
        require_agreeing(saved[0].metadata, keywords)
    return Summaries(loading.load_keyed(groups, options, keys=keys))


def save_repeatably(
    summary: Roc | Summaries, path: str | os.PathLike[str], recipe: str | None
) -> None:
    """As its `save`, but a rerun of the same `recipe` writes a copy, and not a new shard."""
    if isinstance(summary, Roc):
        storage.save(summary._summary, path, recipe)
    else:
        keyed_storage.save(list(summary._models.values()), path, recipe)


def _files_at(path: Paths) -> list[File]:
    paths = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    for each in paths:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"expected the path of a saved summary, not a {type(each).__name__}")
    return list_files(paths)


def options_of(keywords: Mapping[str, Any]) -> Options:
    for name in ("where", "join", "on"):
        if keywords.get(name) is not None:
            raise InputError(Option(name), " needs a table of rows, and a summary holds none")
    return Options.of(keywords)


def require_agreeing(metadata: Metadata, keywords: Mapping[str, Any], model: str = "") -> None:
    """Keywords that shape a summary cannot change it afterwards, and must not seem to."""
    pos_label = Labels.of(Options.of({"pos_label": keywords.get("pos_label")})).pos_label
    for name in "ignore_label", "missing_label":
        if keywords.get(name) is not None:
            raise InputError(Option(name), " needs the rows: give it where the summary is built")
    asked = keywords.get("direction") or {}
    if isinstance(asked, Mapping):
        asked = asked.get(model or metadata.name, metadata.scale.direction)
    if asked != metadata.scale.direction:
        raise InputError(
            "the summary was built with ", Option("direction", metadata.scale.direction)
        )
    own = 1 if metadata.labels.pos_label is None else metadata.labels.pos_label
    if pos_label is not None and not (
        metadata.labels.is_positive(pos_label) or Labels(pos_label=pos_label).is_positive(own)
    ):
        raise InputError("the summary was built with ", Option("pos_label", own))
