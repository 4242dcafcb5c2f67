"""From the columns that are read to the ones that a request asks for."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.parts import Column, Name, Needed, Part, Place
from fastroc.inputs.request import Request, listed
from fastroc.inputs.selecting import made_keys
from fastroc.inputs.selecting.cells import rows_of
from fastroc.inputs.selecting.conditions import Condition
from fastroc.inputs.selecting.names import Catalog


class _Origin(NamedTuple):
    """A column that is read, and the rule that makes a key of it, if there is one."""

    place: Place
    title: str
    rule: made_keys.Ranges | made_keys.Period | None = None

    def column(self, part: Part) -> Column:
        read = part.at(self.place)
        return read if self.rule is None else self.rule.key(read, self.title, part.locate)


class Steps(NamedTuple):
    """What is done to each part. It holds no rows, so it can travel to a cluster's tasks."""

    numbers: int  # how many of those read are scores and weights
    categories: list[_Origin]
    conditions: list[tuple[_Origin, Condition]]

    def kept(self, part: Part, ignored: Collection[Place] = ()) -> Array:
        """Which rows meet the conditions, but for those on the `ignored` columns."""
        kept = np.ones(part.rows, bool)
        for origin, condition in self.conditions:
            if origin.place not in ignored:
                kept &= condition.marks(origin.column(part))
        return kept

    def applied(self, part: Part) -> Part:
        rows = part.rows
        if self.conditions:
            part = rows_of(part, self.kept(part))
            unmatched = (each.unmatched(origin.column(part)) for origin, each in self.conditions)
            part = part._replace(
                filtered=part.filtered + rows - part.rows,
                unmatched=frozenset[str]().union(*unmatched),
            )
        if part.unpaired is not None:  # these rows have been filtered already
            part = part._replace(unpaired=self._asked_for(part.unpaired))
        return self._asked_for(part)

    def _asked_for(self, part: Part) -> Part:
        categories = [origin.column(part) for origin in self.categories]
        return part._replace(numbers=part.numbers[: self.numbers], categories=categories)

    def examples(self, part: Part) -> list[set[str]]:
        """For each condition, some values that its column has."""
        return [condition.examples(origin.column(part)) for origin, condition in self.conditions]


def plan(request: Request, options: Options, catalog: Catalog) -> tuple[Needed, Steps | None]:
    """The columns to read, and what to do with them; None if they are the ones asked for."""
    numbers, titles = request.numbers, listed(request.titles)
    count, labels = len(numbers), int(request.label is not None) + request.further_labels
    if request.data is None and (options.where or options.join is not None):
        keyword = Option("where" if options.where else "join")
        raise InputError(
            keyword, " works on named columns: pass a table or a file as ", Option("data")
        )
    if request.data is None or not (options.where or any(map(_has_colon, request.keys))):
        return Needed(numbers, request.categories, titles, labels), None
    categories: list[Column | Name] = []
    number_titles, category_titles = titles[:count], []

    def origin(asked: Column | Name, title: str, is_key: bool) -> _Origin:
        rule = None
        if is_key and isinstance(asked, str) and (made := _made_key(asked, catalog)):
            asked, rule = made
            title = f"column {asked!r}"
        if isinstance(rule, made_keys.Ranges):
            numbers.append(asked)
            number_titles.append(title)
            return _Origin(Place(True, len(numbers) - 1), title, rule)
        categories.append(asked)
        category_titles.append(title)
        return _Origin(Place(False, len(categories) - 1), title, rule)

    asked = enumerate(zip(request.categories, titles[count:], strict=True))
    origins = [origin(column, title, i >= labels) for i, (column, title) in asked]
    conditions = []
    for name, wanted in (options.where or {}).items():
        source, title = origin(name, f"column {name!r}", True), f"column {name!r}"
        if isinstance(source.rule, made_keys.Period):
            source = source._replace(
                rule=source.rule.fitted_to(Condition(title, wanted).values, title)
            )
        conditions.append(
            (source, Condition(title, wanted, isinstance(source.rule, made_keys.Period)))
        )
    needed = Needed(numbers, categories, number_titles + category_titles, labels)
    return needed, Steps(count, origins, conditions)


def _has_colon(key: object) -> bool:
    return isinstance(key, str) and ":" in key


def _made_key(
    asked: str, catalog: Catalog
) -> tuple[str, made_keys.Ranges | made_keys.Period] | None:
    if not _has_colon(asked) or catalog.is_whole_column(asked):
        return None
    made = made_keys.parse(asked)
    if made is None and not catalog.has(asked) and catalog.has(asked.rpartition(":")[0]):
        raise made_keys.unknown_rule(asked)
    return made
