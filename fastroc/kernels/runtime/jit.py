"""Compile kernels on first use, one cached copy per signature.

Importing this module does not import numba. A kernel's arrays are read-only unless the
parameter is annotated `Out`.
"""

from __future__ import annotations

import functools
import hashlib
import os
import re
import threading
import types
from collections.abc import Callable
from importlib import resources
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

import numpy as np

from fastroc.core.types import Array

__all__ = ["Array", "Out", "helper", "kernel", "register_helpers"]

Out: TypeAlias = Array

P = ParamSpec("P")
R = TypeVar("R")

_unregistered: list[Callable[..., Any]] = []
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child forked in mid-compilation would inherit numba's locks with nobody to release them.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call this function."""
    _unregistered.append(function)
    return function


def register_helpers() -> None:
    """Make the helpers and the primitives known to numba."""
    with _compiling:
        from numba.extending import register_jitable

        from fastroc.kernels.runtime import lowering  # noqa: F401

        while _unregistered:
            register_jitable(error_model="numpy", forceinline=True)(_unregistered.pop())


class kernel(Generic[P, R]):
    """A function that runs compiled, without the GIL. Arguments are positional."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._compiled: dict[tuple[Any, ...], Callable[..., R]] = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        kinds = tuple([a.dtype if type(a) is np.ndarray else type(a) for a in args])
        compiled = self._compiled.get(kinds)
        if compiled is None:
            compiled = self._compiled[kinds] = self.compiled_for(*args)
        return compiled(*args)

    def compiled_for(self, *args: Any) -> Callable[..., R]:
        """The compiled function for arguments of these types."""
        with _compiling:
            register_helpers()
            hints = self.function.__annotations__.values()
            signature = tuple(_numba_type(a, hint) for a, hint in zip(args, hints, strict=False))
            return _compile(self.function, signature)


def _numba_type(value: Any, hint: str) -> Any:
    import numba

    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    element = numba.from_dtype(value.dtype)
    return numba.types.Array(element, value.ndim, "C", readonly=not hint.startswith("Out"))


@functools.cache
def _compile(function: Callable[..., R], signature: tuple[Any, ...]) -> Callable[..., R]:
    import numba

    # numba's disk cache has no lock, so processes that compile different things under one
    # name can load each other's code. A name of its own for each variant rules that out.
    clone = types.FunctionType(function.__code__, function.__globals__, function.__name__)
    sources = _sources(function.__module__), _sources("fastroc.kernels.runtime.lowering")
    variant = hashlib.sha256(f"{signature}{sources}{_environment()}".encode()).hexdigest()[:16]
    clone.__qualname__ = f"{function.__name__}_{variant}"
    jit = functools.partial(numba.njit, nogil=True, error_model="numpy")
    try:
        compiled = jit(cache=True)(clone)
        try:
            compiled.compile(signature)
        except Exception:
            compiled.recompile()  # discards a damaged cache entry
            compiled.compile(signature)
    except Exception:  # nowhere to write
        compiled = jit()(clone)
        compiled.compile(signature)
    compiled.disable_compile()
    return compiled  # type: ignore[no-any-return]


@functools.cache
def _sources(module: str) -> str:
    """A hash of a kernel module and those it imports: numba's cache watches only one file."""
    package, _, name = module.rpartition(".")
    text = resources.files(package).joinpath(f"{name}.py").read_text(encoding="utf-8")
    imported = re.findall(r"^from (fastroc\.kernels\.\w+\.\w+) import", text, re.MULTILINE)
    return hashlib.sha256("".join([text, *map(_sources, imported)]).encode()).hexdigest()


@functools.cache
def _environment() -> str:
    """The processor and settings, which processes that share a cache may differ in."""
    import numba
    from llvmlite import binding
    from numba.core import codegen, config

    processor = (binding.get_host_cpu_name(), codegen.get_host_cpu_features())
    settings = (config.CPU_NAME, config.CPU_FEATURES, config.BOUNDSCHECK)
    return f"{numba.__version__}{processor}{settings}"
