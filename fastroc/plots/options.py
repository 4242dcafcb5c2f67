"""The keywords that all plots share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

from fastroc.core.choices import WeightKind
from fastroc.core.errors import InputError, Option
from fastroc.core.options import WEIGHT_KINDS, is_flag, require_choice, require_flag, require_share
from fastroc.core.plot_keywords import PlotKeywords
from fastroc.curves.confusion import Confusion
from fastroc.plots.canvas import require_colour

if TYPE_CHECKING:
    from fastroc.questions.answers import Answers


__all__ = ["PlotKeywords", "PlotOptions", "short_rule"]


@dataclass(frozen=True)
class PlotOptions:
    colorize: bool = False
    band: bool | float = False
    weight_kind: WeightKind | None = None
    threshold: Any = None
    strict: bool = False
    against: str | None = None
    log: bool = False
    bins: int | None = None
    scale: float = 1
    color: Any = None
    beta: float = 1
    cost_fp: float = 1
    cost_fn: float = 1
    category: str | None = None  # no keyword: the ordered category whose rank `threshold` is

    @classmethod
    def of(cls, keywords: Mapping[str, Any], kind: object, usable: str) -> PlotOptions:
        """Refuse keywords that this kind of plot would silently ignore."""
        options = cls(**keywords)
        for field in fields(cls):
            value = getattr(options, field.name)
            is_default = value is None or (isinstance(value, Real) and value == field.default)
            if field.name not in usable.split() and not is_default:
                raise InputError(Option(field.name), f" does not apply to a {kind!r} plot")
        for flag in ("colorize", "strict", "log"):
            require_flag(flag, getattr(options, flag))
        if options.band is not None and not is_flag(options.band):
            require_share("band", options.band, ends=False)
        if options.weight_kind is not None:
            require_choice("weight_kind", options.weight_kind, WEIGHT_KINDS)
        if options.against is not None and not isinstance(options.against, str):
            raise InputError(Option("against"), " must be the name of a measure, or 'threshold'")
        require_colour(options.color)
        if options.strict and options.threshold is None:
            raise InputError(Option("strict", True), " needs ", Option("threshold"))
        return options

    def in_ranks(self, rocs: Sequence[Answers]) -> PlotOptions:
        """The same cut, for the ranks that ordered categories are drawn by."""
        scale = rocs[0]._summary.scale
        if self.threshold is None or not any(roc._summary.scale.categories for roc in rocs):
            return self
        if any(roc._summary.scale.categories != scale.categories for roc in rocs):
            raise InputError(Option("threshold"), " needs the same categories in every model")
        cut = self.table(rocs[0])
        assert cut is not None
        rank = scale.rank(cut.threshold)
        return replace(self, threshold=rank, strict=cut.strict, category=str(cut.threshold))

    def table(self, roc: Answers) -> Confusion | None:
        """The table at the chosen threshold, which may be given as a `Confusion`."""
        if isinstance(self.threshold, Confusion):
            return roc.confusion(self.threshold.threshold, self.threshold.strict)
        return None if self.threshold is None else roc.confusion(self.threshold, self.strict)


def short_rule(table: Confusion, category: str | None = None) -> str:
    """As "score ≥ 0.5". A threshold that had to be shortened ends in dots."""
    _, sign, number = table.rule.split(maxsplit=2)
    if isinstance(table.threshold, float) and len(number) > 8 and "e" not in number:
        whole, decimals = number.split(".")
        kept = len(decimals) - len(decimals.lstrip("0")) + 4
        number = f"{whole}.{decimals[:kept]}{'…' * (len(decimals) > kept)}"
    return f"score {sign.replace('>=', '≥').replace('<=', '≤')} {category or number}"
