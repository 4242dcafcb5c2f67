"""A name for all that a kernel's machine code depends on: its code, helpers and constants."""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import types
from collections.abc import Iterator
from importlib.abc import InspectLoader
from typing import cast

import numpy as np


def of(*things: object) -> str:
    text = "\n".join([_lowering(), *_described(things, set())])
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@functools.cache
def _lowering() -> str:
    """The code of the primitives, which is not imported unless something must be compiled."""
    spec = importlib.util.find_spec("fastroc.kernels.runtime.lowering")
    assert spec is not None
    return "\n".join(_described(cast(InspectLoader, spec.loader).get_code(spec.name), set()))


def _described(thing: object, seen: set[object]) -> Iterator[str]:
    if isinstance(thing, types.FunctionType) and not thing.__module__.startswith("numpy"):
        yield thing.__qualname__
        if thing not in seen:
            seen.add(thing)
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            yield from _described((thing.__code__, thing.__defaults__, cells, _used(thing)), seen)
    elif isinstance(thing, types.CodeType):
        yield thing.co_code.hex()
        yield from _described((thing.co_names, thing.co_consts), seen)
    elif isinstance(thing, tuple | list):
        yield f"{len(thing)} items"
        for item in thing:
            yield from _described(item, seen)
    elif isinstance(thing, frozenset):
        yield from sorted(map(repr, thing))
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype}{thing.shape}{thing.tobytes().hex()}"
    elif hasattr(thing, "__name__"):  # a module or a class, whose `repr` may hold a path
        yield f"{thing.__name__}{getattr(thing, '_fields', '')}"
    else:
        yield repr(thing)


def _used(function: types.FunctionType) -> list[object]:
    """The globals that the function names, and what it names within the package's modules."""
    names = list(_names(function.__code__))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for each in used[:]:
        if isinstance(each, types.ModuleType) and each.__name__.startswith("fastroc."):
            used += [vars(each)[name] for name in names if name in vars(each)]
    return used


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
