"""Find the groups of an evaluation set's rows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from fastroc.boosting.forms import Rows
from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.inputs.columns import as_column, as_numpy


def queries(rows: Rows) -> Array:
    if rows.query_sizes is None:
        raise InputError(
            "this evaluation set has no query groups: pass ",
            Option("sets"),
            "[(y_valid, groups_valid)]",
        )
    return np.arange(len(rows.query_sizes)).repeat(rows.query_sizes)


class KnownSets:
    """Finds a set's groups by what the set is, never by its length or its turn."""

    def __init__(self, sets: Iterable[tuple[Any, Any]]) -> None:
        self.by_dataset: list[tuple[Any, Any]] = []
        self.by_labels: list[tuple[Array, Any]] = []
        for pair in sets:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InputError(
                    Option("sets"), " must list pairs, as in [(y_valid, groups_valid)]"
                )
            known, groups = pair[0], as_column(pair[1], "groups")
            if hasattr(known, "get_label"):
                self.by_dataset.append((known, groups))
                continue
            labels = as_numpy(known, "the labels").reshape(-1)
            if not len(labels) or len(labels) != len(groups):
                raise InputError(f"a set has {len(labels):,} labels and {len(groups):,} groups")
            positive = labels == max(labels.tolist())  # classifiers call the greater label 1
            if self._with_labels(positive) is not None:
                raise InputError(
                    "two sets have the same labels, row for row, and cannot be told apart: "
                    "shuffle one of them, or give each as its Dataset or DMatrix"
                )
            self.by_labels.append((positive, groups))

    def _with_labels(self, positive: Array) -> Any:
        return next((g for known, g in self.by_labels if np.array_equal(known, positive)), None)

    def groups_of(self, rows: Rows) -> Any:
        for known, groups in self.by_dataset:
            if known is rows.dataset:
                return groups
        if (groups := self._with_labels(rows.labels == 1)) is None:
            raise InputError(
                f"the groups of an evaluation set of {len(rows.labels):,} rows are not known: "
                "add it to ",
                Option("sets"),
                ", with its rows in the same order",
            )
        return groups
