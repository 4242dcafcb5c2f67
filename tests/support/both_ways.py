"""Hold a kernel's uncompiled run to the bits of its compiled one, on the calls that tests make."""

import collections
import contextlib
from unittest import mock

import numpy as np

from fastroc.kernels.runtime import uncompiled
from fastroc.kernels.runtime.jit import kernel
from fastroc.kernels.sort.merging import interleave_rows

MOST_ITEMS = 2000


@contextlib.contextmanager
def compared(steps=3000):
    """Replay about this many steps of each kernel for each combination of types."""
    differences, allowances = [], collections.defaultdict(lambda: uncompiled.Allowance(steps))
    call = getattr(kernel.__call__, "original", kernel.__call__)

    def both(self, *args):
        kinds = tuple([a.dtype if type(a) is np.ndarray else type(a) for a in args])
        allowance = allowances[self, kinds]
        small = allowance.steps > 0 and all(getattr(a, "size", 0) <= MOST_ITEMS for a in args)
        if small and (found := _difference(self, args, allowance)):
            differences.append(f"{self.function.__name__}{kinds}: {found}")
            allowance.end()
        return call(self, *args)

    both.original = call
    with mock.patch.object(kernel, "__call__", both):
        yield differences


def _difference(each, args, allowance):
    first = [a.copy() if isinstance(a, np.ndarray) else a for a in args]
    second = [a.copy() if isinstance(a, np.ndarray) else a for a in first]
    try:
        in_python = each.run_uncompiled(allowance, *first)
    except uncompiled.NeedsCompiler as stop:
        expected = isinstance(
            stop.__cause__, uncompiled.NeedsCompiler | ArithmeticError | ValueError | None
        )
        return None if expected else f"raises {stop.__cause__!r} uncompiled"
    compiled = each.compiled_for(*second)(*second)
    if _bits(in_python) != _bits(compiled):
        return f"returns {in_python!r} uncompiled, and {compiled!r} compiled"
    for name, one, other in zip(each.function.__code__.co_varnames, first, second, strict=False):
        if each is interleave_rows:  # what follows the entries is scratch space
            one, other = one[:compiled], other[:compiled]
        if _bits(one) != _bits(other):
            return f"leaves {name} as {one!r} uncompiled, and {other!r} compiled"
    return None


def _bits(value):
    """Something that is equal only for the same type and bits, but takes all NaNs as one."""
    if isinstance(value, tuple | list):
        return list(map(_bits, value))
    if isinstance(value, np.ndarray):
        same_nans = np.where(value == value, value, np.nan) if value.dtype.kind == "f" else value
        return value.dtype, value.shape, same_nans.tobytes()
    return repr(value)
