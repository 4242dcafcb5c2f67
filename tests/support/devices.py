"""The device on which the code for GPUs is tested: the CPU, unless FASTROC_DEVICE names another."""

import contextlib
import os
from unittest import mock

import torch

from fastroc.inputs import columns, tensors
from fastroc.summary.builders import on_device
from fastroc.torch import state

DEVICE = torch.device(os.environ.get("FASTROC_DEVICE", "cpu"))


@contextlib.contextmanager
def as_on_a_gpu(may_copy=False):
    """A tensor that is made without a device then has no data, and rows cannot be copied."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(tensors, "DEVICES", (DEVICE.type,)))
        stack.enter_context(mock.patch.object(tensors, "LEAST_ROWS", 0))
        stack.enter_context(torch.device("meta"))
        if not may_copy:
            refusal = AssertionError("rows were copied to the host")
            stack.enter_context(mock.patch.object(columns, "_from_torch", side_effect=refusal))
        yield


@contextlib.contextmanager
def with_room_for(cells):
    """The device runs out of memory on any more."""
    real = on_device.entries_of

    def entries_of(given):
        if given.scores.numel() > cells:
            raise torch.OutOfMemoryError
        return real(given)

    with mock.patch.multiple(on_device, entries_of=entries_of, LEAST_PIECE=1):
        yield


def joining_early():
    """A few rows are then joined and counted as millions are."""
    return mock.patch.multiple(state, LOOSE_CELLS=16, FIRST_LOOK=16, ENTRY_ROWS=2)
