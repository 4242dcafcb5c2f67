"""Files of positives and files of negatives, as one source."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from fastroc.core.errors import InputError, Option

Paths: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

LABEL_COLUMN = "label"
SCORE_COLUMN = "score"


@dataclass(frozen=True)
class ClassPath(os.PathLike[str]):
    """A path whose rows are all of one class."""

    path: str
    positive: bool

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path


def class_files(positives: Paths, negatives: Paths) -> list[os.PathLike[str]]:
    """Return a value for `data=` that reads one set of files for each class.

    The column "label" is made up: 1 for the rows of `positives`, 0 for those of `negatives`.
    The column "score" is the one of that name or, failing that, the only column of numbers.
    Other columns go by name or position, as in any file.

    Parameters
    ----------
    positives, negatives
        A file, folder, glob or URI, or a list of them. A header is optional.

    Raises
    ------
    InputError
        If a class has no file.

    Examples
    --------
    >>> np.savetxt("genuine.txt", [0.8, 0.35])
    >>> np.savetxt("impostor.txt", [0.4, 0.1])
    >>> data = fastroc.class_files("genuine.txt", "impostor.txt")
    >>> fastroc.roc_auc("label", "score", data=data)
    0.75
    """
    paths: list[os.PathLike[str]] = []
    for name, given in ("positives", positives), ("negatives", negatives):
        entries: Any = given if isinstance(given, list | tuple) else [given]
        if not entries or not all(isinstance(entry, str | os.PathLike) for entry in entries):
            raise InputError(Option(name), " must name at least one file: both classes are needed")
        paths += [ClassPath(os.fsdecode(entry), name == "positives") for entry in entries]
    return paths
