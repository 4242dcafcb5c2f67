"""The words for measures and classes."""

from __future__ import annotations

import math
from typing import Any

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


def measure_title(asked: str, main: str) -> str:
    """The title of a measure, in the caller's own word where that is a common one."""
    name = asked if asked in _SPOKEN else main
    return _TITLES.get(name) or name.replace("_", " ").capitalize()


def percent(share: float) -> str:
    """With enough decimals that few never reads as none, nor most as all."""
    gap = 100 * min(share, 1 - share)
    return f"{share:.{min(max(1, 1 - math.floor(math.log10(gap))), 12) if gap > 0 else 0}%}"


def class_names(classes: tuple[Any, Any], column: str | None = None) -> tuple[str, str]:
    """The negative and the positive class. A label such as 1 or "yes" says too little alone."""

    def name(role: str, label: Any) -> str:
        if label is None:
            return role
        if isinstance(label, str) and label.strip().lower() not in _BARE and not label.isdigit():
            return label
        return f"{role} ({label})" if column is None else f"{column} = {label}"

    return name("negative", classes[0]), name("positive", classes[1])
