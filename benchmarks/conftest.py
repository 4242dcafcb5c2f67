"""Races: contenders must agree, then take turns, so that a noisy machine slows all alike."""

import statistics
import time

import numpy as np
import pytest
from racing import FASTEST, Timed, duration

LINES = pytest.StashKey[list]()


def _run(contender, calls):
    start = time.perf_counter()
    for _ in range(calls):
        result = contender()
    seconds = (time.perf_counter() - start) / calls
    return result if isinstance(result, Timed) else Timed(result, seconds)


@pytest.fixture
def record(request):
    """Add a line to the table: the work, what was measured, the target, and whether it is met."""

    def add(work, measured, target="", met=None):
        verdict = {None: "", True: "met", False: "MISSED"}[met if met is None else bool(met)]
        request.config.stash.setdefault(LINES, []).append((work, measured, target, verdict))

    return add


@pytest.fixture
def race(benchmark, record):
    """Time `ours` beside peers, which must give its result, and yardsticks, which need not."""

    def run(work, ours, *targets, peers=None, yardsticks=None, rounds=7, calls=1, rtol=1e-9):
        peers = peers or {}
        contenders = {**peers, **(yardsticks or {}), "fastroc": ours}
        warm = {name: _run(contender, 1) for name, contender in contenders.items()}
        for name in peers:
            np.testing.assert_allclose(warm[name].value, warm["fastroc"].value, rtol, err_msg=name)
        times = {name: [] for name in contenders}
        del warm

        def turn(*names):
            for name in names:
                times[name].append(_run(contenders[name], calls).seconds)

        others = list(contenders)[:-1]
        benchmark.pedantic(lambda: turn("fastroc"), setup=lambda: turn(*others), rounds=rounds)
        medians = {name: statistics.median(each) for name, each in times.items()}
        benchmark.extra_info.update(work=work, seconds=dict(medians))
        record(work, ", ".join(f"{n} {duration(medians[n])}" for n in ["fastroc", *others]))
        medians[FASTEST] = min((medians[name] for name in peers), default=None)
        for target in targets:
            record("", *target.judge(medians["fastroc"], medians[target.than]))
        return medians

    return run


def pytest_terminal_summary(terminalreporter, config):
    if lines := config.stash.get(LINES, None):
        terminalreporter.section("medians and ratios from this run")
        for line in [("Work", "Measured", "Target", ""), ("---",) * 4, *lines]:
            terminalreporter.write_line(f"| {' | '.join(line)} |")
