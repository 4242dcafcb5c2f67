"""What a figure's name means depends on the call: on its classes, queries, costs and thresholds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from fastroc.core.errors import InputError, Option
from fastroc.engine.targets.scoring import way_of
from fastroc.figures.all_classes import of_all_classes
from fastroc.figures.figure import Figure
from fastroc.figures.measures import Parameters
from fastroc.figures.queries import OfQueries, within_queries
from fastroc.figures.registry import figure_named
from fastroc.figures.shared import Sharing
from fastroc.figures.thresholds.amounts import Amount, CostOfErrors, OfAmounts, ValueRecall
from fastroc.figures.thresholds.at_rate import AtRate
from fastroc.figures.thresholds.measure_at import AtHighest, AtThreshold, Measure
from fastroc.inputs import rows
from fastroc.inputs.scale import plain_threshold


@dataclass
class Setting:
    """The first four are `evaluate`'s arguments."""

    thresholds: Any = None
    value: Any = None
    cost_fp: Any = 1
    cost_fn: Any = 1
    classes: int = 0
    has_queries: bool = False
    # The columns that the figures so far take amounts from, by the keyword that first named each.
    amounts: dict[str, Any] = field(default_factory=dict)
    # The keywords that the figures so far use, each with its name in `amounts`.
    used: dict[str, str] = field(default_factory=dict)

    def figures(self, name: str, models: Sequence[str]) -> list[Figure]:
        """The figure's form for each model."""
        figure = figure_named(name)
        if self.classes and (of_all := of_all_classes(figure, self.classes)):
            return [of_all] * len(models)
        if self.classes and figure == AtHighest("balanced_accuracy", 0.5):
            figure = AtHighest("tpr", 0.5)  # with many classes, it is the mean of their recalls
        if isinstance(figure, AtHighest) and not self.classes:
            figure = AtThreshold(figure.measure, None)
        figure = self._with_amounts(name, figure)
        if self.has_queries:
            figure = within_queries(figure) or figure
        elif isinstance(figure, OfQueries):
            raise InputError(
                f"{name} is a mean over lists, such as each user's: name their key with ",
                Option("query"),
            )
        rule = figure.rule if isinstance(figure, OfAmounts) else figure
        if not isinstance(rule, AtThreshold) or rule.threshold is not None:
            return [figure] * len(models)
        rules = [replace(rule, threshold=own) for own in self._thresholds(name, models)]
        return [
            replace(figure, rule=own) if isinstance(figure, OfAmounts) else own for own in rules
        ]

    def rank(self, figure: Figure) -> int:
        """The engine takes the figures in this order."""
        return not isinstance(figure, OfQueries) if self.has_queries else way_of(figure)

    def require_used(self) -> None:
        """Else a gate could pass without the check that the caller had in mind."""
        examples = {"thresholds": "recall@threshold", "value": "value_recall@flagged=0.01"}
        examples |= dict.fromkeys(("cost_fp", "cost_fn"), "cost@threshold=0.5")
        for keyword, example in examples.items():
            given = getattr(self, keyword)
            is_default = (
                isinstance(given, Real) and given == 1 if "cost" in keyword else given is None
            )
            if not is_default and keyword not in self.used:
                raise InputError(
                    Option(keyword), f" is given, but no figure uses it: add one, such as {example}"
                )

    def role_of(self, keyword: str) -> type[str]:
        """That of one of `amounts`."""
        sides = {own == "cost_fp" for own, named in self.used.items() if named == keyword}
        if len(sides) > 1:
            return rows.Amount
        return rows.AmountOfNegatives if sides.pop() else rows.AmountOfPositives

    def _thresholds(self, name: str, models: Sequence[str]) -> list[Any]:
        self.used["thresholds"] = ""
        if self.thresholds is None:
            raise InputError(
                f"{name} needs a threshold: write '{name.partition('@')[0]}@threshold=0.5', "
                "or give each model its own with ",
                Option("thresholds"),
            )
        if not isinstance(self.thresholds, Mapping):
            return [plain_threshold(self.thresholds)] * len(models)
        given = {str(model): threshold for model, threshold in self.thresholds.items()}
        for model in (each for each in models if each not in given):
            raise InputError(Option("thresholds"), f" has none for the model {model!r}: add it")
        return [plain_threshold(given[model]) for model in models]

    def _with_amounts(self, name: str, figure: Figure) -> Figure:
        if isinstance(figure, ValueRecall):
            if self.value is None or isinstance(self.value, Real):
                raise InputError(
                    f"{name} needs a column that says what each row is worth: give ",
                    Option("value"),
                )
            return figure.with_values(self._column("value"))
        if not isinstance(figure, Measure) or figure.measure != "cost":
            return figure
        costs = {keyword: getattr(self, keyword) for keyword in ("cost_fn", "cost_fp")}
        numbers: dict[str, Any] = {k: cost for k, cost in costs.items() if isinstance(cost, Real)}
        given = Parameters(**numbers)
        self.used |= dict.fromkeys(numbers, "")
        if len(numbers) == len(costs):
            return replace(figure, parameters=given)
        if isinstance(figure, Sharing | AtHighest) or not isinstance(figure, AtThreshold | AtRate):
            raise InputError(
                f"{name} takes one cost for all rows: with a cost for each row, use a figure such "
                "as cost@threshold=0.5, cost@fpr=0.01 or cost@flagged=0.01"
            )
        missed, false_alarm = (
            Amount(numbers[k]) if k in numbers else Amount(column=self._column(k)) for k in costs
        )
        return CostOfErrors(figure, (missed, false_alarm))

    def _column(self, keyword: str) -> int:
        """Its place among `amounts`. A column that is named twice is read once."""
        column = getattr(self, keyword)
        for place, (named, known) in enumerate(self.amounts.items()):
            if known is column or (
                isinstance(known, str) and isinstance(column, str) and known == column
            ):
                self.used[keyword] = named
                return place
        self.amounts[keyword], self.used[keyword] = column, keyword
        return len(self.amounts) - 1
