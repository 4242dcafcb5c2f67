"""What a figure must say about itself. `docs/architecture.md` shows how to add one."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.scale import Scale
from fastroc.summary.block import Span
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

# What a figure needs of one block: arrays whose last axis has a place for each segment.
Partial: TypeAlias = Sequence[Array]
Better: TypeAlias = Literal["higher", "lower", "nearer 1", "neither"]

UNLIKELY = 0.025  # the chance that one side of an interval may be wrong


class Fit(NamedTuple):
    """A figure's results, with a place for each slice."""

    value: Array  # NaN where it is undefined
    state: Any = None  # whatever `influence` needs besides
    remark: Array | int = 0  # 0, or a place in `Figure.remarks` counted from 1
    # The shares of the positives and of the negatives that it rests on; else the smaller class.
    basis: Array | None = None
    # How far down and how far up the true value may lie, beyond what the influences show.
    allowance: Array | None = None


class Sample(NamedTuple):
    """What a figure rests on. Arrays have a row for the positives and one for the negatives."""

    units: Array  # independent ones; with clusters or sampling weights, their effective number
    squares: Array | None = None  # with those, the sum of the units' squared influences
    weighted: bool = False  # with sampling weights, whose heaviest rows a sample may have missed

    def tosses(self, rates: Array, steps: Array | float, shares: Array | float = 0) -> Array:
        """How many coin tosses would vary as much as each class's rate does.

        The figure moves by `steps` as that rate goes from 0 to 1, and by `shares` as the class
        doubles. Clusters and weights can count for much more, or much less, at one threshold than
        they do over a whole class.
        """
        if self.squares is None:
            return self.units
        tosses = steps**2 * rates * (1 - rates) / (self.squares - shares**2 / self.units)
        return np.where(np.isfinite(tosses) & (tosses > 0), tosses, self.units)


@dataclass(frozen=True)
class Figure:
    """One number for each slice. Subclasses are frozen dataclasses, and can be pickled."""

    @property
    def better(self) -> Better:
        return "higher"

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value that it can have."""
        return -math.inf, math.inf

    @property
    def needs_both_classes(self) -> bool:
        return True

    @property
    def needs_every_score(self) -> bool:
        """If not, negatives with no positive among them may come as one entry, which is quicker."""
        return True

    @property
    def by_class(self) -> bool:
        """Whether the small-sample factors go by each class's rows, or by all of them."""
        return True

    @property
    def why_undefined(self) -> str:
        """For a figure that has a reason of its own to be NaN."""
        return ""

    def require_fitting(self, scale: Scale) -> None:
        """Refuse scores of a kind for which this figure means nothing."""

    @property
    def remarks(self) -> tuple[str, ...]:
        """What the `note` of a result may have to say."""
        return ()

    def partial(self, block: Segments) -> Partial:
        raise NotImplementedError

    def finish(self, parts: Partial, total: Array) -> Fit:
        """`parts` has each array of `partial`, with a first axis added for the slice's blocks."""
        raise NotImplementedError

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        """For each entry, how much one more positive row there would move the figure, and how
        much one more negative row.
        """
        raise NotImplementedError

    def with_allowance(self, fit: Fit, sample: Sample) -> Fit:
        """The fit with its `allowance`."""
        return fit

    @property
    def allowance_is_bias(self) -> bool:
        """If so, most of it is the same for two models, and drops out of their difference."""
        return False

    def share_of_error(self, units: Array) -> Array | float:
        """How much of a difference's standard error is real, where influences overstate it."""
        return 1

    @property
    def shared(self) -> RowFigure | None:
        """A figure of all rows that the slices' figures depend on, such as a threshold."""
        return None

    def given(self, shared: Fit) -> Figure:
        """This figure for slices, once `shared` has been found on all rows."""
        return self

    def dependence(self, fit: Fit) -> Array:
        """For each slice, how much the figure moves with `shared`."""
        raise NotImplementedError

    def __call__(self, span: Span) -> Partial:
        """A figure is a question that a summary can be asked."""
        with np.errstate(all="ignore"):  # a class may be absent
            return self.partial(span.segments)


@dataclass(frozen=True)
class RowFigure(Figure):
    """A figure on which a row's influence follows from its score and class, whatever its rank.

    It has `row_influence` in place of `influence`, which spares the way from entries back to rows.
    """

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        """For each row, how much one more like it would move the figure."""
        raise NotImplementedError

    def close_up(self, block: Segments) -> tuple[Array, Array] | None:
        """For a figure that needs every score in one place only, and so not `needs_every_score`:
        each segment's first and last entry there.

        `partial` may then be given that stretch alone, with a positive to spare at each end.
        """
        return None


@dataclass(frozen=True)
class SumFigure(RowFigure):
    """A figure made of sums over the rows, which need no ranking at all.

    It has `row_partial` in place of `partial`.
    """

    needs_every_score = False

    def row_partial(self, rows: ScoredRows) -> Partial:
        raise NotImplementedError

    def partial(self, block: Segments) -> Partial:
        return self.row_partial(ScoredRows.of_block(block))


def fit_of(figure: Figure, partials: Iterable[Partial], total: Array) -> Fit:
    with np.errstate(all="ignore"):
        fit = figure.finish([np.stack(each) for each in zip(*partials, strict=True)], total)
    defined = (total > 0).all(axis=0) if figure.needs_both_classes else (total > 0).any(axis=0)
    return fit._replace(value=np.where(defined, fit.value.astype(np.float64), np.nan))


def fit_on(summary: Summary, figure: Figure) -> Fit:
    return fit_of(figure, summary.parts(figure), summary.totals)


def value_on(summary: Summary, figure: Figure) -> float:
    return float(fit_on(summary, figure).value[0])


def added(*parts: Array) -> Array:
    """The sum over blocks of what `Segments.sums` gave. It does not depend on where they end."""
    if len(parts[0]) == 1:
        return np.asarray(functools.reduce(np.add, parts)[0])
    return np.array(list(map(math.fsum, np.concatenate(parts).T.tolist())))


def chosen(parts: Partial, blocks: Array) -> list[Array]:
    """What one block for each slice gave."""
    slices = np.arange(len(blocks))
    return [np.moveaxis(part[blocks, ..., slices], 0, -1) for part in parts]


def sure_share(rows: Array) -> Array:
    """How much of a bias can be counted on with so few rows. The rest only widens an interval."""
    return np.asarray(rows**2 / (rows**2 + 30**2))


def units_of(total: Array) -> Array:
    """Powers of two near the inverses: they keep products in range, and round nothing."""
    return np.asarray(np.ldexp(1.0, np.minimum(1000, -np.frexp(total)[1])))


# A name's pattern, with X for a number and MEASURE for any measure, and what makes its figure.
REGISTRY: dict[str, Callable[..., Figure]] = {}


def register(pattern: str, make: Callable[..., Figure]) -> None:
    REGISTRY[pattern] = make
