"""From the engine's findings to Arrow tables with a row for each slice, model and figure."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.figures.area import Auc
from fastroc.figures.background import AgainstBackground
from fastroc.figures.figure import Figure
from fastroc.figures.support import Support
from fastroc.inference.holm import Holm
from fastroc.inference.intervals import Paired, Rule, Single, Uncertain
from fastroc.inference.variance import Design, Variance
from fastroc.inputs.keys.spelling import key_text, name_text, plain_keys
from fastroc.inputs.keys.values import KeyType
from fastroc.results import differences
from fastroc.results.evaluation.columns import Place, Texts, key_order, numbers, table_of, texts_at
from fastroc.results.evaluation.notes import add_notes

ALL = "all"
NEEDS_ROWS = "not tested: a paired test needs the rows, and summaries do not hold them"
APPROXIMATE = "approximate: scores in one bucket count as tied, and the interval allows for that"
APPROXIMATE_BOUNDS = (
    "approximate: low and high bound the exact value, and are no confidence interval"
)
METHODS = ("influence", "delong")
_RANGES = re.compile(r":([-+0-9.eE, ]+| *[qQ][0-9]+ *)$")
# A key with one of these names gets "key_" before it.
RESERVED = frozenset(
    [
        *(
            "slice",
            "model",
            "baseline",
            "figure",
            "value",
            "difference",
            "low",
            "high",
            "std_error",
        ),
        *("rows", "positives", "negatives", "note", "p_value", "p_adjusted"),
        *("test", "check", "bound", "limit", "passed", "outcome"),
    ]
)


class Key(NamedTuple):
    name: str  # as in a slice's name
    column: str  # as in the tables
    type: KeyType


@dataclass(frozen=True)
class Plan:
    """What an evaluation was asked for. It makes the tables, a piece of findings at a time."""

    models: tuple[str, ...]
    names: tuple[str, ...]  # of the figures, in the order asked for
    places: tuple[int, ...]  # of each among the findings' values, where functions come last
    figures: tuple[Figure, ...]  # in the findings' order
    better: tuple[str, ...]  # likewise, and then for the functions: see `Figure.better`
    pairs: tuple[tuple[int, int], ...]
    keys: tuple[Key, ...]
    level: float | None
    design: Design
    method: str = "influence"  # one of `METHODS`, or "bootstrap" if the variances come from that
    cluster_type: KeyType | None = None
    # Summaries do not pair the models' rows. A difference then has only a bound on its variance.
    has_rows: bool = True
    unlike_pairs: tuple[tuple[int, int], ...] = ()  # whose stored slices differ in their rows
    # With many classes or tasks, those that the findings are of; or the name of one average.
    targets: tuple[str, ...] = ()

    def of_figures(self, places: Sequence[int]) -> Plan:
        """For findings that have only the figures at these places, which ascend."""
        kept = {
            name: place
            for name, place in zip(self.names, self.places, strict=True)
            if place in places
        }
        return replace(
            self,
            names=tuple(kept),
            places=tuple(map(places.index, kept.values())),
            figures=tuple(filter(None, map(self.figure_at, places))),
            better=tuple(self.better[place] for place in places),
        )

    def place_of(self, name: str) -> int:
        return self.places[self.names.index(name)]

    def figure_at(self, place: int) -> Figure | None:
        """None for a function."""
        return self.figures[place] if place < len(self.figures) else None

    def key_columns(self, slicing: Sequence[int], found: Findings) -> list[pa.Array]:
        pairs = zip(slicing, found.keys, strict=True)
        return [self.keys[k].type.shown(values, found.gaps >> k & 1 == 1) for k, values in pairs]

    @functools.cached_property
    def _key_names(self) -> list[str]:
        """As slices name them. A range shows its own edges, so "age:18,65" is just "age"."""
        short = [_RANGES.sub("", key.name) if key.type.order else key.name for key in self.keys]
        names = (
            name if short.count(name) == 1 else key.name
            for name, key in zip(short, self.keys, strict=True)
        )
        return list(map(name_text, names))

    def slice_names(self, slicing: Sequence[int], columns: Sequence[pa.Array]) -> list[str]:
        named = (
            [f"{self._key_names[k]}={key_text(value)}" for value in plain_keys(column)]
            for k, column in zip(slicing, columns, strict=True)
        )
        return list(map(", ".join, zip(*named, strict=True))) if slicing else [ALL]

    def leading(self, slicing: Sequence[int], found: Findings, rows: Array) -> dict[str, pa.Array]:
        """`slice`, the keys and any target, for these slices."""
        from fastroc.core.arrays import from_numpy

        shown = dict(zip(slicing, self.key_columns(slicing, found), strict=True))
        names = self.slice_names(slicing, list(shown.values()))
        columns = {"slice": texts_at(names, rows if slicing else 0 * rows)}
        for k, key in enumerate(self.keys):
            if k in shown:
                columns[key.column] = shown[k].take(from_numpy(rows))
            else:
                nothing = key.type.shown(key.type.joined([np.zeros(1, np.int64)]), np.ones(1, bool))
                columns[key.column] = nothing.take(from_numpy(np.zeros(len(rows), np.int64)))
        if self.targets:
            targets = 0 * rows if found.target is None else found.target.take(rows)
            columns["target"] = texts_at(self.targets, targets)
        return columns

    def sizes(self, found: Findings, rows: Array, models: Array) -> dict[str, pa.Array]:
        """For these slices, and in each for this model."""
        sizes = found.rows.take(rows), *found.masses.take(rows, axis=0).T
        if found.own_sizes is not None:
            own = found.own_sizes[rows, models].T
            sizes = own[0].astype(np.int64), own[1], own[2]
        return dict(zip(("rows", "positives", "negatives"), map(numbers, sizes), strict=True))

    def cluster_names(self, found: Findings) -> list[str]:
        assert self.cluster_type is not None
        return list(map(key_text, plain_keys(self.cluster_type.shown(found.cluster))))

    def _rule(self, figure: Figure) -> Rule:
        if self.method == "delong" and has_delong_test(figure):
            return "delong"
        return "binomial" if figure.caveats.is_rate and self.design.has_equal_units else "influence"

    def single(self, found: Findings, place: int, models: Sequence[int] | slice) -> Single | None:
        """With an axis for the slices and one for the models. None if there are no variances."""
        if (figure := self.figure_at(place)) is None or found.variance is None:
            return None
        assert found.support is not None
        variance = _fields(found.variance[:, place, : len(self.models)][:, models])
        support = Support(*_fields(found.support[:, place][:, models]))
        if found.doubt is not None:
            down, up = _fields(found.doubt[:, place][:, models])
            support = support._replace(below=support.below + down, above=support.above + up)
        value = found.values[:, place][:, models]
        return Single.of(value, Variance(*variance), support, figure.limits, self._rule(figure))

    def sides(self, pairs: slice = slice(None)) -> list[list[int]]:
        """The first model of each pair, and then the second."""
        return [[pair[i] for pair in self.pairs[pairs]] for i in (0, 1)]

    def paired(self, found: Findings, place: int, pairs: slice = slice(None)) -> Paired | None:
        """With an axis for the slices and one for the pairs."""
        one, other = (self.single(found, place, side) for side in self.sides(pairs))
        if one is None or other is None or found.variance is None:
            return None
        variance = Variance(*_fields(found.variance[:, place, len(self.models) :][:, pairs]))
        return Paired.of(one, other, variance, self.figures[place].caveats.shares_doubt)

    def contest(self, found: Findings, place: int, pairs: slice = slice(None)) -> Paired | None:
        """The test of which model is better. Near 1, that is the test of the distances from 1."""
        test = self.paired(found, place, pairs)
        if test is None or self.better[place] != "nearer 1":
            return test
        one, other = (self.single(found, place, side) for side in self.sides(pairs))
        assert one
        assert other
        # On opposite sides of 1, the distances differ as the sum of the two values does.
        of_sum = 2 * (np.array(one.variance) + np.array(other.variance)) - np.array(test.variance)
        of_sum[1] = 8 * (one.variance.noise + other.variance.noise)
        is_one_side = ((one.value > 1) == (other.value > 1)) | (not self.has_rows)
        variance = np.where(is_one_side, test.variance, of_sum.clip(0))
        gap = np.abs(one.value - 1) - np.abs(other.value - 1)
        return replace(test, value=gap, variance=Variance(*variance))

    def name_tests(self, names: Texts, at: Place, tests: Paired | None) -> None:
        if tests is not None:
            published, otherwise = differences.names_of_tests(self.method, self.design.clustered)
            names.add(at, tests.usable & (not self.has_rows), differences.WORST_CASE_TEST)
            names.add(at, tests.usable & tests.is_normal, published)
            names.add(at, tests.usable, otherwise)

    def explain(
        self,
        notes: Texts,
        at: Place,
        found: Findings,
        place: int,
        sides: Sequence[Sequence[int]],
        unsure: Uncertain | None,
    ) -> None:
        """`sides` has the models that each row rests on: one list, or two for differences."""

        def add(applies: Array | bool, text: str) -> None:
            notes.add(at, applies, text)

        add_notes(add, found, place, self.figure_at(place), sides, unsure, self.design)
        add(len(sides) > 1 and unsure is None and not self.has_rows, NEEDS_ROWS)
        add(unsure is None and self.level is not None, "a function has no interval")
        if found.doubt is not None and len(sides) == 1:
            is_off = found.doubt[:, place][:, sides[0]].max(axis=-1) > 0
            add(is_off, APPROXIMATE if self.level else APPROXIMATE_BOUNDS)

    def table(self, slicing: Sequence[int], found: Findings) -> pa.Table:
        shape, models = (
            (len(found.rows), len(self.models), len(self.names)),
            range(len(self.models)),
        )
        columns, notes = np.full((4, *shape), np.nan), Texts(shape)
        with np.errstate(all="ignore"):
            for f, place in enumerate(self.places):
                columns[0, ..., f], single = (
                    found.values[:, place],
                    self.single(found, place, slice(None)),
                )
                if single is not None and self.level is not None:
                    columns[1:, ..., f] = *single.bounds(self.level), single.shown_error(self.level)
                elif found.doubt is not None:
                    down, up = _fields(found.doubt[:, place])
                    ends = found.values[:, place] - down, found.values[:, place] + up
                    columns[1:3, ..., f] = np.where(down + up > 0, ends, np.nan)
                self.explain(notes, np.s_[:, :, f], found, place, [list(models)], single)
        rows, model, figure = np.indices(shape).reshape(3, -1)
        named = {"model": texts_at(self.models, model), "figure": texts_at(self.names, figure)}
        named |= zip(("value", "low", "high", "std_error"), map(numbers, columns), strict=True)
        return table_of(
            {
                **self.leading(slicing, found, rows),
                **named,
                **self.sizes(found, rows, model),
                "note": notes.column(),
            }
        )

    def p_values(self, found: Findings) -> list[Array]:
        """For each figure, those that are defined."""
        with np.errstate(all="ignore"):
            tests = (self.paired(found, place) if self.has_rows else None for place in self.places)
            each = [np.zeros(0) if test is None else test.p_value().ravel() for test in tests]
        return [values[values == values] for values in each]

    def differences(
        self, slicing: Sequence[int], holm: Sequence[Holm], found: Findings
    ) -> pa.Table:
        shape = len(found.rows), len(self.pairs), len(self.names)
        sides, names = self.sides(), Texts(shape)
        columns, notes = np.full((6, *shape), np.nan), Texts(shape)
        with np.errstate(all="ignore"):
            for f, place in enumerate(self.places if self.pairs else ()):
                columns[0, ..., f] = (
                    found.values[:, place][:, sides[0]] - found.values[:, place][:, sides[1]]
                )
                test = self.paired(found, place) if self.has_rows else None
                if test is not None and self.level is not None:
                    p_value = test.p_value()
                    columns[1:, ..., f] = (
                        *test.bounds(self.level),
                        test.std_error,
                        p_value,
                        holm[f].adjusted(p_value),
                    )
                self.name_tests(names, np.s_[:, :, f], test)
                self.explain(notes, np.s_[:, :, f], found, place, sides, test)
        rows, pair, figure = np.indices(shape).reshape(3, -1)
        model, baseline = (
            texts_at(self.models, np.array(side, np.int64).take(pair)) for side in sides
        )
        named = {"model": model, "baseline": baseline, "figure": texts_at(self.names, figure)}
        titles = "difference", "low", "high", "std_error", "p_value", "p_adjusted"
        named |= zip(titles, map(numbers, columns), strict=True)
        named |= {"note": notes.column(), "test": names.column()}
        return table_of(self.leading(slicing, found, rows) | named)

    def comparisons(self, overall: Findings) -> pa.Table:
        """The first figure's tests on all rows, as `compare` gives them."""
        place, shape = self.places[0], (1, len(self.pairs))
        names, notes = Texts(shape), Texts(shape)
        with np.errstate(all="ignore"):
            tests = self.paired(overall, place)
            if tests is None or self.level is None or not tests.usable.all():
                self.explain(notes, np.s_[:, :], overall, place, self.sides(), tests)
                why = notes.column()[0 if tests is None else tests.usable.argmin()]
                raise InputError(f"the {self.names[0]} cannot be tested on all rows ({why})")
            self.name_tests(names, np.s_[:, :], tests)
        pairs = [(self.models[a], self.models[b]) for a, b in self.pairs]
        values = overall.values[0, place].take(self.sides())
        return differences.comparisons(pairs, values, tests, self.level, names.column())

    def in_key_order(self, slicing: Sequence[int], pieces: Iterator[Findings]) -> Findings:
        """All the slices of one slicing as one piece."""
        if not slicing:
            return next(pieces)
        found = Findings.joined(list(pieces), [self.keys[k].type for k in slicing])
        targets = [] if found.target is None else [numbers(found.target)]
        order = key_order([*self.key_columns(slicing, found), *targets])
        return found.take(np.from_dlpack(order).astype(np.int64))


def has_delong_test(figure: Figure) -> bool:
    return isinstance(figure, Auc | AgainstBackground)


def _fields(array: Array) -> Array:
    """From the fields of a record along the last axis, one array for each."""
    return array.transpose(-1, *range(array.ndim - 1))
