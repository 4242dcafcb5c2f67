"""The table of measures: each is a formula in the four cells of a confusion table."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option


@dataclass(frozen=True)
class Parameters:
    beta: float = 1.0
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    auc: float | None = None  # these two are for SAR
    rmse: float | None = None

    def __post_init__(self) -> None:
        for name in ("beta", "cost_fp", "cost_fn"):
            value = getattr(self, name)
            if not (isinstance(value, int | float | np.number) and 0 <= value < math.inf):
                raise InputError(Option(name, value), " must be a finite number, 0 or more")


class Cells:
    """Confusion tables, read on demand from anything that has `tp`, `fp`, `tn` and `fn`."""

    def __init__(
        self, source: object, parameters: Parameters, threshold: object = None, total: Any = None
    ) -> None:
        self.source, self.given, self.threshold = source, parameters, threshold
        if total is not None:
            self.pos, self.neg = total

    def __getattr__(self, cell: str) -> Any:
        value = vars(self)[cell] = np.asarray(getattr(self.source, cell))
        return value

    @functools.cached_property
    def pos(self) -> Any:
        return self.tp + self.fn

    @functools.cached_property
    def neg(self) -> Any:
        return self.fp + self.tn

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def passed(self) -> Any:
        return self.tn + self.fn

    @property
    def rows(self) -> Any:
        return self.pos + self.neg

    @functools.cached_property
    def wide(self) -> Cells:
        """The cells scaled by a power of two, with more digits, for formulas with products."""
        wide = Cells(None, self.given)
        exponent = -np.frexp(np.max(self.rows, initial=0))[1]
        for cell in ("tp", "fp", "tn", "fn"):
            vars(wide)[cell] = np.ldexp(getattr(self, cell).astype(np.longdouble), exponent)
        return wide

    @property
    def determinant(self) -> Any:
        return self.tp * self.tn - self.fp * self.fn


def _mcc(cells: Cells) -> Any:
    c = cells.wide
    return c.determinant / np.sqrt(c.pos * c.neg * c.flagged * c.passed)


def _kappa(cells: Cells) -> Any:
    c = cells.wide
    return 2 * c.determinant / (c.flagged * c.neg + c.passed * c.pos)


def f_whole(c: Any, beta: float) -> Any:
    """The F score is the true positives over this."""
    share = 1 / (1 + beta**2)
    return share * c.flagged + (1 - share) * c.pos


def _f(c: Cells) -> Any:
    value = c.tp / f_whole(c, c.given.beta)
    return np.where(c.pos > 0, value, np.nan)  # with no positives, recall is undefined


def _mutual_information(cells: Cells) -> Any:
    c = cells.wide
    terms = (
        (c.tp, c.pos * c.flagged),
        (c.tn, c.neg * c.passed),
        (c.fp, c.neg * c.flagged),
        (c.fn, c.pos * c.passed),
    )
    bits = sum(np.where(n > 0, n * np.log2(n * c.rows / chance), 0) for n, chance in terms)
    return np.where((c.flagged > 0) & (c.passed > 0), bits / c.rows, np.nan)


def _net_benefit(c: Cells) -> Any:
    risk = np.asarray(c.threshold, np.float64)
    if ((risk < 0) | ((risk > 1) & (risk < np.inf))).any():
        raise InputError("net benefit needs a threshold that is a probability, in [0, 1]")
    return (c.tp - np.where(c.fp > 0, c.fp * risk / (1 - risk), 0)) / c.rows


def _sar(c: Cells) -> Any:
    if c.given.auc is None or c.given.rmse is None:
        raise InputError("SAR needs the whole curve: ask for Roc.measures('sar')")
    return ((c.tp + c.tn) / c.rows + c.given.auc + 1 - c.given.rmse) / 3


Formula = Callable[[Cells], Any]

# A share of rows: the part and the whole. The first name is the main one.
_RATES: dict[str, Formula] = {
    "tpr recall sensitivity rec sens true_positive_rate hit_rate": lambda c: (c.tp, c.pos),
    "fpr fallout fall false_positive_rate": lambda c: (c.fp, c.neg),
    "tnr specificity spec true_negative_rate": lambda c: (c.tn, c.neg),
    "fnr miss_rate miss false_negative_rate": lambda c: (c.fn, c.pos),
    "precision ppv prec positive_predictive_value": lambda c: (c.tp, c.flagged),
    "npv negative_predictive_value": lambda c: (c.tn, c.passed),
    "fdr pcfall false_discovery_rate": lambda c: (c.fp, c.flagged),
    "false_omission_rate pcmiss": lambda c: (c.fn, c.passed),
    "accuracy acc": lambda c: (c.tp + c.tn, c.rows),
    "error err error_rate": lambda c: (c.fp + c.fn, c.rows),
    "flagged rpp predicted_positive_rate": lambda c: (c.flagged, c.rows),
    "predicted_negative_rate rnp": lambda c: (c.passed, c.rows),
    "prevalence": lambda c: (c.pos + 0 * c.tp, c.rows),
}
_OTHERS: dict[str, Formula] = {
    "balanced_accuracy bacc": lambda c: (c.tp / c.pos + c.tn / c.neg) / 2,
    "youden informedness": lambda c: c.wide.determinant / (c.wide.pos * c.wide.neg),
    "mcc phi mat": _mcc,
    "kappa cohen_kappa": _kappa,
    "f f_beta fbeta": _f,
    "f1 f1_score": lambda c: _f(Cells(c.source, Parameters())),
    "mutual_information mi": _mutual_information,
    "chi_square chisq chi2": lambda c: c.rows * _mcc(c) ** 2,
    "odds_ratio odds dor": lambda c: c.wide.tp * c.wide.tn / (c.wide.fp * c.wide.fn),
    "lift": lambda c: c.tp / c.pos / (c.flagged / c.rows),
    "positive_likelihood_ratio lr_plus plr": lambda c: c.tp / c.pos / (c.fp / c.neg),
    "negative_likelihood_ratio lr_minus nlr": lambda c: c.fn / c.pos / (c.tn / c.neg),
    "cost": lambda c: c.fp / c.rows * c.given.cost_fp + c.fn / c.rows * c.given.cost_fn,
    "net_benefit": _net_benefit,
    "sar": _sar,
}
COUNTS = ("tp", "fp", "tn", "fn")
RATES = {names.split()[0]: formula for names, formula in _RATES.items()}
_FORMULAS = {names.split()[0]: formula for names, formula in _OTHERS.items()}
LOWER_IS_BETTER = frozenset(
    [
        "fp",
        "fn",
        "fpr",
        "fnr",
        "fdr",
        "false_omission_rate",
        "error",
        "negative_likelihood_ratio",
        "cost",
    ]
)
WITHOUT_DIRECTION = frozenset(["flagged", "predicted_negative_rate", "prevalence"])
# Besides the rates, these are sums over all rows.
OF_ALL_ROWS = frozenset([*COUNTS, "cost", "net_benefit"])
GROWING_WITH_ROWS = frozenset([*COUNTS, "chi_square"])
# These weigh the false positives against the positives, but have no denominator that shows it.
OF_MIXED_CLASSES = frozenset(
    ["mcc", "kappa", "f", "f1", "mutual_information", "chi_square", "lift"]
)
# These are as high for scores that point the wrong way.
BLIND_TO_DIRECTION = frozenset(["mutual_information", "chi_square"])
# The least and the greatest value, where those are not 0 and 1.
LIMITS = {
    **dict.fromkeys(["youden", "mcc", "kappa"], (-1.0, 1.0)),
    **dict.fromkeys([*COUNTS, "chi_square", "odds_ratio", "lift"], (0.0, math.inf)),
    **dict.fromkeys(["positive_likelihood_ratio", "negative_likelihood_ratio"], (0.0, math.inf)),
    "net_benefit": (-math.inf, 1.0),
}
# Every name, to its main name.
NAMES = {name: each.split()[0] for each in (*COUNTS, *_RATES, *_OTHERS) for name in each.split()}


def main_name(name: str) -> str:
    try:
        return NAMES[re.sub(r"[ .-]", "_", name.strip().lower())]
    except (KeyError, AttributeError):
        known = ", ".join(dict.fromkeys(NAMES.values()))
        raise InputError(f"{name!r} is not a measure: use one of {known}") from None


def measure(name: str, cells: Cells) -> Any:
    """A measure by its main name. 0/0 is NaN."""
    if name in COUNTS:
        return getattr(cells, name)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        value = np.divide(*RATES[name](cells)) if name in RATES else _FORMULAS[name](cells)
        return np.asarray(value, np.float64)
