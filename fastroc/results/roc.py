"""`Roc`: build once, ask many times."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Unpack

from fastroc.core import display
from fastroc.core.choices import WeightKind
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError
from fastroc.core.lazy import mpl_axes
from fastroc.core.options import require_share
from fastroc.core.plot_keywords import PlotKeywords, documented_plot
from fastroc.core.result import Printout
from fastroc.figures import precision
from fastroc.figures.area import Auc
from fastroc.figures.ks import Ks
from fastroc.inference import delong
from fastroc.inference.estimate import known_weight_kind
from fastroc.questions.answers import Answers
from fastroc.results.overview import Overview
from fastroc.summary import storage
from fastroc.summary.summary import Summary


@documented
class Roc(Answers):
    """How much of each class sits at each score, and all that follows from it. Immutable.

    Make one with `roc`, `rocs`, `Accumulator`, `merge` or `load`. It converts to a row of its
    totals and its AUC; for points, convert its `curve()`.

    Examples
    --------
    >>> roc = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> roc
    <Roc: positives 2, negatives 2, AUC 0.750000>
    >>> roc.auc(), roc.best_threshold().threshold
    (0.75, 0.8)
    """

    @documented_plot
    def plot(
        self,
        kind: str | Sequence[str] = "roc",
        ax: mpl_axes.Axes | None = None,
        label: str | None = None,
        colorize: bool = False,
        **keywords: Unpack[PlotKeywords],
    ) -> mpl_axes.Axes:
        """Return matplotlib axes with one kind of plot of this model.

        Parameters
        ----------
        label
            The model's name in the legend. By default, that of its score column.

        Raises
        ------
        InputError
            If the kind is not known or has no use for a keyword, or matplotlib is not installed.

        Examples
        --------
        >>> roc = fastroc.roc(labels, scores)
        >>> ax = roc.plot(colorize=True, threshold=roc.best_threshold())
        >>> ax = roc.plot(["precision", "recall"])
        """
        from fastroc.plots import plotting

        model = self.name if label is None else str(label), self
        return plotting.draw([model], kind, ax, {"colorize": colorize, **keywords})

    def overview(self, level: float = 0.95, *, weight_kind: WeightKind | None = None) -> Overview:
        """Return the usual figures, from one pass over a summary that may be on disk.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc(labels, scores).overview()
        figure              value      95% interval
        AUC                0.8480  0.8201 to 0.8722
        average precision  0.7093
        KS                 0.5264
        """
        require_share("level", level, ends=False)
        known_weight_kind(False, None, weight_kind)  # a wrong word is no reason for no interval
        self._summary.require_exact("more than the AUC")
        self._summary.require_classes()
        self._summary.prepare(
            Auc(),
            delong.placement_moments,
            precision.AveragePrecision(),
            Ks(),
        )
        interval = reason = None
        try:
            interval = self.auc_interval(level, weight_kind=weight_kind)
        except InputError as error:
            reason = error
        return Overview(self.auc(), interval, self.average_precision(), self.ks(), reason)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the summary as Parquet, for `load`. The file appears whole or not at all.

        Parameters
        ----------
        path
            The file to write, such as "model.roc".

        Raises
        ------
        InputError
            If the file cannot be written.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).save("model.roc")
        >>> fastroc.load("model.roc").auc()
        0.75
        """
        storage.save(self._summary, path)

    def to_dict(self) -> dict[str, Any]:
        """Return the name, the totals and the AUC, which is None if a class has no rows."""
        names = "name", "rows", "positives", "negatives", "dropped", "filtered", "exact"
        auc = self.auc() if self.positives and self.negatives else None
        return {**{name: getattr(self, name) for name in names}, "auc": auc}

    def _printout(self) -> Printout:
        shown = {"positives": self.positives, "negatives": self.negatives}
        shown |= {name: n for name in ("dropped", "filtered") if (n := getattr(self, name))}
        shown = {name: display.amount(mass) for name, mass in shown.items()}
        if self.positives and self.negatives:
            low, high = self.auc_bounds()
            shown["AUC"] = display.figure(low, 6) if self.exact else display.interval(low, high, 6)
        title = "Roc" if self.exact else "approximate Roc"
        title += "" if self.name is None else f" of {self.name!r}"
        return Printout(title, [["", *shown], ["", *shown.values()]])

    def __repr__(self) -> str:
        """One line, since a `Roc` is often one of several in a dict."""
        title, (names, values), *_ = self._printout()
        return f"<{title}: {', '.join(map(' '.join, zip(names[1:], values[1:], strict=True)))}>"


def summaries_of(rocs: Iterable[Roc] | Mapping[Any, Roc]) -> Iterator[Summary]:
    if not isinstance(rocs, Iterable):
        raise InputError(f"expected a list of Rocs, not a {type(rocs).__name__}")
    for each in rocs.values() if isinstance(rocs, Mapping) else rocs:
        if not isinstance(each, Roc):
            raise InputError(f"expected a Roc, not a {type(each).__name__}: see roc() and load()")
        yield each._summary
