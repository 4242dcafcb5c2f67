"""Fill in, ignore and gather labels as the caller has asked, before they must make two classes."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.files.names import folded
from fastroc.inputs.labelling.labels import Labels, is_among, plain_label, spelled_label
from fastroc.inputs.values import Values
from fastroc.inputs.widening import distinct


def labelled(labels: Values) -> Array:
    present = labels.data == labels.data
    return np.asarray(present if labels.absent is None else present & ~labels.absent)


def coded(labels: Values) -> tuple[list[Any], Array, Array]:
    """The labels that there may be; each row's position among them; and which rows have none."""
    blank, data = ~labelled(labels), labels.data
    if labels.categories is not None:
        return list(labels.categories), data, blank
    if blank.all():
        return [None], np.zeros(len(data), np.int32), blank
    found, codes = distinct(np.where(blank, data[blank.argmin()], data) if blank.any() else data)
    return list(map(plain_label, found)), codes.view("u1") if codes.dtype == bool else codes, blank


def relabelled(
    labels: Values, options: Options, is_spelled: bool
) -> tuple[Values, Array, list[Any]]:
    """The labels as they count, the rows to ignore, and the labels that there were.

    `is_spelled` is for the cells of text files.
    """
    names, codes, blank = coded(labels)
    blank |= np.array([isinstance(name, str) and not name.strip() for name in names]).take(codes)
    if options.missing_label is not None:
        stand_in = plain_label(options.missing_label)
        is_text = not is_spelled and any(isinstance(name, str) for name in names)
        names.append(spelled_label(stand_in) if type(stand_in) is str and not is_text else stand_in)
        codes, blank = np.where(blank, np.int32(len(names) - 1), codes), np.zeros_like(blank)
    is_ignored = np.array([is_among(name, options.ignore_label or ()) for name in names])
    rule = Labels.of(options)
    gathered = [_class_of(name, rule, options) for name in names]
    position = {name: i for i, name in enumerate(dict.fromkeys(gathered))}
    data = np.array([position[name] for name in gathered], np.int32).take(codes)
    word = "blank" if labels.absent is None else labels.word
    return Values(data, blank, word, list(position)), is_ignored.take(codes) & ~blank, names


def _class_of(label: object, rule: Labels, options: Options) -> object:
    if options.pos_label is None or label is None:
        return label
    several, positive = type(options.pos_label) is tuple, rule.pos_label
    named = options.pos_label if several else [positive]
    if is_among(label, named):
        return label if not several and rule.is_positive(label) else positive
    if options.one_vs_rest and isinstance(label, str):
        for near in (each for each in named if folded(str(each)) == folded(label)):
            raise InputError(
                f"the label {label!r} is so like the positive label {near!r} that it may be meant "
                "too: add it to ",
                Option("pos_label"),
                ", or spell the labels apart",
            )
    return f"not {positive}" if options.one_vs_rest else label
