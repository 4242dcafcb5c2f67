"""Constants under which a few rows are dealt, split and spilled as millions are."""

import contextlib
from unittest import mock

from hypothesis import strategies as st
from strategies import on_path

from fastroc.engine.slices import dealing, ranking, whole
from fastroc.execution import threads
from fastroc.execution.budget import Budget
from fastroc.summary.keyed import grouped

# The rows of a part, the most that a slice has before it is split, and the memory's share.
ROUTES = {
    "whole": None,
    "held": (6, 1 << 20, None),
    "dealt": (6, 40, None),
    "split": (7, 4, None),
    "spilled": (9, 4, 3000),
}
routes = st.sampled_from(list(ROUTES))


@contextlib.contextmanager
def on_route(name, scale=1):
    with contextlib.ExitStack() as stack:
        if ROUTES[name]:
            part, most, share = ROUTES[name]
            stack.enter_context(on_path("threads and blocks" if scale == 1 else "default"))
            stack.enter_context(mock.patch.object(dealing, "PART_ROWS", part * scale))
            stack.enter_context(mock.patch.object(dealing, "WHOLE_ROWS", most * scale))
            stack.enter_context(mock.patch.object(dealing, "FEW_SLICES", 99 * (name == "held")))
            stack.enter_context(mock.patch.object(threads, "STRETCH_ROWS", 5 * scale))
            stack.enter_context(mock.patch.object(whole, "GROUP_ROWS", 12 * scale))
            stack.enter_context(mock.patch.object(ranking, "INDEXED_FROM", 2))
            if share:
                budget = Budget(1 << 30, share * scale)
                stack.enter_context(mock.patch.object(Budget, "of", return_value=budget))
        yield


@contextlib.contextmanager
def in_small_pieces(is_small=True):
    """A few thousand rows then spill, are merged early, and make slices too large for a block."""
    with contextlib.ExitStack() as stack:
        if is_small:
            stack.enter_context(mock.patch.object(grouped, "MOST_ENTRIES", 500))
            budget = Budget(1 << 30, 70_000)
            stack.enter_context(mock.patch.object(Budget, "of", return_value=budget))
        yield
