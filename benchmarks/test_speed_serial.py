"""The serial share, which limits what more cores can give (Amdahl 1967), in two measures.

The calling thread's share of the CPU time is taken with 16 threads, and so on any machine. It
misses the time that other threads hold the GIL, and steps that only a few threads share. The
speed-up on the machine's own cores misses nothing, but counts the memory's limits as serial too
(Karp and Flatt 1990).
"""

import statistics
import sys
import time

import joblib
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scores import ROWS, scored

import fastroc
from fastroc.execution import threads

THREADS, TARGET = 16, 0.05


def auc_of_columns(folder):
    labels, scores = scored(ROWS)
    return lambda count: fastroc.roc_auc(labels, scores, threads=count)


def auc_of_a_file(folder):
    labels, scores = scored(3 * ROWS, 0.1)
    pq.write_table(pa.table({"y": labels, "s": scores}), file := folder / "rows.parquet")
    return lambda count: fastroc.roc_auc("y", "s", data=file, memory="512MiB", threads=count)


def evaluation(folder):
    labels, scores = scored(ROWS)
    models, slices = {"new": scores, "old": scores[::-1].copy()}, np.arange(ROWS) % 50
    return lambda count: fastroc.evaluate(labels, models, by={"slice": slices}, threads=count)


WORK = {
    "`roc_auc`, 10M rows": auc_of_columns,
    "`roc_auc`, 30M rows of Parquet in 512 MiB": auc_of_a_file,
    "`evaluate`, 10M rows, 2 models, 50 slices": evaluation,
}


def seconds(call, count):
    """By the clock, by the whole process, and by this thread."""
    clocks = time.perf_counter, time.process_time, time.thread_time
    before = np.array([clock() for clock in clocks])
    call(count)
    return [clock() for clock in clocks] - before


def keep_shares_off_the_caller(monkeypatch):
    """The caller's part of parallel work would pass for serial."""
    in_shares = threads.in_shares

    def aside(work, items, count):
        if min(count, len(items)) < 2:
            return in_shares(work, items, count)
        return next(threads.in_order(lambda _: in_shares(work, items, count), [None], 2))

    for name, module in list(sys.modules.items()):
        if name.startswith("fastroc.") and vars(module).get("in_shares") is in_shares:
            monkeypatch.setattr(module, "in_shares", aside)


@pytest.mark.parametrize("work", WORK)
def test_serial_share(record, monkeypatch, tmp_path, work):
    call, cores = WORK[work](tmp_path), joblib.cpu_count(only_physical_cores=True)
    call(cores)
    turns = [(seconds(call, 1)[0], seconds(call, cores)[0]) for _ in range(3)]
    speed_up = statistics.median(one / many for one, many in turns)
    record(f"The serial share of {work}", f"{speed_up:.2f}× as fast on {cores} cores as on one")
    if cores > 1:
        share = (cores / speed_up - 1) / (cores - 1)
        record("", f"{share:.1%} by that speed-up", f"{TARGET:.0%}", share <= TARGET)
    keep_shares_off_the_caller(monkeypatch)
    share = statistics.median(
        own / whole for _, whole, own in (seconds(call, THREADS) for _ in range(3))
    )
    record("", f"{share:.1%} of the CPU time on the caller", f"{TARGET:.0%}", share <= TARGET)
    for file in tmp_path.iterdir():
        file.unlink()
