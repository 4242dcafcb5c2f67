"""One confusion table, and its measures."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from fastroc.core.display import Rows, amount, html_table, text_table
from fastroc.core.errors import InputError
from fastroc.core.options import require_share
from fastroc.figures.measures import COUNTS, NAMES, RATES, Cells, Parameters, main_name, measure
from fastroc.inference import binomial
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.summary.metadata import Metadata


class Setting(NamedTuple):
    """What a table keeps of the rows that it came from."""

    classes: tuple[Any, Any] = (None, None)
    direction: str = "higher"
    weighted: bool = False
    weight_kind: str | None = None
    dropped: int = 0
    probabilities: bool = True

    @classmethod
    def of(cls, metadata: Metadata, shares: bool) -> Setting:
        """`shares` says whether all scores lie in [0, 1]."""
        classes, direction = metadata.labels.classes, metadata.scale.direction
        likely = shares and direction == "higher"
        return cls(
            classes, direction, metadata.weighted, metadata.weight_kind, metadata.dropped, likely
        )


@dataclass(frozen=True, repr=False)
class Confusion:
    """The counts (or sums of weights) at one threshold. Each measure is a property."""

    threshold: Any
    strict: bool
    tp: Any
    fp: Any
    tn: Any
    fn: Any
    _setting: Setting = field(default=Setting(), compare=False)

    if TYPE_CHECKING:

        def __getattr__(self, measure: str) -> float: ...

    @property
    def dropped(self) -> int:
        """The rows left out as missing."""
        return self._setting.dropped

    @property
    def rule(self) -> str:
        """When a row is predicted positive, as in "score >= 0.5"."""
        sign = ">" if self._setting.direction == "higher" else "<"
        return f"score {sign}{'' if self.strict else '='} {self.threshold}"

    def measure(
        self, name: str, *, beta: float = 1, cost_fp: float = 1, cost_fn: float = 1
    ) -> float:
        """A measure by name. `beta` is for "f", and the costs are for "cost"."""
        if main_name(name) == "net_benefit" and not self._setting.probabilities:
            raise InputError("net benefit needs the positive class's probabilities, in [0, 1]")
        cells = Cells(self, Parameters(beta, cost_fp, cost_fn), self.threshold)
        return float(measure(main_name(name), cells))

    def interval(
        self, rate: str, level: float = 0.95, *, weight_kind: str | None = None
    ) -> Estimate:
        """The exact binomial interval of a rate, such as "tpr" or "precision"."""
        level, setting = require_share("level", level, ends=False), self._setting
        if (name := main_name(rate)) not in RATES:
            raise InputError(f"{rate!r} is not a share of rows: use one of {', '.join(RATES)}")
        binomial.require_counts(
            known_weight_kind(setting.weighted, setting.weight_kind, weight_kind)
        )
        part, whole = RATES[name](Cells(self, Parameters()))
        return binomial.rate_interval(float(part), float(whole), level)

    def _table(self) -> tuple[str, Rows]:
        negative, positive = (
            role if label is None else f"{role} ({label})"
            for role, label in zip(("negative", "positive"), self._setting.classes, strict=True)
        )
        tp, fp, tn, fn = (f"{cell.upper()} {amount(getattr(self, cell))}" for cell in COUNTS)
        return f"Predicted positive: {self.rule}", [
            ["", "predicted positive", "predicted negative"],
            [f"actual {positive}", tp, fn],
            [f"actual {negative}", fp, tn],
        ]

    def __repr__(self) -> str:
        return text_table(*self._table())

    def _repr_html_(self) -> str:
        return html_table(*self._table())


for _name, _main in NAMES.items():
    if _main not in (*COUNTS, "sar"):
        setattr(Confusion, _name, property(functools.partial(Confusion.measure, name=_main)))
