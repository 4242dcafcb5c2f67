"""One text for each parameter that many public functions share, and the way into their `help`."""

from __future__ import annotations

import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from fastroc.core.options import Options

Public = TypeVar("Public", bound=Callable[..., Any])

SHARED_PARAMETERS = {
    "y_true": "The labels: a column, or the name of one in `data`.",
    "y_score": "The scores: a column, or the name of one in `data`.",
    "scores": "Several scores of the same rows: `{name: column}`, a frame, a 2-D array, or a "
    "list of names in `data`.",
    "data": "Where named columns are found: a frame, a file, folder or pattern, a stream of "
    "batches, or a Dask or Spark frame.",
    "sample_weight": "A weight for each row: a column, or the name of one in `data`.",
    "cluster": "The user, patient or other unit that each row belongs to, if rows of one unit "
    "are not independent: a column, or the name of one in `data`.",
    "pos_label": "The label of the positive class, or a list of several. Labels such as 0 and 1 "
    "need none.",
    "one_vs_rest": "Take every label but `pos_label` as negative.",
    "ignore_label": "Leave out the rows with this label, or with any in a list, and count them "
    "as dropped.",
    "missing_label": "The label of rows that have none, or that have no partner in `join`.",
    "missing": '"raise" refuses rows with a missing value; "drop" leaves them out and counts them.',
    "direction": 'Whether a "higher" or a "lower" score means more likely positive. For '
    'some scores alone, as in `{"pressure": "lower"}`.',
    "weight_kind": 'What weights mean, which uncertainty depends on: "counts" if a row stands '
    'for that many equal rows, or "sampling" if it is one row of a weighted sample.',
    "threads": "The most threads to use. By default, one for each core.",
    "memory": 'The most memory to work in, in bytes or as in "512MiB". The rest goes to disk.',
    "temp_dir": "The folder for what does not fit in memory. By default, the system's.",
    "progress": "True shows a progress bar. A function is called with the work done and, where "
    "it is known, the total.",
    "csv": 'Overrides for reading text files, as in `{"delimiter": ";"}`.',
    "where": 'Keep only the rows with these values, as in `{"split": "test", "kind": ["a", "b"]}`.',
    "join": "A second table, from which further columns are taken.",
    "on": 'The column by which the rows of `join` are matched, or "#" for the row number.',
    "level": "The confidence level of intervals, between 0 and 1.",
    "resamples": "How many resamples a bootstrap draws.",
    "seed": "The seed of the resamples. The same seed gives the same result.",
    "strict": "Predict positive only past the threshold, and not at it.",
    "beta": 'How many times as much recall counts as precision, in the measure "f".',
    "cost_fp": 'The cost of a false positive, in the measure "cost".',
    "cost_fn": 'The cost of a false negative, in the measure "cost".',
    "max_points": "Thin the curve to at most this many points. By default all are given.",
    "ax": "The matplotlib axes to draw on. By default, those of a new figure.",
}

_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


class _Annotation(str):
    """An annotation that `help` shows without quotes."""

    __slots__ = ()
    __repr__ = str.__str__


def documented(public: Public) -> Public:
    """Complete what `help` shows of a function, or of each public method of a class.

    `**keywords: Unpack[SomeTypedDict]` is spelled out in the signature, and each parameter that
    the docstring leaves out gets its shared text. The function is not wrapped, so calls cost
    what they did.
    """
    return documented_with({})(public)


def documented_with(
    texts: Mapping[str, str], defaults: Mapping[str, Any] | None = None
) -> Callable[[Public], Public]:
    """As `documented`, with further texts and defaults that a family of functions shares."""
    known, default_of = {**SHARED_PARAMETERS, **texts}, {**vars(Options()), **(defaults or {})}

    def complete(public: Public) -> Public:
        if not inspect.isclass(public):
            public.__doc__ = _described(public.__doc__, _spell_out(public, default_of), known)
            return public
        for name, member in vars(public).items():
            function = getattr(member, "__func__", member)
            if not inspect.isfunction(function):
                continue
            if name == "__init__" and "Unpack" in str(function.__annotations__):
                public.__doc__ = _described(public.__doc__, _spell_out(function, default_of), known)
            elif not name.startswith("_"):
                complete(function)
        return public

    return complete


def _spell_out(function: Any, defaults: Mapping[str, Any]) -> list[str]:
    """Set the function's signature, and return the names of its parameters."""
    signature = inspect.signature(function)
    parameters: dict[str, inspect.Parameter] = {}
    for name, parameter in signature.parameters.items():
        if not (unpacked := re.fullmatch(r"Unpack\[(\w+)\]", str(parameter.annotation))):
            parameters[name] = parameter.replace(annotation=_unquoted(parameter.annotation))
            continue
        keywords = getattr(sys.modules[function.__module__], unpacked[1])
        for keyword, annotation in keywords.__annotations__.items():
            if keyword not in parameters:
                parameters[keyword] = inspect.Parameter(
                    keyword,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=defaults.get(keyword),
                    annotation=_unquoted(annotation),
                )
    function.__signature__ = inspect.Signature(
        list(parameters.values()), return_annotation=_unquoted(signature.return_annotation)
    )
    return list(parameters)


def _unquoted(annotation: object) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    return _Annotation(text) if isinstance(text, str) else annotation


def sections(docstring: str | None) -> dict[str, str]:
    """The parts of a numpy-style docstring by their headings. The opening text is under ""."""
    parts = ["", *_SECTION.split(inspect.cleandoc(docstring or ""))]
    return {title: text.strip("\n") for title, text in zip(parts[::2], parts[1::2], strict=True)}


def described_names(parameters: str) -> set[str]:
    """The names that have an entry in a section such as "Parameters"."""
    entries = re.findall(r"^\S[^:\n]*", parameters, re.MULTILINE)
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


def _described(docstring: str | None, names: list[str], texts: Mapping[str, str]) -> str | None:
    parts = sections(docstring)
    own = parts.pop("Parameters", "")
    described = described_names(own)
    if not docstring or not any(name in texts and name not in described for name in names):
        return docstring
    entries = re.split(r"\n(?=\S)", own) if own else []
    entries += [
        f"{name}\n{textwrap.indent(_wrapped(texts[name]), '    ')}"
        for name in names
        if name in texts and name not in described
    ]
    entries.sort(key=lambda entry: _place(entry, names))
    parts = {"": parts.pop(""), "Parameters": "\n".join(entries), **parts}
    return "\n\n".join(
        f"{title}\n{'-' * len(title)}\n{text}" if title else text for title, text in parts.items()
    )


def _wrapped(text: str) -> str:
    # Several times as quick as `textwrap.fill`, and this runs at import.
    return re.sub(r"(.{1,88})(?: |$)", "\\1\n", text).rstrip()


def _place(entry: str, names: list[str]) -> int:
    first = re.split(r"[\s,:]", entry.lstrip("*"), maxsplit=1)[0]
    return names.index(first) if first in names else len(names)
