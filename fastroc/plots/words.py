"""The words for measures and classes."""

from __future__ import annotations

import math
from typing import Any

from fastroc.core.errors import InputError, Option

_TITLES = {
    "tp": "True positives",
    "fp": "False positives",
    "tn": "True negatives",
    "fn": "False negatives",
    "tpr": "True positive rate",
    "fpr": "False positive rate",
    "tnr": "True negative rate",
    "fnr": "False negative rate",
    "fdr": "False discovery rate",
    "npv": "Negative predictive value",
    "flagged": "Share of rows flagged",
    "youden": "Youden's J",
    "mcc": "Matthews correlation",
    "kappa": "Cohen's kappa",
    "f": "F measure",
    "chi_square": "Chi-square",
    "sar": "SAR",
}
_SPOKEN = ("recall", "sensitivity", "specificity")
_BARE = ("yes", "no", "y", "n", "true", "false", "t", "f", "")

_UNKNOWN_WEIGHTS = (
    "they depend on what the weights mean. Make the report again with the option “weight kind” "
    "set to “counts” if a row stands for that many equal rows, or to “sampling” if the rows are "
    "a weighted sample"
)


def measure_title(asked: str, main: str) -> str:
    """The title of a measure, in the caller's own word where that is a common one."""
    name = asked if asked in _SPOKEN else main
    return _TITLES.get(name) or name.replace("_", " ").capitalize()


def percent(share: float) -> str:
    """With enough decimals that few never reads as none, nor most as all."""
    gap = 100 * min(share, 1 - share)
    return f"{share:.{min(max(1, 1 - math.floor(math.log10(gap))), 12) if gap > 0 else 0}%}"


def short_amount(value: float) -> str:
    """A whole count in full, and another sum of weights to four digits or to the unit."""
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:,.4g}"


def plain_reason(error: InputError) -> str:
    """A refusal for a page's reader, with options in words that suit keywords and flags alike."""
    options = [part for part in error.parts if isinstance(part, Option)]
    if Option("weight_kind", "counts") in options:
        return _UNKNOWN_WEIGHTS
    return "".join(_in_words(p) if isinstance(p, Option) else p for p in error.parts)


def _in_words(option: Option) -> str:
    value = "" if option.value is ... or option.value is True else f" set to “{option.value}”"
    return f"the option “{option.name.replace('_', ' ')}”{value}"


def class_names(classes: tuple[Any, Any], column: str | None = None) -> tuple[str, str]:
    """The negative and the positive class. A label such as 1 or "yes" says too little alone."""

    def name(role: str, label: object) -> str:
        if label is None:
            return role
        if isinstance(label, str) and label.strip().lower() not in _BARE and not label.isdigit():
            return label
        return f"{role} ({label})" if column is None else f"{column} = {label}"

    return name("negative", classes[0]), name("positive", classes[1])
