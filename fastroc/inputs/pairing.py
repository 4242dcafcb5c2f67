"""Refuse columns that would be paired by position though their names show another order."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fastroc.inputs.files.names import folded


def misplaced(ours: Sequence[object], theirs: Sequence[object]) -> tuple[str, str] | None:
    """One of our names, and the one of theirs that it belongs with, if that stands elsewhere.

    Words that all the names of a list share, as in `prob_cat` and `prob_dog`, tell nothing.
    """
    for telling in _telling_words, _telling_letters:
        own, other = telling(ours), telling(theirs)
        # Columns that are numbered from 0 may well hold classes that are numbered from 1.
        if all(name.isdecimal() for name in own) and sorted(own) != sorted(other):
            continue
        places = {name: place for place, name in enumerate(other) if name}
        for place, name in enumerate(own):
            found = places[name] if name in places else _abbreviated(name, other)
            if found is not None and found != place and other[place] != name:
                return str(ours[place]), str(theirs[found])
    return None


def in_order_of(ours: Sequence[str], theirs: Sequence[object]) -> list[str]:
    """Our names in the order of theirs, if each is named after one of them; else as they are."""
    for telling in _telling_words, _telling_letters:
        own, other = dict(zip(telling(ours), ours, strict=True)), telling(theirs)
        if len(own) == len(ours) and sorted(own) == sorted(other):
            return [own[name] for name in other]
    return list(ours)


def _abbreviated(short: str, names: list[str]) -> int | None:
    """The place of the one name that three letters stand for, as "neg" does for "negative"."""
    if len(short) != 3 or not short.isalpha():
        return None
    places = [place for place, name in enumerate(names) if name.startswith(short)]
    return places[0] if len(places) == 1 else None


def _telling_letters(names: Sequence[object]) -> list[str]:
    """The names without the start and the end that they share, as for `pcat` and `pdog`."""
    texts = [folded(str(name)) for name in names]
    start = _shared_start(texts)
    end = _shared_start([text[start:][::-1] for text in texts])
    return [text[start : len(text) - end] for text in texts]


def _shared_start(texts: list[str]) -> int:
    differing = (i for i, letters in enumerate(zip(*texts, strict=False)) if len(set(letters)) > 1)
    return next(differing, min(map(len, texts)))


def _telling_words(names: Sequence[object]) -> list[str]:
    split = [re.findall(r"[^\W\d_]+|\d+", folded(_spaced(str(name)))) for name in names]
    shared = set(split[0]).intersection(*split)
    return [" ".join(word for word in words if word not in shared) for words in split]


def _spaced(name: str) -> str:
    """`probCat` has two words, and the sign of `p_-1` is one too."""
    return re.sub(r"(?<![^\W_])-(?=\d)", " minus ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
