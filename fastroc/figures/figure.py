"""What a figure must say about itself. `docs/architecture.md` shows how to add one."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.support import Sample, Support
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

# What a figure needs of one block: arrays whose last axis has a place for each segment.
Partial: TypeAlias = Sequence[Array]
Better: TypeAlias = Literal["higher", "lower", "nearer 1", "neither"]

# The remark of a figure that is blind to the direction of the scores, where they point backward.
BACKWARD = "the scores point the wrong way, which this figure does not show"


class Fit(NamedTuple):
    """A figure's results, with a place for each slice."""

    value: Array  # NaN where it is undefined
    state: Any = None  # whatever `influence` needs besides
    remark: Array | int = 0  # 0, or a place in `Caveats.remarks` counted from 1


class Caveats(NamedTuple):
    """What sets a figure's notes and intervals apart from the usual ones."""

    remarks: tuple[str, ...] = ()  # what the `note` of a result may have to say
    why_undefined: str = ""  # for a figure that has a reason of its own to be NaN
    by_class: bool = True  # whether the small-sample factors go by each class's rows, or by all
    is_rate: bool = False  # whether it is a plain share of some rows, and so binomial
    # Whether `Support.below` and `above` are the same for two models, and so cancel.
    shares_doubt: bool = False
    is_unbiased: bool = False  # whether it is right on average however few the rows are


@dataclass(frozen=True)
class Figure:
    """One number for each slice. Subclasses are frozen dataclasses, and can be pickled.

    A figure gives `partial`, `finish` and `influence`. All else has a default.
    """

    @property
    def better(self) -> Better:
        return "higher"

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value that it can have."""
        return -math.inf, math.inf

    needs_both_classes: ClassVar[bool] = True

    @property
    def needs_every_score(self) -> bool:
        """If not, negatives with no positive among them may come as one entry, which is quicker."""
        return True

    @property
    def caveats(self) -> Caveats:
        return Caveats()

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

    def support(self, fit: Fit, sample: Sample) -> Support:
        """What its interval rests on. Unless a figure says otherwise, that is the smaller class."""
        return sample.of_smaller_class()

    @property
    def ranked(self) -> Figure | None:
        """The figure that the rows must be ranked for, if any."""
        return self

    def allowed_by(self, total: Array) -> Array:
        """Whether a perfect model would have this figure, on classes of these masses."""
        return _has_classes(self, total)

    def __call__(self, block: Segments) -> Partial:
        """A figure is a question that a summary can be asked."""
        with np.errstate(all="ignore"):  # a class may be absent
            return self.partial(block)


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

    @property
    def denominator(self) -> RowFigure | None:
        """For a figure over rows that the model chooses, such as the flagged ones: a figure that
        takes the same fit, and whose influences are the rows' shares of those rows.
        """
        return None


@dataclass(frozen=True)
class SumFigure(RowFigure):
    """A figure made of sums over the rows, which need no ranking at all.

    It has `row_partial` in place of `partial`. If its sums go by a threshold, `ranked` names the
    figure that finds it, whose fit is then in `rows.fits`.
    """

    needs_every_score = False

    @property
    def ranked(self) -> Figure | None:
        return None

    def row_partial(self, rows: ScoredRows) -> Partial:
        raise NotImplementedError

    def partial(self, block: Segments) -> Partial:
        return self.row_partial(ScoredRows.of_block(block)[0])


def _has_classes(figure: Figure, total: Array) -> Array:
    present = total > 0
    return np.asarray(present.all(axis=0) if figure.needs_both_classes else present.any(axis=0))


def fit_of(figure: Figure, partials: Iterable[Partial], total: Array) -> Fit:
    with np.errstate(all="ignore"):
        fit = figure.finish([np.array(each) for each in zip(*partials, strict=True)], total)
    defined = _has_classes(figure, total)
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


def units_of(total: Array) -> Array:
    """Powers of two near the inverses: they keep products in range, and round nothing."""
    return np.asarray(np.ldexp(1.0, np.minimum(1000, -np.frexp(total)[1])))


# A name's pattern, with X for a number and MEASURE for any measure, and what makes its figure.
REGISTRY: dict[str, Callable[..., Figure]] = {}


def register(pattern: str, make: Callable[..., Figure]) -> None:
    REGISTRY[pattern] = make
