"""The values that keywords with fixed choices may have, as types that editors and mypy know."""

from typing import Literal, TypeAlias

Direction: TypeAlias = Literal["higher", "lower"]
WeightKind: TypeAlias = Literal["counts", "sampling"]
Missing: TypeAlias = Literal["raise", "drop"]
Undefined: TypeAlias = Literal["raise", "nan"]

Average: TypeAlias = Literal["macro", "weighted", "micro"]
GroupMean: TypeAlias = Literal["rows", "pairs", "equal", "positives"]
Bins: TypeAlias = Literal["count", "width"]
ThresholdRule: TypeAlias = Literal["youden", "closest_topleft", "f", "cost"]

AucRule: TypeAlias = Literal["wilson", "logit", "delong"]
AucMethod: TypeAlias = Literal[AucRule, "bootstrap", "hanley_mcneil", "exponential"]
IntervalMethod: TypeAlias = Literal["influence", "bootstrap"]
TestMethod: TypeAlias = Literal["influence", "delong", "bootstrap"]
TestedFigure: TypeAlias = Literal["auc", "partial_auc", "average_precision"]
Alternative: TypeAlias = Literal["two-sided", "one-sided"]

TablePlot: TypeAlias = Literal["values", "differences"]
TableAxis: TypeAlias = Literal["slice", "target", "model", "figure"]
