"""A spill file uses its room again, but never while something may still read it."""

import os

import numpy as np
import pytest

from fastroc.execution.spill import SpillFile


def test_freed_room_is_used_again_and_live_arrays_stay_whole():
    file, random, live, most = SpillFile(None), np.random.default_rng(0), [], 0
    for _ in range(500):
        array = random.integers(0, random.choice([9, 2**20, 2**40]), random.integers(0, 300))
        live.append((array, file.write_compactly(array)))
        if len(live) > 20:
            del live[random.integers(20)]
        most = max(most, sum(array.nbytes for array, _ in live))
        for array, spilled in live:
            np.testing.assert_array_equal(spilled[:], array, strict=True)
    assert file.write(np.zeros(10**5)).offset < 2 * most


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_what_a_forked_child_may_read_is_not_written_over():
    file, (waiting, ready) = SpillFile(None), os.pipe()
    spilled = file.write(np.arange(100))
    if not (child := os.fork()):
        os.read(waiting, 1)
        os._exit(int(spilled[:].sum() != 4950))
    del spilled
    file.write(np.zeros(100))
    os.write(ready, b"!")
    assert os.waitpid(child, 0)[1] == 0
