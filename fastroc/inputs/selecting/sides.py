"""Which of two joined tables each column comes from."""

from __future__ import annotations

from collections.abc import Sequence

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.inputs import frames
from fastroc.inputs.files.names import no_such_column, position
from fastroc.inputs.parts import Column, Name, Needed, Place
from fastroc.inputs.selecting.joining import Sides
from fastroc.inputs.selecting.names import Catalog, id_columns

_PREFIXES = {"data.": False, "join.": True}  # they say which table is meant


def sides_of(needed: Needed, options: Options, catalog: Catalog) -> Sides:
    ids, own_names, other_names = id_columns(options), catalog.own, catalog.other
    numbers: tuple[list[Column | Name], ...] = [], []
    categories: tuple[list[Column | Name], ...] = [], []
    titles: tuple[list[str], ...] = [], []
    labels, borrowed = [0, 0], set()
    for place, title in zip(needed.places, needed.titles, strict=True):
        side, column = _side(needed.at(place), ids[0], own_names, other_names)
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
    return Sides(own, other, len(ids[0]), frozenset[Place](borrowed))


def _side(
    asked: Column | Name, ids: Sequence[Name], own: Sequence[str], other: Sequence[str]
) -> tuple[bool, Column | Name]:
    """Whether the joined table has the column, and its name there."""
    if not isinstance(asked, str) or asked in ids:
        return False, asked
    mine, theirs = frames.has_column(asked, own), frames.has_column(asked, other)
    if position(asked) is not None and (mine or not theirs):
        return False, asked
    if mine and theirs:
        raise InputError(
            f"both the data and the joined table have a column {asked!r}: "
            f"write 'data.{asked}' or 'join.{asked}'"
        )
    if mine or theirs:
        return theirs, asked
    if asked[:5] in _PREFIXES:
        return _PREFIXES[asked[:5]], asked[5:]
    raise no_such_column(
        asked, list(dict.fromkeys([*own, *other])), "the data with its joined table"
    )
