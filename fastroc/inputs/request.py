"""What a caller asks to have read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.inputs import frames
from fastroc.inputs.model_files import ModelFiles
from fastroc.inputs.rows import ColumnTitles


class Request(NamedTuple):
    """The caller's columns, or their names in `data`."""

    label: Any  # None for rows without labels
    scores: Mapping[str, Any]
    weights: Any = None
    keys: Sequence[Any] = ()
    data: Any = None
    further_labels: int = 0  # how many of the first keys are labels too
    unlabelled: bool = False  # whether a `label` of None is meant, and no caller's slip

    @property
    def names(self) -> list[str | None]:
        """Each score column's name in `data`, which its summary records."""
        if isinstance(self.data, ModelFiles):
            return list(self.scores)
        return [column if isinstance(column, str) else None for column in self.scores.values()]

    def settled(self, options: Options) -> Options:
        """The options, with a direction for each of these scores."""
        return (
            options.for_scores(list(self.scores.items())) if options.directions != () else options
        )

    @property
    def numbers(self) -> list[Any]:
        return [*self.scores.values(), *([] if self.weights is None else [self.weights])]

    @property
    def categories(self) -> list[Any]:
        if self.label is None and not self.unlabelled:
            raise InputError(
                "y_true is None: pass a column of labels, or its name with ", Option("data")
            )
        return [*([] if self.label is None else [self.label]), *self.keys]

    @property
    def titles(self) -> ColumnTitles:
        def title(column: object, default: str) -> str:
            return (
                f"column {column!r}"
                if frames.is_name(column) and self.data is not None
                else default
            )

        return ColumnTitles(
            tuple(title(column, name) for name, column in self.scores.items()),
            None if self.weights is None else title(self.weights, "sample_weight"),
            None if self.label is None else title(self.label, "y_true"),
            tuple(
                title(key, "groups" if self.label is not None else "y_true") for key in self.keys
            ),
        )


def listed(titles: ColumnTitles) -> list[str]:
    """The titles in the order of a request's numbers and categories."""
    scores, weights, label, keys = titles
    return [title for title in (*scores, weights, label, *keys) if title]
