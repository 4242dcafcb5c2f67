"""The rows, classes and scores that a summary holds."""

from __future__ import annotations

from typing import Any

from fastroc.core.result import Record
from fastroc.inference.estimate import known_weight_kind
from fastroc.summary.summary import Summary


class Totals(Record):
    _summary: Summary

    def __init__(self, summary: Summary) -> None:
        vars(self)["_summary"] = summary

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Roc cannot be changed")

    @property
    def positives(self) -> Any:
        """The number of positive rows, or the sum of their weights."""
        return self._summary.total.pos

    @property
    def negatives(self) -> Any:
        """The number of negative rows, or the sum of their weights."""
        return self._summary.total.neg

    @property
    def rows(self) -> int:
        """The rows used."""
        return self._summary.metadata.rows

    @property
    def dropped(self) -> int:
        """The rows left out as missing."""
        return self._summary.metadata.dropped

    @property
    def filtered(self) -> int:
        """The rows that `where` left out."""
        return self._summary.metadata.filtered

    @property
    def exact(self) -> bool:
        """False for a sketch that has joined different scores."""
        return not self._summary.level

    @property
    def weighted(self) -> bool:
        """Whether the rows have weights."""
        return self._summary.metadata.weighted

    @property
    def weight_kind(self) -> str | None:
        """What the weights mean, if that was given when the summary was built or loaded."""
        return self._summary.metadata.weight_kind

    @property
    def classes(self) -> tuple[Any, Any]:
        """The negative and the positive label; None for one that was not seen."""
        return self._summary.metadata.labels.classes

    @property
    def direction(self) -> str:
        """Whether a "higher" or a "lower" score means more likely positive."""
        return self._summary.scale.direction

    @property
    def name(self) -> str | None:
        """The score column's name, if it had one."""
        return self._summary.metadata.name

    @property
    def score_range(self) -> tuple[Any, Any]:
        """The least and the greatest score; of ordered categories, their ranks from 1."""
        self._summary.require_mass()
        return self._summary.score_range

    def _weight_kind(self, asked: str | None) -> str | None:
        return known_weight_kind(self.weighted, self._summary.metadata.weight_kind, asked)
