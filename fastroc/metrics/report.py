"""`classification_report`, laid out to the character as programs that parse it expect."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import require_count
from fastroc.core.types import ColumnLike
from fastroc.metrics import arguments
from fastroc.metrics.outcomes import Indicators, chosen_labels, outcomes_of
from fastroc.metrics.parameters import ZeroDivision, documented
from fastroc.metrics.rates import Rates, rates_of

HEADINGS = ("precision", "recall", "f1-score", "support")

Line = tuple[str, list[Any]]  # its name, and a number under each heading


@documented
def classification_report(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    target_names: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Return a table of each class's precision, recall, F1 and true rows, and their averages.

    Parameters
    ----------
    target_names
        What to call each class, in their order.
    digits
        The decimal places in the text.
    output_dict
        Return a dict of dicts with the unrounded numbers, and not text.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or the names do not match the classes.

    Examples
    --------
    >>> report = fastroc.metrics.classification_report([0, 0, 1, 1], [0, 1, 1, 1], output_dict=True)
    >>> report["0"]["recall"], report["accuracy"]
    (0.5, 0.75)
    """
    require_count("digits", digits, 0)
    outcomes = outcomes_of(y_true, y_pred, sample_weight)
    listed = chosen_labels(outcomes, labels)
    rates = rates_of(outcomes, listed, None, zero_division)
    names = _names(listed or outcomes.classes, target_names, listed is not None)
    columns = [each.tolist() for each in (*_figures(rates), rates.margins.pos)]
    classes = [(name, numbers) for name, *numbers in zip(names, *columns, strict=False)]

    has_all = not isinstance(outcomes, Indicators) and set(listed or outcomes.classes) >= set(
        outcomes.classes
    )
    parts = {
        "accuracy" if has_all else "micro avg": Rates(
            rates.margins.pooled(), "micro", zero_division
        ),
        "macro avg": rates._replace(average="macro"),
        "weighted avg": rates._replace(average="weighted"),
    }
    if isinstance(outcomes, Indicators):
        parts["samples avg"] = rates_of(outcomes, listed, "samples", zero_division)
    support = rates.margins.pos.sum().item()
    averages = [(name, [*_figures(part), support]) for name, part in parts.items()]

    if not arguments.flag("output_dict", output_dict):
        return _as_text(classes, averages, max(map(len, names)), digits)
    report: dict[str, Any] = {
        name: dict(zip(HEADINGS, map(float, numbers), strict=True))
        for name, numbers in classes + averages
    }
    if has_all:
        report["accuracy"] = report["accuracy"]["precision"]
    return report


def _figures(rates: Rates) -> list[Any]:
    return [rates.precision(), rates.recall(), rates.f_score(1.0)]


def _names(classes: list[Any], target_names: Any, are_listed: bool) -> list[str]:
    if target_names is None:
        # As in one array, whole numbers print as floats if any label is one.
        return list(map(str, np.array(classes).tolist()))
    if len(target_names) != len(classes):
        message = f"there are {len(classes)} classes, but {len(target_names)} target_names"
        if not are_listed:
            raise InputError(f"{message}: list the classes that they stand for in labels=")
        warnings.warn(message, stacklevel=3)
    return list(target_names)


def _as_text(classes: list[Line], averages: list[Line], longest_name: int, digits: int) -> str:
    width = max(longest_name, len("weighted avg"), digits)

    def laid_out(name: str, cells: Any) -> str:
        return f"{name:>{width}}  {' '.join([cell.rjust(9) for cell in cells])}\n"

    def written(name: str, numbers: list[Any], blanks: int = 0) -> str:
        shares = [f"{share:.{digits}f}" for share in numbers[blanks:3]]
        return laid_out(name, [*[""] * blanks, *shares, str(numbers[3])])

    blocks = [
        laid_out("", HEADINGS),
        "".join(written(*line) for line in classes),
        "".join(written(name, numbers, 2 * (name == "accuracy")) for name, numbers in averages),
    ]
    return "\n".join(blocks)
