"""Labels that are more than two classes: one of many, a grade, or one for each of many tasks.

Each is the title of a column of labels. The rows then carry what it says, after their scores.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.inputs.labelling.classes import labels_named
from fastroc.inputs.labelling.labels import spelled_label
from fastroc.inputs.values import Values
from fastroc.inputs.widening import distinct

# A task's cell is 1 if it is positive, and has this added if it takes no part.
LEFT_OUT = 2


class CodedLabel(str):
    def coded(self, labels: Values) -> tuple[Array, Array]:
        """Which of some rows are positive, and the number that each carries."""
        raise NotImplementedError


def _listed(labels: Values) -> tuple[list[Any], Array]:
    if not len(labels.data):
        return [], np.zeros(0, np.int32)
    found, codes = distinct(labels.data)
    return labels_named(labels, found), codes.astype(np.int32, copy=False)


class ClassLabel(CodedLabel):
    """A row carries its class's place in `classes`."""

    classes: Sequence[Any]

    @classmethod
    def of(cls, classes: Sequence[Any], title: str) -> ClassLabel:
        new = cls(title)
        new.classes = classes
        return new

    def coded(self, labels: Values) -> tuple[Array, Array]:
        places = {spelled_label(c): i for i, c in enumerate(self.classes) if isinstance(c, str)}
        places |= {label: i for i, label in enumerate(self.classes)}
        seen, codes = _listed(labels)
        for label in (each for each in seen if each not in places):
            raise InputError(
                f"{self} holds the label {label!r}, which is not among ",
                Option("classes"),
                ": add it, or leave its rows out with ",
                Option("ignore_label"),
            )
        return np.ones(len(codes), bool), np.array([places[x] for x in seen], np.int32).take(codes)


class GradeLabel(CodedLabel):
    """A row carries its grade of relevance, and is positive if that is above 0."""

    def coded(self, labels: Values) -> tuple[Array, Array]:
        grades = labels.data
        if labels.categories is not None:
            seen, codes = _listed(labels)
            for label in (each for each in seen if isinstance(each, str)):
                raise InputError(
                    f"{self} holds the label {label!r}, which is no grade: say which is positive, "
                    "as in ",
                    Option("pos_label", label),
                )
            grades = np.array(seen, np.float64).take(codes)
        if grades.dtype.kind == "f" and np.isinf(grades).any():
            raise InputError(f"{self} holds a grade that is not finite: correct it")
        positive = grades > 0
        return positive, positive.view(np.uint8) if grades.dtype == bool else grades * positive


class TaskLabel(str):
    """That of the first task; those of the others are the first keys. See `inputs/tasks.py`."""


class PredictedLabel(str):
    """That of the only key. See `inputs/predictions.py`."""
