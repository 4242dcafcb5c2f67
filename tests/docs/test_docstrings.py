"""`help` explains every public name, and its examples run."""

import doctest
import inspect
import math
import re
import typing

import numpy as np
import pytest
from folders import ROOT

import fastroc
from fastroc.core.docstrings import described_names, sections
from fastroc.core.result import Result

REFERENCE = ROOT / "docs" / "reference"
CONVERSIONS = {"to_arrow", "to_pandas", "to_polars", "to_dict"}  # shown on the classes


def public_names():
    """Each public function, class, method and property, under the name that users type."""
    for module in (fastroc, fastroc.metrics, fastroc.scoring, fastroc.boosting):
        for name in module.__all__:
            public = getattr(module, name)
            if callable(public):
                yield f"{module.__name__}.{name}", public
            for owner in public.__mro__ if inspect.isclass(public) else ():
                if not owner.__module__.startswith("fastroc"):
                    continue
                for member in vars(owner):
                    found = getattr(public, member, None)
                    explained = inspect.isfunction(found) or inspect.ismethod(found)
                    if not member.startswith("_") and (explained or isinstance(found, property)):
                        yield f"{module.__name__}.{name}.{member}", found


PUBLIC = dict(public_names())


def sample_names():
    """What an example may use without making it, as the API reference shows."""
    names = {}
    exec((REFERENCE / "index.md").read_text().split("```python")[-1].split("```")[0], names)
    return {name: names[name] for name in ("labels", "scores", "frame")}


def faults_of(name, public):
    text = inspect.getdoc(public) or ""
    if not text:
        yield "no docstring"
    if isinstance(public, property):
        return
    typing.get_type_hints(public)
    if name.rpartition(".")[2] in CONVERSIONS and issubclass(
        PUBLIC[name.rpartition(".")[0]], Result
    ):
        return
    parts = sections(text)
    if ">>>" not in parts.get("Examples", ""):
        yield "no Examples"
    if inspect.isclass(public):
        if "Parameters" not in parts:  # a result, which users do not make
            return
    elif not (
        parts.keys() & {"Returns", "Yields"}
        or text.startswith(("Return", "Yield"))
        or typing.get_type_hints(public).get("return") is type(None)
    ):
        yield 'no Returns, nor a first line that starts with "Return"'
    parameters = dict(inspect.signature(public).parameters)
    parameters.pop("self", None)
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        yield "keywords are hidden: use @documented"
    described = described_names(parts.get("Parameters", ""))
    if unlike := described ^ parameters.keys():
        yield f"Parameters and the signature differ in {sorted(unlike)}"
    if parameters and "Raises" not in parts:
        yield "no Raises"


@pytest.mark.parametrize("name", PUBLIC)
def test_help_is_complete_and_its_examples_run(name, tmp_path, monkeypatch, unavailable):
    public = PUBLIC[name]
    assert not list(faults_of(name, public))
    text = inspect.getdoc(public)
    if ">>>" not in text:
        return
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"fastroc": fastroc, "np": np, "math": math, **sample_names()}
    examples = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    runner.run(examples, out=report.append)
    if "ModuleNotFoundError" in "".join(report):
        unavailable("".join(report))
    assert not report, "".join(report)


def test_the_reference_lists_every_public_name():
    pages = "".join(page.read_text() for page in REFERENCE.glob("*.md"))
    assert sorted(re.findall(r"^::: fastroc\.(\w+)$", pages, re.MULTILINE)) == sorted(
        [*fastroc.__all__, "torch"]
    )
