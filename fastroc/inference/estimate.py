"""A figure with its confidence interval."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable
from typing import Any

from fastroc.core import display
from fastroc.core.errors import InputError, Option
from fastroc.core.options import WEIGHT_KINDS, require_choice
from fastroc.core.result import Printout, Record, cell_text


def _number(operand: object) -> Any:
    return operand.value if isinstance(operand, Estimate) else operand


def _on_value(
    operation: Callable[[Any, Any], Any], reflected: bool = False
) -> Callable[[Estimate, Any], Any]:
    def method(self: Estimate, other: object) -> Any:
        operands = self.value, _number(other)
        return operation(*(operands[::-1] if reflected else operands))

    return method


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Estimate(Record):
    """A figure with its confidence interval.

    It works as the number `value`: in `float`, `round`, a format such as `.3f`, comparisons and
    arithmetic. Arithmetic gives a plain number, with no interval.

    Attributes
    ----------
    value
        The figure on these rows.
    low, high
        The ends of its interval. They are printed rounded outward.
    std_error
        Its standard error.
    level
        The interval's confidence level, such as 0.95.
    method
        How the interval was made.

    Examples
    --------
    >>> auc = fastroc.roc(labels, scores).auc_interval()
    >>> print(auc)
    0.8480 (95% interval 0.8201 to 0.8722)
    >>> f"{auc:.2f}", auc > 0.8, auc.low > 0.8
    ('0.85', True, True)
    """

    value: float
    low: float
    high: float
    std_error: float
    level: float
    method: str

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as `{name: value}`."""
        return dataclasses.asdict(self)

    def _printout(self) -> Printout:
        names = ("value", "low", "high", "std_error")
        figures = [cell_text(name, getattr(self, name)) for name in names]
        rows = [["", "value", "low", "high", "std. error"], [self.method, *figures]]
        return Printout(f"Estimate with {self.level * 100:g}% interval", rows)

    def __str__(self) -> str:
        bounds = display.interval(self.low, self.high) or "undefined"
        return f"{display.figure(self.value)} ({self.level * 100:g}% interval {bounds})"

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __float__(self) -> float:
        return float(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __round__(self, digits: int | None = None) -> float:
        return round(self.value, digits)

    def __neg__(self) -> float:
        return -self.value

    def __abs__(self) -> float:
        return abs(self.value)

    def __eq__(self, other: object) -> bool:
        """Two estimates are equal only if their intervals are too."""
        if isinstance(other, Estimate):
            return dataclasses.astuple(self) == dataclasses.astuple(other)
        return self.value == other

    def __hash__(self) -> int:
        return hash(self.value)

    __lt__, __le__ = _on_value(operator.lt), _on_value(operator.le)
    __gt__, __ge__ = _on_value(operator.gt), _on_value(operator.ge)
    __add__, __radd__ = _on_value(operator.add), _on_value(operator.add, True)
    __sub__, __rsub__ = _on_value(operator.sub), _on_value(operator.sub, True)
    __mul__, __rmul__ = _on_value(operator.mul), _on_value(operator.mul, True)
    __truediv__, __rtruediv__ = _on_value(operator.truediv), _on_value(operator.truediv, True)
    __pow__, __rpow__ = _on_value(operator.pow), _on_value(operator.pow, True)


def known_weight_kind(weighted: bool, recorded: str | None, asked: str | None) -> str | None:
    """The kind of the weights, which is never guessed; None if there are no weights."""
    if asked is not None:
        require_choice("weight_kind", asked, WEIGHT_KINDS)
    if weighted and not (asked or recorded):
        raise InputError(
            "uncertainty depends on what the weights mean: give ",
            Option("weight_kind", "counts"),
            " if a row stands for that many equal rows, or ",
            Option("weight_kind", "sampling"),
            " if it is one row of a weighted sample",
        )
    return (asked or recorded) if weighted else None
