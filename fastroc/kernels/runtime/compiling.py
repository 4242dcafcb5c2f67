"""Compile a kernel for one combination of types, or load it from the cache."""

from __future__ import annotations

import contextlib
import functools
import os
import pickle
import signal
import sys
import sysconfig
import threading
import types
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, cast

import numpy as np

R = TypeVar("R")

helpers: dict[Callable[..., object], bool] = {}  # and whether numba knows each yet

_FORMAT = 2  # of what is stored for a kernel
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child forked in mid-compilation would inherit numba's locks with nobody to release them.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def register_helpers() -> None:
    """Make the helpers and the primitives known to numba."""
    with _compiling:
        from numba.extending import register_jitable

        from fastroc.kernels.runtime import lowering  # noqa: F401

        for function in [each for each, known in list(helpers.items()) if not known]:
            register_jitable(error_model="numpy", forceinline=True)(function)
            helpers[function] = True


def compiled(
    function: Callable[..., R], args: Sequence[object], written: Sequence[bool]
) -> Callable[..., R]:
    with _compiling, signals_held(), _compiler_on():
        signature = tuple(map(_numba_type, args, written))
        return cast(Callable[..., R], _dispatcher(function, signature))


@contextlib.contextmanager
def signals_held() -> Iterator[None]:
    """Handle signals afterwards: LLVM calls back into Python, where exceptions are dropped."""
    handlers, caught = {}, []
    if threading.current_thread() is threading.main_thread():
        for number in (getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)):
            if callable(handler := signal.getsignal(number)):
                handlers[number] = handler
    try:
        for number in handlers:
            signal.signal(number, lambda number, frame: caught.append(number))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in caught:
            handlers[number](number, None)


@contextlib.contextmanager
def _compiler_on() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for the caller's own code, while large inputs need the compiler."""
    from numba.core import config

    before, config.DISABLE_JIT = config.DISABLE_JIT, False
    try:
        yield
    finally:
        config.DISABLE_JIT = before


def _numba_type(value: object, written: bool) -> object:
    import numba

    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "C", readonly=not written)


@functools.cache
def _dispatcher(function: types.FunctionType, signature: tuple[object, ...]) -> object:
    import numba

    try:
        return _through_the_cache(function, signature)
    except Exception:
        # The cache uses parts of numba that are private, and that any release may change. Plain
        # compiling is only slower, and it raises again if the fault lies in the kernel itself.
        register_helpers()
        return numba.njit([signature], nogil=True, error_model="numpy")(function)


def _through_the_cache(function: types.FunctionType, signature: tuple[object, ...]) -> object:
    import numba
    from numba.core import compiler, compiler_lock, config, runtime, serialize

    from fastroc.kernels.runtime import cache, fingerprint

    python = sys.version_info[:2], getattr(sys, "abiflags", ""), sysconfig.get_config_var("SOABI")
    settings = numba.__version__, np.__version__, python, config.BOUNDSCHECK
    name = f"{function.__name__}_{fingerprint.of(function, signature, settings, _FORMAT)}"
    # Loaded code is linked by name, so each variant needs its own.
    clone = types.FunctionType(
        function.__code__, function.__globals__, function.__name__, None, function.__closure__
    )
    clone.__qualname__ = name
    dispatcher = numba.njit(nogil=True, error_model="numpy")(clone)
    context = dispatcher.targetctx
    processor = cache.Processor(*context.codegen().magic_tuple())
    with compiler_lock.global_compiler_lock:
        # numba's own cache would first import all that compiling needs, which doubles the wait.
        if (stored := cache.load(name, processor)) is not None:
            runtime.rtsys.initialize(context)
            parts = pickle.loads(stored)
            dispatcher.add_overload(compiler.CompileResult._rebuild(context, *parts))
        else:
            register_helpers()
            dispatcher.compile(signature)
            result = dispatcher.overloads[signature]
            if not result.library.has_dynamic_globals:  # addresses, valid in this process only
                *parts, environments = result._reduce()
                # Those of inlined functions hold nothing, yet would import their modules.
                parts.append(tuple(each for each in environments if each.consts))
                cache.save(name, processor, serialize.dumps(parts))
    dispatcher.disable_compile()
    return dispatcher
