"""The `kernel` and `helper` decorators. Importing this module does not import numba.

Loading the compiler takes longer than a small input does in Python. So a process runs its kernels
uncompiled until that has cost about as much as a load, and compiled from then on.

A kernel's arrays are read-only unless the parameter is annotated `Out`.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeAlias, TypeVar

from numpy import ndarray

from fastroc.core.types import Array
from fastroc.kernels.runtime import compiling, uncompiled
from fastroc.kernels.runtime.compiling import register_helpers

__all__ = ["Array", "Out", "helper", "kernel", "register_helpers"]

Out: TypeAlias = Array

P = ParamSpec("P")
R = TypeVar("R")


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call this function."""
    compiling.helpers[function] = False
    return function


class kernel(Generic[P, R]):
    """A function that runs compiled, without the GIL. Arguments are positional.

    It must give the same bits as Python on numpy's scalars, which the tests check. So use `math`
    for logarithms, widen a narrow number before doing sums with it, and do not add two bools.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.numpy_twin: Callable[P, R] | None = None
        self.call_steps = uncompiled.CALL_STEPS  # the least that an uncompiled call is charged
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        self.written = [str(function.__annotations__.get(n)).startswith("Out") for n in names]
        self._compiled: dict[tuple[object, ...], Callable[..., R]] = {}

    def twin(self, function: Callable[P, R]) -> Callable[P, R]:
        """Name a numpy version, which lets far larger inputs go without the compiler."""
        self.numpy_twin = function
        uncompiled.first_job.twins.add(self.function.__name__)
        return function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        kinds = tuple([a.dtype if type(a) is ndarray else type(a) for a in args])
        compiled = self._compiled.get(kinds)
        if compiled is None:
            with contextlib.suppress(uncompiled.NeedsCompiler):
                return self.run_uncompiled(uncompiled.allowance, *args)
            is_step = self.call_steps == uncompiled.CALL_STEPS  # of a job, and not a whole call
            if is_step and self.numpy_twin and uncompiled.first_job.takes(uncompiled.largest(args)):
                with contextlib.suppress(uncompiled.NeedsCompiler):
                    return uncompiled.run_twin(self.numpy_twin, args)
            uncompiled.allowance.end()
            compiled = self._compiled[kinds] = self.compiled_for(*args)
        return compiled(*args)

    def run_uncompiled(self, allowance: uncompiled.Allowance, *args: object) -> R:
        allowance.spend(self.call_steps)
        if self.numpy_twin is not None:
            return uncompiled.as_twin(self.numpy_twin, args, allowance)
        return uncompiled.as_python(self.function, args, self.written, allowance)

    def compiled_for(self, *args: object) -> Callable[..., R]:
        """The compiled function for arguments of these types."""
        return compiling.compiled(self.function, args, self.written)
