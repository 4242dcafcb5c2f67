"""Run kernels without the compiler, for as long as that is the quicker way.

Work is counted in steps, not seconds, so that a program takes the same way on every run. A step
is one turn of a loop in Python: about two microseconds.
"""

from __future__ import annotations

import functools
import math
import types
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.runtime.compiling import helpers

R = TypeVar("R")

PROCESS_STEPS = 300_000  # about one load from the cache, and a tenth of a first compilation
CALL_STEPS = 30
LOOP_STEPS = PROCESS_STEPS // 32  # for a kernel that is a whole small call: so many mean a loop
TWIN_ITEMS_PER_STEP = 128
# Larger arrays are, or are part of, a job that would use up the steps anyway.
MOST_PYTHON_ITEMS, MOST_TWIN_ITEMS = 1 << 16, (1 << 17) - 1
MOST_TWIN_TURNS = 1024
# About a second of numpy, where compiling would take five or ten.
FIRST_JOB_ITEMS = 1 << 26
SEARCH_ITEMS = 8  # a search takes as long as so many other items do


class NeedsCompiler(Exception):
    """The kernel has not changed its arrays, and must be run compiled."""


class Allowance:
    """The steps that are left. Threads may miscount them, which changes no result."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise NeedsCompiler

    def end(self) -> None:
        self.steps = -1

    def counted_range(self, *bounds: int) -> range:
        turns = range(*bounds)
        self.spend(len(turns))
        return turns


allowance = Allowance(PROCESS_STEPS)


class FirstJob:
    """On a machine that has not yet compiled them, the first job of a process may use the twins
    on far more rows. A second job compiles, since more are then likely to follow.
    """

    def __init__(self) -> None:
        self.twins: set[str] = set()  # the names of the kernels that have one
        self.items, self._jobs = FIRST_JOB_ITEMS, 0

    def begin_job(self) -> None:
        self._jobs += 1

    @property
    def is_next(self) -> bool:
        return not self._jobs

    def takes(self, items: int) -> bool:
        """Whether numpy is to work on so many more."""
        self.items -= max(items, MOST_TWIN_ITEMS)  # so that many small calls end it too
        return self._jobs == 1 and self.items >= 0 and self._is_cache_cold

    @functools.cached_property
    def _is_cache_cold(self) -> bool:
        from fastroc.kernels.runtime import cache

        return self.twins.isdisjoint(cache.kernel_names())


first_job = FirstJob()


def numpy_takes(items: int) -> bool:
    """Whether a step of several kernels is to be done in numpy, by the rules for one twin."""
    if items <= MOST_TWIN_ITEMS and allowance.steps >= LOOP_STEPS:
        allowance.spend(LOOP_STEPS)
        return True
    return first_job.takes(SEARCH_ITEMS * items)


def end() -> None:
    """From now on, every kernel runs compiled."""
    allowance.end()
    first_job.items = -1


def as_twin(twin: Callable[..., R], args: Sequence[object], allowance: Allowance) -> R:
    allowance.spend(largest(args, MOST_TWIN_ITEMS) // TWIN_ITEMS_PER_STEP)
    return run_twin(twin, args)


def require_few(turns: int) -> None:
    """For a twin that has a loop in Python, before it changes its arrays."""
    if turns > MOST_TWIN_TURNS:
        raise NeedsCompiler


def run_twin(twin: Callable[..., R], args: Sequence[object]) -> R:
    with np.errstate(all="ignore"):
        return cast(R, _as_returned(twin(*args)))


def as_python(
    function: Callable[..., R],
    args: Sequence[object],
    written: Sequence[bool],
    allowance: Allowance,
) -> R:
    """Run the kernel's own code, on copies of what it writes, so that it can stop half way."""
    items, steps = largest(args, MOST_PYTHON_ITEMS), allowance.steps
    arrays = {at: each for at, each in enumerate(args) if isinstance(each, np.ndarray)}
    outputs = {at: each for at, each in arrays.items() if written[at]}
    if any(np.may_share_memory(outputs[a], arrays[b]) for a in outputs for b in arrays if a != b):
        raise NeedsCompiler
    before = {at: each.copy() for at, each in outputs.items()}
    own = [before[at].copy() if at in before else each for at, each in enumerate(args)]
    try:
        with np.errstate(all="ignore"):
            result = _counting(function, allowance, {})(*own)
    except Exception as error:  # Python raises in places where compiled code wraps, or gives NaN
        raise NeedsCompiler from error
    for at, output in outputs.items():
        # Only what changed, since other threads may be filling the rest.
        after = cast(Array, own[at])
        np.copyto(output, after, where=_bits(after) != _bits(before[at]))
    allowance.steps = min(allowance.steps, steps - items)  # for loops without a `range`
    return cast(R, _as_returned(result))


def _counting(
    function: Callable[..., R], allowance: Allowance, copies: dict[object, Callable[..., R]]
) -> Callable[..., R]:
    """A copy of the function, and of its helpers, in which each `range` is paid for."""
    if function not in copies:
        names = {**function.__globals__, "range": allowance.counted_range}
        copies[function] = types.FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )
        for name in function.__code__.co_names:
            if isinstance(used := names.get(name), types.FunctionType) and used in helpers:
                names[name] = _counting(used, allowance, copies)
    return copies[function]


def largest(args: Sequence[object], most: float = math.inf) -> int:
    items = max([each.size for each in args if isinstance(each, np.ndarray)], default=0)
    if items > most:
        raise NeedsCompiler
    return items


def _bits(array: Array) -> Array:
    return array.view(f"V{array.itemsize}")


def _as_returned(value: object) -> object:
    """Compiled code returns Python's numbers."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_returned, value))
    return value.item() if isinstance(value, np.generic) else value
