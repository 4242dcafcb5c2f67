"""From the engine's findings to Arrow tables with a row for each slice, model and figure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.engine.slices.job import Findings
from fastroc.figures.figure import Figure
from fastroc.inference.differences import Holm
from fastroc.inference.influence import Paired, Single
from fastroc.inference.variance import Design, Variance
from fastroc.inputs.keys.values import KeyType

ALL, MISSING = "all", "(missing)"
FEW_CLUSTERS, MANY_ROWS = 30, 1000  # effective ones of each class; in a slice that gets a note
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
        *("check", "bound", "limit", "passed"),
    ]
)


class Key(NamedTuple):
    name: str  # as in a slice's name
    column: str  # as in the tables
    type: KeyType


class Notes:
    """For each row of a table, the first of the notes that apply to it."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.codes, self.texts = np.full(shape, -1, np.int32), list[str]()

    def add(self, place: tuple[slice | int, ...], applies: Array | bool, text: str) -> None:
        if np.any(applies):
            if text not in self.texts:
                self.texts.append(text)
            own = self.codes[place]
            own[(own < 0) & applies] = self.texts.index(text)

    def column(self) -> pa.Array:
        return texts_at(self.texts or [""], self.codes.ravel())


def texts_at(texts: Sequence[str | None], places: Array) -> pa.Array:
    """These texts as a column, with a null for each place of -1."""
    from fastroc.core.arrays import from_numpy, from_texts

    return from_texts(texts).cast(pa.string()).take(from_numpy(np.maximum(places, 0), places >= 0))


def numbers(values: Array) -> pa.Array:
    """A column with a null for each NaN."""
    from fastroc.core.arrays import from_numpy

    flat = values.ravel()
    return from_numpy(flat, flat == flat)


def key_order(columns: Sequence[pa.Array]) -> pa.Array:
    """Ordered categories go by their order, and missing keys come last."""
    import pyarrow.compute as pc

    plain = [getattr(column, "indices", column) for column in columns]
    table = pa.Table.from_arrays(plain, list(map(str, range(len(plain)))))
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names])


@dataclass(frozen=True)
class Plan:
    """What an evaluation was asked for. It makes the tables, a piece of findings at a time."""

    models: tuple[str, ...]
    names: tuple[str, ...]  # of the figures, in the order asked for
    places: tuple[int, ...]  # of each among the findings' values, where functions come last
    figures: tuple[Figure, ...]  # in the findings' order
    pairs: tuple[tuple[int, int], ...]
    keys: tuple[Key, ...]
    level: float | None
    design: Design

    def figure_at(self, place: int) -> Figure | None:
        """None for a function."""
        return self.figures[place] if place < len(self.figures) else None

    def key_columns(self, slicing: Sequence[int], found: Findings) -> list[pa.Array]:
        pairs = zip(slicing, found.keys, strict=True)
        return [self.keys[k].type.shown(values, found.gaps >> k & 1 == 1) for k, values in pairs]

    def slice_names(self, slicing: Sequence[int], columns: Sequence[pa.Array]) -> list[str]:
        named = (
            [f"{self.keys[k].name}={_key_text(value)}" for value in _plain(column)]
            for k, column in zip(slicing, columns, strict=True)
        )
        return list(map(", ".join, zip(*named, strict=True))) if slicing else [ALL]

    def leading(self, slicing: Sequence[int], found: Findings, rows: Array) -> dict[str, pa.Array]:
        """`slice` and the keys, for these slices."""
        from fastroc.core.arrays import from_numpy

        shown = dict(zip(slicing, self.key_columns(slicing, found), strict=True))
        columns = {"slice": texts_at(self.slice_names(slicing, list(shown.values())), rows)}
        for k, key in enumerate(self.keys):
            if k in shown:
                columns[key.column] = shown[k].take(from_numpy(rows))
            else:
                nothing = key.type.shown(key.type.joined([np.zeros(1, np.int64)]), np.ones(1, bool))
                columns[key.column] = nothing.take(from_numpy(np.zeros(len(rows), np.int64)))
        return columns

    def sizes(self, found: Findings, rows: Array) -> dict[str, pa.Array]:
        sizes = {
            "rows": found.rows,
            "positives": found.masses[:, 0],
            "negatives": found.masses[:, 1],
        }
        return {name: numbers(column.take(rows)) for name, column in sizes.items()}

    def single(self, found: Findings, place: int, models: Sequence[int] | slice) -> Single | None:
        """With an axis for the slices and one for the models. None if there are no variances."""
        if (figure := self.figure_at(place)) is None or found.variance is None:
            return None
        assert found.basis is not None
        assert found.allowance is not None
        variance = Variance(
            *np.moveaxis(found.variance[:, place, : len(self.models)][:, models], -1, 0)
        )
        value, basis, allowance = (
            each[:, place][:, models] for each in (found.values, found.basis, found.allowance)
        )
        return Single(value, variance, basis, allowance, figure.limits, self.design)

    def paired(self, found: Findings, place: int, pairs: slice = slice(None)) -> Paired | None:
        """With an axis for the slices and one for the pairs."""
        one, other = (
            self.single(found, place, [pair[i] for pair in self.pairs[pairs]]) for i in (0, 1)
        )
        if one is None or other is None or found.variance is None:
            return None
        variance = found.variance[:, place, len(self.models) :][:, pairs]
        return Paired.of(one, other, Variance(*np.moveaxis(variance, -1, 0)), self.figures[place])

    def explain(
        self,
        notes: Notes,
        at: tuple[slice | int, ...],
        found: Findings,
        place: int,
        sides: Sequence[Sequence[int]],
        unsure: Single | Paired | None,
    ) -> None:
        """`sides` has the models that each row rests on: one list, or two for differences."""
        figure, (pos, neg) = self.figure_at(place), found.masses.T[:, :, None]
        undefined = np.any([np.isnan(found.values[:, place][:, side]) for side in sides], axis=0)
        notes.add(
            at, undefined & (found.rows[:, None] == 0), "no rows: all were dropped as missing"
        )
        notes.add(at, undefined & (pos + neg == 0), "no weight")
        remarks = (
            [] if found.remarks is None else [found.remarks[:, place][:, side] for side in sides]
        )
        if figure is None or figure.needs_both_classes or not figure.why_undefined:
            notes.add(at, undefined & (pos == 0), "one class: there are no positives")
            notes.add(at, undefined & (neg == 0), "one class: there are no negatives")
        without_interval = False if unsure is None else ~unsure.usable  # which has its own reason
        for code, text in enumerate(figure.remarks if figure else (), 1):
            applies = np.any([own == code for own in remarks], axis=0)
            shown = text.startswith("undefined") | ~(undefined | without_interval)
            notes.add(at, applies & shown, text)
        notes.add(
            at,
            undefined,
            f"undefined: {(figure and figure.why_undefined) or 'it is 0/0 on these rows'}",
        )
        if unsure is not None:
            units = "clusters" if self.design.clustered else "rows"
            too_few = unsure.basis < 2 - 1e-9
            notes.add(
                at, too_few & ((pos == 0) | (neg == 0)), "one class: this interval needs both"
            )
            notes.add(at, too_few, f"too few {units} for an interval")
            notes.add(at, ~unsure.usable, "an infinite value has no interval")
            no_variance = f"these {units} show no variance"
            # Without limits, nothing says how far away unseen ones may lie.
            if isinstance(unsure, Single) and not unsure.bounded:
                notes.add(at, unsure.unseen, no_variance)
            notes.add(at, unsure.unseen, f"{no_variance}, so the interval allows for unseen ones")
            if self.design.clustered and found.sizes is not None:
                lopsided = (found.sizes.sum(axis=1) < 2 * FEW_CLUSTERS) & (found.rows >= MANY_ROWS)
                notes.add(
                    at,
                    lopsided[:, None],
                    "a few large clusters count for most, so the interval is wide",
                )
        elif self.level is not None:
            notes.add(at, True, "a function has no interval")

    def table(self, slicing: Sequence[int], found: Findings) -> pa.Table:
        shape, models = (
            (len(found.rows), len(self.models), len(self.names)),
            range(len(self.models)),
        )
        columns, notes = np.full((4, *shape), np.nan), Notes(shape)
        with np.errstate(all="ignore"):
            for f, place in enumerate(self.places):
                columns[0, ..., f], single = (
                    found.values[:, place],
                    self.single(found, place, slice(None)),
                )
                if single is not None and self.level is not None:
                    columns[1:, ..., f] = *single.bounds(self.level), single.std_error(self.level)
                self.explain(notes, np.s_[:, :, f], found, place, [list(models)], single)
        rows, model, figure = np.indices(shape).reshape(3, -1)
        named = {"model": texts_at(self.models, model), "figure": texts_at(self.names, figure)}
        named |= zip(("value", "low", "high", "std_error"), map(numbers, columns), strict=True)
        return table_of(
            {
                **self.leading(slicing, found, rows),
                **named,
                **self.sizes(found, rows),
                "note": notes.column(),
            }
        )

    def p_values(self, found: Findings) -> list[Array]:
        """For each figure, those that are defined."""
        with np.errstate(all="ignore"):
            tests = (self.paired(found, place) for place in self.places)
            each = [np.zeros(0) if test is None else test.p_value().ravel() for test in tests]
        return [values[values == values] for values in each]

    def differences(
        self, slicing: Sequence[int], holm: Sequence[Holm], found: Findings
    ) -> pa.Table:
        shape = len(found.rows), len(self.pairs), len(self.names)
        sides = [[pair[i] for pair in self.pairs] for i in (0, 1)]
        columns, notes = np.full((6, *shape), np.nan), Notes(shape)
        with np.errstate(all="ignore"):
            for f, place in enumerate(self.places if self.pairs else ()):
                columns[0, ..., f] = (
                    found.values[:, place][:, sides[0]] - found.values[:, place][:, sides[1]]
                )
                if (test := self.paired(found, place)) is not None and self.level is not None:
                    p_value = test.p_value()
                    columns[1:, ..., f] = (
                        *test.bounds(self.level),
                        test.std_error,
                        p_value,
                        holm[f].adjusted(p_value),
                    )
                self.explain(notes, np.s_[:, :, f], found, place, sides, test)
        rows, pair, figure = np.indices(shape).reshape(3, -1)
        model, baseline = (
            texts_at(self.models, np.array(side, np.int64).take(pair)) for side in sides
        )
        named = {"model": model, "baseline": baseline, "figure": texts_at(self.names, figure)}
        titles = "difference", "low", "high", "std_error", "p_value", "p_adjusted"
        named |= zip(titles, map(numbers, columns), strict=True)
        return table_of({**self.leading(slicing, found, rows), **named, "note": notes.column()})

    def in_key_order(self, slicing: Sequence[int], pieces: Iterator[Findings]) -> Findings:
        """All the slices of one slicing as one piece."""
        found = Findings.joined(list(pieces), [self.keys[k].type for k in slicing])
        if not slicing:
            return found
        return found.take(
            np.from_dlpack(key_order(self.key_columns(slicing, found))).astype(np.int64)
        )


def table_of(columns: Mapping[str, pa.Array]) -> pa.Table:
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def _plain(column: pa.Array) -> list[object]:
    """A float32 keeps its short digits."""
    values: list[object] = column.to_pylist()
    narrow = column.type == pa.float32()
    return [np.float32(v) if narrow and isinstance(v, float) else v for v in values]


def _key_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return MISSING if value is None else f'"{value}"' if value == MISSING else str(value)
