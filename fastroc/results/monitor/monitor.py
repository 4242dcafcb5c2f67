"""`Monitor`: each figure over a trailing window, for each period and slice, with alerts."""

from __future__ import annotations

import os

import numpy as np

from fastroc.core.lazy import mpl_axes, pa
from fastroc.core.options import require_choice
from fastroc.core.pages import counted
from fastroc.core.result import Printout, Result, table_printout
from fastroc.core.types import Array
from fastroc.plots import canvas
from fastroc.results.evaluation.columns import numbers
from fastroc.results.evaluation.tables import Plan
from fastroc.results.monitor.periods import Periods

_SHOWN = ("slice", "model", "figure", "value", "low", "high", "reference", "p_adjusted", "rows")


class Monitor(Result):
    """What `Summaries.monitor` found.

    Attributes
    ----------
    table
        A row for each period, slice, model and figure, in time order. It has the time key and
        the columns of `Evaluation.table`, for the window that ends with that period. Then come the
        slice's `reference` value, the `change` from it, `p_adjusted`, and `alert`, which is null
        where nothing could be judged.
    alerts
        The rows of `table` that are surely worse than their reference by more than the margin.
    latest
        The rows of `table` for the last period.
    time, periods
        The name of the time key's column, and its values from the earliest.
    models, figures, level
        As they were given.
    undated
        The number of rows that are left out because their time is missing.

    Examples
    --------
    >>> rows = frame.assign(day=np.arange(1000) // 50)
    >>> watch = fastroc.summaries("label", "new", data=rows, by="day").monitor("day", window=7)
    >>> watch.latest["day"].to_pylist(), watch.alerts.num_rows
    ([19], 0)
    """

    def __init__(
        self, table: pa.Table, plan: Plan, periods: Periods, period: Array, undated: int
    ) -> None:
        """`period` has the place of each row's period."""
        self._periods, self._period, self.undated = periods, period, undated
        self.table, self.time, self.periods = (
            table,
            plan.keys[-1].column,
            periods.values.to_pylist(),
        )
        self.models, self.figures, self.level = plan.models, plan.names, plan.level
        self.alerts = table.filter(table["alert"])
        self.latest = table[int(period.searchsorted(periods.count - 1)) :]

    def plot(
        self,
        figure: str | None = None,
        ax: mpl_axes.Axes | None = None,
        *,
        model: str | None = None,
    ) -> mpl_axes.Axes:
        """Return matplotlib axes with a line for each slice, in time order, and its alerts marked.

        Past ten lines, those with the most alerts have a colour and a name, and the rest are grey.

        Parameters
        ----------
        figure
            The name of one of the figures. By default, the first.
        ax
            The axes to draw on. By default, new ones.
        model
            Draw only this model.

        Raises
        ------
        InputError
            If there is no such figure or model, or matplotlib is not installed.

        Examples
        --------
        >>> rows = frame.assign(day=np.arange(1000) // 50)
        >>> kept = fastroc.summaries("label", "new", data=rows, by=["day", "country"])
        >>> ax = kept.monitor("day", "7d", each="country").plot()
        """
        canvas.require_matplotlib()
        from fastroc.plots import trends

        figure = self.figures[0] if figure is None else figure
        require_choice("figure", figure, self.figures)
        if model is not None:
            require_choice("model", model, self.models)
        models = self.models if model is None else (model,)
        is_drawn = self.table["figure"].to_numpy() == figure
        rows = np.flatnonzero(is_drawn & np.isin(self.table["model"].to_numpy(), models))
        table, lines = self.table.take(numbers(rows)), dict[str, int]()
        names = zip(table["slice"].to_pylist(), table["model"].to_pylist(), strict=True)
        labels = (f"{own}: {name}" if len(models) > 1 else name for name, own in names)
        cells = [lines.setdefault(label, len(lines)) for label in labels], self._period[rows]
        values = np.full((len(lines), len(self.periods)), np.nan)
        alerts = np.zeros(values.shape, bool)
        values[cells], alerts[cells] = (
            table["value"].to_numpy(),
            table["alert"].fill_null(False).to_numpy(),
        )
        is_ordered = pa.types.is_dictionary(self._periods.type)
        along = np.array(self.periods, str) if is_ordered else self._periods.clock
        drawn = trends.Trends(list(lines), len(models), along, values, alerts, self.time, figure)
        return trends.draw(ax, drawn)

    def save_plot(
        self, path: str | os.PathLike[str], figure: str | None = None, *, model: str | None = None
    ) -> None:
        """Write what `plot` draws to a file, with no display.

        Parameters
        ----------
        path
            A name that ends in .png, .svg or .pdf.
        figure, model
            As for `plot`.

        Raises
        ------
        InputError
            If the file's ending is none of those, and wherever `plot` does.

        Examples
        --------
        >>> rows = frame.assign(day=np.arange(1000) // 50)
        >>> fastroc.summaries("label", "new", data=rows, by="day").monitor("day").save_plot("a.svg")
        """
        canvas.save(path, lambda ax: self.plot(figure, ax, model=model))

    def to_arrow(self) -> pa.Table:
        """Return `table`."""
        return self.table

    def _printout(self) -> Printout:
        periods, alerted = len(self.periods), len(self.alerts[self.time].unique())
        caption = f"Monitor of {counted(periods, 'period')}: {alerted:,} with an alert"
        shown = self.alerts if alerted else self.latest
        caption += "" if alerted else ". The last period:"
        found = table_printout(caption, shown.select([self.time, *_SHOWN]))
        undated = f"Left out for having no time: {counted(self.undated, 'row')}."
        lines = [found.footer, undated * bool(self.undated)]
        return found._replace(footer="\n".join(filter(None, lines)))
