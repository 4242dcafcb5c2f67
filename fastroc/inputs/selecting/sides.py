"""What to read of each of two joined tables."""

from __future__ import annotations

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.inputs import frames
from fastroc.inputs.files.names import no_such_column, position
from fastroc.inputs.parts import Column, Name, Needed, Place
from fastroc.inputs.rows import Candidate
from fastroc.inputs.selecting.joining import Sides
from fastroc.inputs.selecting.names import Catalog, id_columns


def sides_of(needed: Needed, options: Options, catalog: Catalog) -> Sides:
    ids, other_names = ([], []) if catalog.joins_by_row else id_columns(options), catalog.other
    numbers: tuple[list[Column | Name], ...] = [], []
    categories: tuple[list[Column | Name], ...] = [], []
    titles: tuple[list[str], ...] = [], []
    labels, borrowed = [0, 0], set()
    for place, title in zip(needed.places, needed.titles, strict=True):
        asked = needed.at(place)
        side, column = catalog.side(asked) if frames.is_name(asked) else (False, asked)
        (numbers if place.is_number else categories)[side].append(column)
        titles[side].append(title)
        labels[side] += not place.is_number and place.position < needed.labels
        borrowed |= {place} if side else set()
    own, other = (
        Needed(
            numbers[side],
            [*categories[side], *ids[side]],
            [*titles[side], *(f"column {name!r}" for name in ids[side])],
            labels[side],
        )
        for side in (0, 1)
    )
    for name in ids[1]:
        if not frames.has_column(name, other_names) and position(name) is None:
            raise InputError(
                *no_such_column(name, other_names, "the joined table").parts,
                ". The id that ",
                Option("on"),
                " names must be in both tables",
            )
    if not (own.columns and other.columns):
        raise InputError(
            "to pair two tables by row number, take a column from each: write one as 'join.NAME'"
        )
    gated = any(isinstance(title, Candidate) for title in needed.titles)
    labels_count = bool(other.labels) and any(isinstance(t, Candidate) for t in own.titles)
    places = frozenset(needed.places) - borrowed, frozenset[Place](borrowed)
    fills_labels = bool(other.labels) and options.missing_label is not None
    return Sides(own, other, len(ids[0]), *places, gated, labels_count, fills_labels)
