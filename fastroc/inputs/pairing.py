"""Refuse columns that would be paired by position though their names show another order."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fastroc.inputs.files.names import folded


def misplaced(ours: Sequence[object], theirs: Sequence[object]) -> tuple[str, str] | None:
    """One of our names, and the one of theirs that it belongs with, if that stands elsewhere.

    Words that all the names of a list share, as in `prob_cat` and `prob_dog`, tell nothing.
    """
    own, other = _telling_words(ours), _telling_words(theirs)
    places = {words: place for place, words in enumerate(other) if words}
    moved = [(i, places[x]) for i, x in enumerate(own) if x in places and other[i] != x]
    # Columns that are numbered from 0 may well hold classes that are numbered from 1.
    if all("".join(words).isdecimal() for words in own) and sorted(own) != sorted(other):
        return None
    return (str(ours[moved[0][0]]), str(theirs[moved[0][1]])) if moved else None


def _telling_words(names: Sequence[object]) -> list[tuple[str, ...]]:
    split = [re.findall(r"[^\W\d_]+|\d+", folded(_spaced(str(name)))) for name in names]
    shared = set(split[0]).intersection(*split)
    return [tuple(word for word in words if word not in shared) for words in split]


def _spaced(name: str) -> str:
    """`probCat` has two words, and the sign of `p_-1` is one too."""
    return re.sub(r"(?<![^\W_])-(?=\d)", " minus ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
