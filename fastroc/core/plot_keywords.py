"""The keywords that all plots share, and what `help` says of them."""

from __future__ import annotations

from typing import Any, TypedDict

from fastroc.core.choices import WeightKind
from fastroc.core.docstrings import documented_with


class PlotKeywords(TypedDict, total=False):
    band: bool | float
    weight_kind: WeightKind | None
    threshold: Any
    strict: bool
    against: str | None
    log: bool
    bins: int | None
    scale: float
    color: Any
    beta: float
    cost_fp: float
    cost_fn: float


documented_plot = documented_with(
    {
        "kind": '"roc", "pr", "det", "gains", "lift", "hull", "binormal", "cost_curve", '
        '"calibration", "scores" or "confusion". Any other is a measure or a list of them, drawn '
        "against the threshold.",
        "colorize": "Colour the line by its threshold.",
        "band": "Add a ROC curve's confidence band: True for 95%, or a level such as 0.9.",
        "threshold": "Mark this cut. It may be a `Confusion`, as from `best_threshold`.",
        "against": "Draw measures against this measure, and not against the threshold.",
        "log": "Make the x axis logarithmic, for small false positive rates.",
        "bins": 'The number of bins, for "calibration" and "scores".',
        "scale": 'The score that stands for certainty, for "calibration": 100 for percentages.',
        "color": "Any matplotlib colour. By default, lines differ in colour and in dashes.",
    },
    {"band": False, "strict": False, "log": False}
    | dict.fromkeys(("scale", "beta", "cost_fp", "cost_fn"), 1),
)
