"""The files and columns that a command scores."""

from __future__ import annotations

import dataclasses
import fnmatch
import functools
import os
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import fastroc
from fastroc.api.saved import Saved, files_by_score, load_groups, load_keyed_groups
from fastroc.cli.flags import COLUMNS, ROWS, argument, flag, switch
from fastroc.cli.printing.terminal import flush, note
from fastroc.cli.reading import Reading
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.pages import counted
from fastroc.inputs.files import File, class_files, is_summary, list_files
from fastroc.inputs.selecting.names import Catalog, is_pattern, named_scores

_PLUS = re.compile(r"(?<![:,])(?<![0-9][eE])\+")  # but not the sign of an edge, as in x:1e+3
_COMMA = re.compile(r",(?! *[-+.0-9]+(?:,|$))")  # but not one between edges, as in age:18,65


@dataclasses.dataclass(kw_only=True)
class Inputs(Reading):
    paths: Annotated[
        list[str] | None,
        argument(
            "FILE...",
            "Parquet, CSV, Arrow, JSON, .xlsx, .npy, .npz or zip files; folders, globs, "
            "URIs or tables; - for standard input; or, where no rows are needed, saved summaries.",
        ),
    ] = None
    label: Annotated[
        str | None, flag(COLUMNS, "COLUMN", "The true classes, by name or by position from 0.")
    ] = None
    score: Annotated[
        list[str] | None,
        flag(COLUMNS, "COLUMN", "A model's scores, or a pattern such as 'm_*'. Repeat for more."),
    ] = None
    weight: Annotated[
        str | None, flag(COLUMNS, "COLUMN", "The rows' weights.", "--weight", "--sample-weight")
    ] = None
    weight_kind: Annotated[
        Literal["counts", "sampling"] | None,
        flag(COLUMNS, "counts|sampling", "What the weights mean. Intervals and tests need it."),
    ] = None
    pos_label: Annotated[
        list[str] | None,
        flag(COLUMNS, "LABEL", "The positive class; repeat for more. 0/1 or true/false need none."),
    ] = None
    one_vs_rest: Annotated[
        bool, switch(COLUMNS, "--one-vs-rest", "Take every other label as negative.")
    ] = False
    ignore_label: Annotated[
        list[str] | None, flag(COLUMNS, "LABEL", "Leave out rows with this label. Repeat for more.")
    ] = None
    missing_label: Annotated[
        str | None, flag(COLUMNS, "LABEL", "The label of rows with none, or with no partner.")
    ] = None
    direction: Annotated[
        list[str] | None,
        flag(COLUMNS, "[SCORE=]higher|lower", "Which scores mean positive. The default is higher."),
    ] = None
    join: Annotated[
        list[str] | None, flag(ROWS, "FILE", "Take further columns from this table. Needs --on.")
    ] = None
    on: Annotated[
        list[str] | None,
        flag(ROWS, "COLUMN", "The tables' id; id=key if their names differ; # for the row number."),
    ] = None
    file_per_model: Annotated[
        bool,
        switch(ROWS, "--file-per-model", "Each file is one model, named by the file. Needs --on."),
    ] = False
    positives: Annotated[
        list[str] | None,
        flag(ROWS, "FILE", "The positives' scores, in place of FILE and --label."),
    ] = None
    negatives: Annotated[list[str] | None, flag(ROWS, "FILE", "The negatives' scores.")] = None

    def __post_init__(self) -> None:
        if self.positives or self.negatives:
            if self.paths or self.label or self.pos_label:
                raise InputError(
                    "--positives and --negatives name the files and their classes: "
                    "leave out other files, --label and --pos-label"
                )
            self.label, self.score = "label", self.score or ["score"]
        if self.file_per_model and (self.positives or self.negatives):
            raise InputError("--file-per-model takes files with labels: leave out --positives")
        self._loaded: dict[str, list[Saved]] = {}
        self.has_matrices = False  # whether a model has a column for each class or task

    @property
    def keywords(self) -> dict[str, Any]:
        keywords = super().keywords | self.given(
            "weight_kind", "pos_label", "ignore_label", "missing_label", "join"
        )
        if self.one_vs_rest:
            keywords["one_vs_rest"] = True
        if self.direction:
            keywords["direction"] = _directions(self.direction)
        if self.on and (self.join or not self.file_per_model):
            pairs = (text.partition("=") for text in self.on)
            keywords["on"] = {own: other or own for own, _, other in pairs}
        return keywords

    @property
    def data(self) -> list[Any]:
        if self.positives or self.negatives:
            return class_files(self.positives or [], self.negatives or [])
        if not self.paths:
            raise InputError("name a file to read, or - for standard input")
        return self.paths

    @property
    def _table(self) -> object:
        ids = [text.partition("=")[0] for text in self.on or ()]
        return fastroc.model_files(self.data, ids) if self.file_per_model else self.data

    @functools.cached_property
    def files(self) -> list[File]:
        """Every file that the command may read."""
        return list_files(self.data) + (list_files(self.join) if self.join else [])

    @functools.cached_property
    def saved(self) -> bool:
        """Whether the files are saved summaries, and not rows."""
        saved = is_summary(self.files[0])
        if saved and (
            self.positives or self.join or self.missing_as or (self.where and not self._has_keys)
        ):
            raise InputError(
                f"{self.files[0].name} is a saved summary, which holds no rows to choose from "
                "or to add to: leave out --where, --join, --positives and --missing-as"
            )
        return saved

    @functools.cached_property
    def _saved(self) -> dict[str, list[Saved]]:
        return files_by_score(self.files)

    @property
    def _has_keys(self) -> bool:
        return all(each.is_keyed for own in self._saved.values() for each in own)

    @property
    def weights_unexplained(self) -> bool:
        """Then there can be figures, but no intervals."""
        return self.weight is not None and self.weight_kind is None

    def is_pattern(self, name: str) -> bool:
        return not self.saved and is_pattern(name, Catalog(self._table, Options.of(self.keywords)))

    def crossed(self, each: list[str] | None) -> list[list[str]] | None:
        """The keys of each slicing of --each, in which "a+b" is two."""
        return [self._parted(text, _PLUS) for text in each or ()] or None

    def listed_columns(self, texts: list[str]) -> list[str]:
        """From a flag that may be repeated, or be given "a,b"."""
        return [name for text in texts for name in self._parted(text, _COMMA)]

    def _parted(self, text: str, separator: re.Pattern[str]) -> list[str]:
        """A column or a saved key may have the separator in its very name."""
        if len(parts := separator.split(text)) == 1:
            return parts
        if self.saved:
            is_whole = any(text in one.keys for own in self._saved.values() for one in own)
        else:
            is_whole = Catalog(self._table, Options.of(self.keywords)).is_whole_column(text)
        return [text] if is_whole else list(map(str.strip, parts))

    def score_count(self, *more_scores: str | None) -> int:
        """How many models the names and patterns stand for."""
        scores, others = self.rows(*more_scores)["scores"], [self.label, self.weight]
        if self.has_matrices:
            return len(self.files if self.file_per_model else scores)
        return len(named_scores(scores, self._table, Options.of(self.keywords), others))

    def rows(self, *more_scores: str | None) -> dict[str, Any]:
        """The arguments of a library function that takes rows and several scores."""
        if self.saved:
            raise InputError("this needs the rows, and a saved summary does not hold them")
        if self.label is None or not self.score:
            raise InputError("name the columns, as in --label clicked --score probability")
        more_scores = () if self.file_per_model else more_scores  # they name files, not columns
        known = self.score + [text.partition("=")[0] for text in self.score if self.has_matrices]
        scores = self.score + [name for name in more_scores if name and name not in known]
        columns = {"y_true": self.label, "scores": scores, "sample_weight": self.weight}
        return {**columns, "data": self._table, **self.keywords}

    def rocs(self, *more_scores: str | None, approximate: bool = False) -> dict[str, fastroc.Roc]:
        """A summary for each score: from the rows, or as saved."""
        return self.as_rocs(self.summaries(*more_scores, approximate=approximate))

    def as_rocs(self, found: dict[str, fastroc.Roc] | fastroc.Summaries) -> dict[str, fastroc.Roc]:
        if isinstance(found, fastroc.Summaries):
            return {
                name: found.roc(name, where=self.keywords.get("where")) for name in found.models
            }
        return found

    def summaries(
        self,
        *more_scores: str | None,
        approximate: bool = False,
        keys: Sequence[str] = (),
        thresholds: Sequence[object] = (),
        to_save: bool = False,
    ) -> dict[str, fastroc.Roc] | fastroc.Summaries:
        """With these keys. Saved ones keep their others too, unless they are `to_save` again."""
        if self.saved:
            by_score = self.saved_by_score(*more_scores)
            stored = [each.keys for own in by_score.values() for each in own]
            shared = [key for key in stored[0] if all(key in own for own in stored)]
            return self.load(by_score, keys if to_save and keys else shared)
        rows = {**self.rows(*more_scores), "approximate": approximate}
        if not keys:
            return fastroc.rocs(**rows)
        return fastroc.summaries(**rows, by=list(keys), thresholds=thresholds)

    def saved_by_score(
        self, *more_scores: str | None, join_unnamed: bool = False
    ) -> dict[str, list[Saved]]:
        """The saved summaries of each score that is asked for."""
        found = files_by_score(self.files, True) if join_unnamed else self._saved
        wanted = [*(self.score or found), *filter(None, more_scores)]
        return {name: found[name] for each in wanted for name in _matching(each, found)}

    def one_score(self, found: dict[str, list[Saved]]) -> list[Saved]:
        """The summaries of the only score among these, or of the one that is asked for."""
        names = list(found) if len(found) == 1 else _matching((self.score or ["*"])[0], found)
        require_one(names)
        return found[names[0]]

    def files_with_other_scores(self, by_score: dict[str, list[Saved]]) -> set[str]:
        """Of the files that hold several models, those with one that is not among these."""
        others = (own for name, own in self._saved.items() if name not in by_score)
        return {each.file.name for own in others for each in own if each.is_keyed}

    def saved_name(self, score: str) -> str:
        """What the one saved model that `score` stands for is called."""
        first, *others = _matching(score, self._saved)
        if others:
            raise InputError(f"{score!r} stands for several scores: name one")
        return first

    def load(
        self, by_score: dict[str, list[Saved]], keys: Sequence[str] | None = None
    ) -> dict[str, fastroc.Roc] | fastroc.Summaries:
        """With their keys, if all have some. `where` is left to the question that follows."""
        if self.weight and not all(own[0].metadata.weighted for own in by_score.values()):
            raise InputError(Option("weight"), " cannot add weights to a saved summary")
        self._loaded, keywords = by_score, self.keywords | {"where": None}
        if self._has_keys:
            return load_keyed_groups(by_score, keywords, keys)
        return load_groups(by_score, keywords)

    def recipe(self, output: os.PathLike[str]) -> str | None:
        """What is the same when this run is repeated on unchanged files, and only then."""
        if not all(os.path.isfile(file.name) for file in self.files):
            return None
        states = [(os.path.realpath(f.name), os.stat(f.name).st_mtime_ns) for f in self.files]
        return repr((states, self.label, self.where, self.sheet, os.path.realpath(output)))

    def say_files_read(self) -> None:
        flush()  # a failure to print the result is then the only message
        if not self.saved:
            note(f"Read {counted(len(self.files), 'file')}.")
            return
        read = len({each.file.name for own in self._loaded.values() for each in own})
        merged = "".join(
            f", merging {len(files):,} as {name!r}"
            for name, files in self._loaded.items()
            if len(files) > 1
        )
        others = len(self.files) - read
        left_out = f" Left out {counted(others, 'file')} of other scores." if others else ""
        note(f"Read {counted(read, 'file')}{merged}.{left_out}")


def require_one(names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(
            f"these are summaries of different scores ({', '.join(map(repr, names))}): "
            "choose one with --score"
        )


def _directions(given: list[str]) -> str | dict[str, str]:
    """A direction with no score's name holds for all that have none of their own."""
    found: dict[str, str] = {}
    for score, _, direction in (text.rpartition("=") for text in given):
        if found.setdefault(score or "*", direction) != direction:
            raise InputError(
                f"--direction got both {found[score or '*']!r} and {direction!r}: say which score "
                "each is for, as in --direction pressure=lower"
            )
    return found["*"] if list(found) == ["*"] else found


def _matching(wanted: str, found: dict[str, list[Saved]]) -> list[str]:
    """The scores that a name, a file's name or a pattern stands for."""
    if wanted in found:
        return [wanted]
    names = [
        name for name, files in found.items() if [wanted] == [each.file.name for each in files]
    ]
    names = names or [name for name in found if fnmatch.fnmatchcase(name, wanted)]
    if not names:
        known = ", ".join(map(repr, found))
        raise InputError(f"no summary is of the score {wanted!r}: they are of {known}")
    return names
