"""Which label is positive, and which labels have been seen."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?")
_SHOWN = 6

# Says, for a message, where one of these labels stands.
Locator = Callable[[frozenset[Any]], str]


def plain_label(label: object) -> Any:
    """A label as a bool, int, float or str, so that it compares, prints and saves plainly."""
    if isinstance(label, np.generic | np.ndarray) and label.size == 1:
        label = label.item()
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, float | Decimal):
        return int(label) if float(label).is_integer() else float(label)
    if isinstance(label, bool) or label is None:
        return label
    return int(label) if isinstance(label, int) else unicodedata.normalize("NFC", str(label))


def spelled_label(text: str) -> Any:
    """The label that text from a file or a command line stands for."""
    text = unicodedata.normalize("NFC", text.strip())
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    return plain_label(Decimal(text.replace(",", "."))) if _NUMBER.fullmatch(text) else text


def is_among(label: object, named: Iterable[object]) -> bool:
    """Whether a label is one that the caller has named. Either may be a number as text."""
    spelled = spelled_label(label) if isinstance(label, str) else label
    rules = (Labels(pos_label=plain_label(each)) for each in named)
    return any(rule.is_positive(label) or spelled == rule.pos_label for rule in rules)


@dataclass(frozen=True)
class Labels:
    seen: frozenset[Any] = frozenset()
    pos_label: Any = None

    @classmethod
    def of(cls, options: Options) -> Labels:
        """Before any is seen. Several positive labels go by one name, such as "1 or 2"."""
        if type(options.pos_label) is not tuple:
            return cls(pos_label=plain_label(options.pos_label))
        names = {str(plain_label(label)) for label in options.pos_label}
        return cls(pos_label=" or ".join(sorted(names)))

    def is_positive(self, label: object) -> bool:
        if self.pos_label is None:
            return bool(label == 1)
        if isinstance(self.pos_label, str) and not isinstance(label, str):
            return bool(label == spelled_label(self.pos_label))
        return bool(label == self.pos_label)

    def including(
        self, labels: Iterable[Any], column: str, locate: Locator | None = None
    ) -> Labels:
        """These labels and more, which must still make two classes."""
        seen = self.seen.union(labels)
        if len(seen) == len(self.seen):
            return self
        holds = f"{column} holds the label{'s' * (len(seen) > 1)} {_listed(seen)}"
        example = Option("pos_label", max(seen, key=str))
        if len(seen) > 2:
            place = locate and locate(seen - self.seen)
            where = f" ({place})" if place else ""
            fault = f"{holds}, but there must be two classes{where}: "
            if any(isinstance(label, float) for label in seen):
                raise InputError(f"{fault}these look like scores, so are the two swapped?")
            raise InputError(
                f"{fault}correct the labels, leave some out with ",
                Option("ignore_label"),
                ", or set the positive ones against all others with ",
                Option("pos_label"),
                " and ",
                Option("one_vs_rest", True),
                ". For a model with a score for each class, evaluate it with ",
                Option("classes"),
            )
        if self.pos_label is None and not (seen <= {0, 1} or seen <= {-1, 1}):
            if len(seen) == 1:
                holds += ", so there is only one class so far. If other rows have another"
            raise InputError(f"{holds}: say which is positive, as in ", example)
        if len(seen) == 2 and sum(map(self.is_positive, seen)) != 1:
            given = Option("pos_label", self.pos_label)
            raise InputError(f"{holds}, so ", given, " fits neither: name one, as in ", example)
        return Labels(seen, self.pos_label)

    def merged(self, other: Labels) -> Labels:
        mine, theirs = (1 if x.pos_label is None else x.pos_label for x in (self, other))
        if not (self.is_positive(theirs) or other.is_positive(mine)):
            raise InputError(
                f"the summaries disagree on the positive label ({mine!r} and {theirs!r}): "
                "build them with the same ",
                Option("pos_label"),
            )
        pos_label = other.pos_label if self.pos_label is None else self.pos_label
        return Labels(pos_label=pos_label).including(self.seen | other.seen, "the merged data")

    @property
    def classes(self) -> tuple[Any, Any]:
        """The negative and the positive label; None for one that was not seen."""
        by_class = {self.is_positive(label): label for label in self.seen}
        return by_class.get(False), by_class.get(True)

    @functools.cached_property
    def as_floats(self) -> tuple[float, float] | None:
        """`classes`, if both are small numbers."""
        small = [float(c) for c in self.classes if isinstance(c, int) and abs(c) < 2**24]
        return (small[0], small[1]) if len(small) == 2 else None


def _listed(labels: frozenset[Any]) -> str:
    ordered = sorted(labels, key=lambda x: (isinstance(x, str), x))
    names = [repr(label)[:40] for label in ordered[:_SHOWN]]
    if len(labels) > _SHOWN:
        names.append("more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
