"""`ConfusionTable`: the rows of each true and predicted class, and each class's rates."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fastroc.core import display
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError
from fastroc.core.lazy import mpl_axes, pa
from fastroc.core.result import SHOWN_ROWS, Printout, Result, left_out_rows
from fastroc.core.types import Array
from fastroc.engine.class_pairs import ClassPairs
from fastroc.figures.measures import NAMES
from fastroc.figures.support import Sample
from fastroc.figures.thresholds.cuts import Cut
from fastroc.figures.thresholds.measure_at import AtHighest
from fastroc.inference.intervals import Rule, Single
from fastroc.inference.variance import Variance
from fastroc.results.evaluation.columns import numbers, table_of

RATES = ("precision", "recall", "specificity", "f1")
_NO_INTERVALS = "With weights, intervals need `weight_kind`."


def sorted_classes(classes: Sequence[Any]) -> list[Any]:
    if len({isinstance(label, str) for label in classes}) > 1:
        text, number = (
            next(c for c in classes if isinstance(c, str) is kind) for kind in (True, False)
        )
        raise InputError(
            f"the labels mix text and numbers, such as {text!r} and {number!r}: write the true "
            "and the predicted labels alike"
        )
    return sorted(classes)


@documented
class ConfusionTable(Result):
    """True against predicted classes. Make one with `confusion_table`, and add two with `+`.

    Attributes
    ----------
    classes
        The labels, in the order of `matrix` and `table`.
    matrix
        The rows, or their weight: a row for each true class, and a column for each predicted one.
    accuracy
        The share that is predicted right.
    rows, dropped, filtered
        The rows used, those left out as missing, and those that `where` left out.

    Examples
    --------
    >>> monday = fastroc.confusion_table(["cat", "dog"], ["cat", "cat"])
    >>> both = monday + fastroc.confusion_table(["dog", "owl"], ["dog", "owl"])
    >>> both.classes, both.accuracy
    (('cat', 'dog', 'owl'), 0.75)
    """

    def __init__(self, pairs: ClassPairs, weight_kind: str | None, level: float) -> None:
        self._pairs, self._level = pairs, level
        self._weight_kind = "counts" if pairs.squares is None else weight_kind
        self.classes, self.matrix = tuple(pairs.classes), pairs.masses
        self.matrix.flags.writeable = False
        self.rows, self.dropped, self.filtered = pairs.rows, pairs.dropped, pairs.filtered
        with np.errstate(all="ignore"):
            self.accuracy = float(self.matrix.trace() / self.matrix.sum())

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each `class`, against the rest: `tp`, `fp`, `tn` and `fn`; and `precision`,
        `recall`, `specificity` and `f1`, each with its interval, as in `f1_low` and `f1_high`.
        """
        cells = _cells_of(self.matrix)
        columns = {"class": pa.array(self.classes)}
        columns |= zip(("tp", "fp", "tn", "fn"), map(numbers, cells), strict=True)
        for name in RATES:
            found = map(numbers, self._with_interval(AtHighest(NAMES[name], 0.5), cells))
            columns |= zip((name, f"{name}_low", f"{name}_high"), found, strict=True)
        return table_of(columns)

    @np.errstate(all="ignore")
    def _with_interval(self, figure: AtHighest, cells: Array) -> Sequence[Array]:
        """The rows of a cell have one influence, so the sum of their squared weights will do."""
        fit = figure.fitted(Cut(np.zeros(len(self.classes), np.int64), cells), np.nan)
        if self._weight_kind is None:
            return fit.value, fit.value * np.nan, fit.value * np.nan
        own = self._pairs.squares if self._weight_kind == "sampling" else None
        squares = cells if own is None else _cells_of(own)

        def effective(some: Array) -> Array:
            return np.asarray(np.nan_to_num((some @ cells.astype(float)) ** 2 / (some @ squares)))

        sides = np.array([[1, 0, 0, 1], [0, 1, 1, 0], [1, 1, 1, 1]])
        over = (
            None
            if own is None or not figure.denominator
            else effective(np.array(figure.denominator.cells))
        )
        sample = Sample(effective(sides), effective(sides), sides[:2] @ cells, False, over)
        variance = (fit.state.gradient**2 * squares).sum(axis=0)
        rule: Rule = "binomial" if figure.caveats.is_rate and own is None else "influence"
        single = Single.of(
            fit.value, Variance(*[variance] * 4), figure.support(fit, sample), figure.limits, rule
        )
        return fit.value, *single.bounds(self._level)

    def merge(self, *others: ConfusionTable) -> ConfusionTable:
        """Return the table of this one's rows together with those of the others.

        Parameters
        ----------
        others
            Tables of separate rows. They may have other classes.

        Raises
        ------
        InputError
            If their weights are of different kinds.

        Examples
        --------
        >>> day = fastroc.confusion_table([0, 1, 2], [0, 1, 1])
        >>> day.merge(day, day).rows
        9
        """
        return merged_tables([self, *others])

    def __add__(self, other: ConfusionTable) -> ConfusionTable:
        return self.merge(other)

    def __radd__(self, start: int) -> ConfusionTable:
        """For `sum`, which starts with 0."""
        return self if isinstance(start, int) and start == 0 else NotImplemented

    def plot(self, ax: mpl_axes.Axes | None = None) -> mpl_axes.Axes:
        """Return matplotlib axes with the matrix, shaded by each cell's share of its true class.

        Raises
        ------
        InputError
            If matplotlib is not installed.

        Examples
        --------
        >>> ax = fastroc.confusion_table([0, 1, 2], [0, 1, 1]).plot()
        """
        from fastroc.plots import canvas

        canvas.require_matplotlib()
        from fastroc.plots import matrix

        return matrix.draw(ax, list(map(str, self.classes)), self.matrix)

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """Write what `plot` draws to a file, with no display.

        Parameters
        ----------
        path
            A name that ends in .png, .svg or .pdf.

        Raises
        ------
        InputError
            If the file's ending is none of those.

        Examples
        --------
        >>> fastroc.confusion_table([0, 1, 2], [0, 1, 1]).save_plot("confusion.svg")
        """
        from fastroc.plots import canvas

        canvas.save(path, self.plot)

    def to_arrow(self) -> pa.Table:
        """Return `table`.

        Examples
        --------
        >>> fastroc.confusion_table([0, 1, 2], [0, 1, 1]).to_arrow()["recall"].to_pylist()
        [1.0, 1.0, 0.0]
        """
        return self.table

    def _printout(self) -> Printout:
        names, shown = (
            list(map(str, self.classes[:SHOWN_ROWS])),
            self.matrix[:SHOWN_ROWS, :SHOWN_ROWS],
        )
        lines = (
            [name, *map(display.amount, row)]
            for name, row in zip(names, shown.tolist(), strict=True)
        )
        footer = [left_out_rows(self.dropped, self.filtered)]
        if len(names) < len(self.classes):
            footer.append(f"{len(names)} of {len(self.classes):,} classes are shown.")
        accuracy = display.figure(self.accuracy)
        caption = f"Confusion table of {self.rows:,} rows, with an accuracy of {accuracy}"
        return Printout(
            caption, [["true \\ predicted", *names], *lines], "\n".join(filter(None, footer))
        )

    def _further_printouts(self) -> list[Printout]:
        def cell(row: dict[str, Any], name: str) -> str:
            bounds = display.interval(row[f"{name}_low"], row[f"{name}_high"], 4)
            return display.figure(row[name]) + f" ({bounds})" * bool(bounds)

        rows = self.table[:SHOWN_ROWS].to_pylist()
        lines = [[str(row["class"]), *(cell(row, name) for name in RATES)] for row in rows]
        caption = "Each class against the rest"
        caption += f", with {100 * self._level:g}% intervals" if self._weight_kind else ""
        return [
            Printout(
                caption, [["class", *RATES], *lines], "" if self._weight_kind else _NO_INTERVALS
            )
        ]


def _cells_of(matrix: Array) -> Array:
    """Rows of tp, fp, tn and fn, with a place for each class."""
    tp, errors = matrix.diagonal(), matrix * ~np.eye(len(matrix), dtype=bool)
    fp, fn = errors.sum(axis=0), errors.sum(axis=1)
    return np.stack([tp, fp, np.maximum(matrix.sum() - tp - fp - fn, 0), fn])


def merged_tables(tables: Iterable[object]) -> ConfusionTable:
    listed = list(tables)
    own = [each for each in listed if isinstance(each, ConfusionTable)]
    if len(own) < len(listed):
        raise InputError("a confusion table merges only with other confusion tables")
    if len({each._weight_kind for each in own}) > 1:
        raise InputError("these confusion tables have different kinds of weights, and cannot merge")
    pairs = functools.reduce(ClassPairs.plus, (each._pairs for each in own))
    if len(pairs.classes) > len(own[0].classes):
        pairs = pairs.among(sorted_classes(pairs.classes))
    return ConfusionTable(pairs, own[0]._weight_kind, own[0]._level)
