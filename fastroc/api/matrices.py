"""Models that give a score for each class or each task, and the labels that go with them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from fastroc.api.tasks import has_names, several_columns
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import ColumnLike
from fastroc.engine.columnwise import Columns
from fastroc.inputs import frames
from fastroc.inputs.columns import as_numpy, is_distributed, require_same_index
from fastroc.inputs.labelling.labels import plain_label
from fastroc.inputs.labelling.many import ClassLabel
from fastroc.inputs.model_files import ModelFiles
from fastroc.inputs.pairing import in_order_of, misplaced
from fastroc.inputs.selecting.names import Catalog, is_pattern, list_items, named_scores

ALL_ITEMS = "[*]"  # after the name of a list column


def checked_classes(classes: ColumnLike) -> list[Any]:
    if isinstance(classes, str | Set) or not np.iterable(classes):
        raise InputError(Option("classes"), " must be a list, in the order of the score columns")
    listed = list(map(plain_label, as_numpy(classes, "classes").tolist()))
    if len(set(listed)) < max(2, len(listed)):
        raise InputError(Option("classes"), " must name at least two classes, and each only once")
    return listed


def class_role(classes: Sequence[Any], options: Options) -> Callable[[str], str]:
    """For `KeyedRequest.of`."""
    if options.pos_label is not None:
        raise InputError(Option("pos_label"), " has no meaning here: each class takes its turn")
    return functools.partial(ClassLabel.of, classes)


class Matrices(NamedTuple):
    """Finds the columns of what stands for several."""

    data: Any
    options: Options
    others: Sequence[object] = ()  # the call's other columns, which no pattern matches

    def task_labels(self, y_true: Any) -> dict[str, Any] | None:
        """By task. None if the labels are one column."""
        if frames.is_name(y_true) and not self._is_at_hand and not {"*", "?"} & set(str(y_true)):
            return None  # it would slow every call to open a file, just to look for lists
        if isinstance(self.data, ModelFiles):
            return self._replace(data=next(iter(self.data.paths.values()))).task_labels(y_true)
        labels = self.columns(y_true, "y_true")
        return labels if labels and len(labels) > 1 else None

    @property
    def _is_at_hand(self) -> bool:
        data = self.data
        return not (
            data is None or is_distributed(data) or frames.are_paths(data)
        ) and frames.is_table(data)

    def _is_pattern(self, value: object) -> bool:
        return self.data is not None and is_pattern(value, Catalog(self.data, self.options))

    def columns(self, value: Any, title: str) -> dict[str, Any] | None:
        """By name. None for what is one column."""
        if self._is_pattern(value) and value.endswith(ALL_ITEMS):
            return list_items(value.removesuffix(ALL_ITEMS), self.data, self.options)
        if self._is_pattern(value):
            return named_scores(value, self.data, self.options, self.others)
        is_wide = type(value) is np.ndarray and value.ndim == 2 and value.dtype in ("f4", "f8")
        if is_wide and self.options.memory is None:
            # Taken one by one, the columns of a matrix would each be read from all of it.
            each = Columns.of_matrix(value).map(lambda _, column, __: column, self.options)
            return {str(place): column for place, column in enumerate(each)}
        return several_columns(value, self.data, self.options, title)

    def of_model(self, scores: Any, name: str, targets: Sequence[Any], noun: str) -> list[Any]:
        """One model's column for each of these classes or tasks."""
        columns = self.columns(scores, name) or {name: scores}
        if len(columns) != len(targets):
            raise InputError(
                f"there are {len(targets):,} {noun}, but {name} has {len(columns):,} column(s) of "
                "scores: give it a column for each, as a matrix, a column of lists or a pattern"
            )
        is_matched = self._is_pattern(scores) and not scores.endswith(ALL_ITEMS)
        if is_matched:  # the caller has given no order
            columns = {own: columns[own] for own in in_order_of(list(columns), targets)}
        elif has_names(scores) and columns.keys() == set(map(str, targets)):
            columns = {str(own): columns[str(own)] for own in targets}
        if (is_matched or has_names(scores)) and (pair := misplaced(list(columns), targets)):
            raise InputError(
                f"the column {pair[0]!r} is named after {pair[1]!r}, but the columns of {name} "
                f"come in another order than the {noun}: give both in the same order"
            )
        return list(columns.values())

    def models(self, scores: Any, targets: Sequence[Any], noun: str) -> dict[str, list[Any]]:
        """`scores` are one model's, or hold those of several."""
        if isinstance(self.data, ModelFiles):
            return {
                model: self._in_file(model, path, scores, targets, noun)
                for model, path in self.data.paths.items()
            }
        named = {scores if isinstance(scores, str) else "score": scores}
        if isinstance(scores, Mapping) or (
            self.data is not None and isinstance(scores, list | tuple) and has_names(scores)
        ):
            each = dict(scores) if isinstance(scores, Mapping) else {name: name for name in scores}
            # As many single columns as there are targets are one model.
            if len(scores) != len(targets) or self.are_several(next(iter(each.values()))):
                named = each
        if not named or len(set(map(str, named))) < len(named):
            raise InputError("name at least one model, and each only once")
        require_same_index(list(named.values()), list(map(str, named)))
        return {
            str(name): self.of_model(own, repr(str(name)), targets, noun)
            for name, own in named.items()
        }

    def _in_file(
        self, model: str, path: str, scores: Any, targets: Sequence[Any], noun: str
    ) -> list[Any]:
        first, *others = self._replace(data=path).models(scores, targets, noun).values()
        if others:
            raise InputError("each file is one model: name the score columns that they all have")
        return [f"{model}:{column}" for column in first]

    def are_several(self, value: Any) -> bool:
        return getattr(value, "ndim", 1) > 1 or self.columns(value, "scores") is not None
