"""Races: contenders must agree, then take turns, so that a noisy machine slows all alike."""

import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from racing import BESIDE, FASTEST, Timed, duration

ROWS = pytest.StashKey[list]()
ENOUGH_SECONDS = 4  # a slow contender sits out the rounds after these


def _run(contender, calls):
    start = time.perf_counter()
    for _ in range(calls):
        result = contender()
    seconds = (time.perf_counter() - start) / calls
    return result if isinstance(result, Timed) else Timed(result, seconds)


@pytest.fixture(scope="session")
def checkouts(tmp_path_factory):
    """The folders that hold this commit's package, and that of the one to be timed beside it."""
    folders = {"fastroc": Path(__file__).parent.parent}
    if BESIDE:
        folders[BESIDE] = tmp_path_factory.mktemp("earlier")
        files = subprocess.check_output(
            ["git", "archive", BESIDE, "fastroc"], cwd=folders["fastroc"]
        )
        subprocess.run(["tar", "-x"], input=files, cwd=folders[BESIDE], check=True)
    return folders


@pytest.fixture
def record(request):
    """Add a row to the table or, with no `work`, add to the last row."""

    def add(work, measured, target="", met=None):
        rows = request.config.stash.setdefault(ROWS, [])
        if work:
            rows.append((work, [], []))
        verdict = f"target {target}" + ("" if met or met is None else ", **missed**")
        rows[-1][2 if target else 1].append(f"{measured} ({verdict})" if target else measured)

    return add


@pytest.fixture
def race(benchmark, record):
    """Time `ours` beside peers, which must give its result, and yardsticks, which need not.

    Yardsticks that take minutes are run `once`.
    """

    def run(
        work, ours, *targets, peers=None, yardsticks=None, once=None, rounds=7, calls=1, rtol=1e-9
    ):
        assert benchmark.enabled, "with pytest-benchmark off, there would be only one round"
        peers = peers or {}
        contenders = {**peers, **(yardsticks or {}), "fastroc": ours}
        warm = {name: _run(contender, 1) for name, contender in contenders.items()}
        for name in peers:
            np.testing.assert_allclose(warm[name].value, warm["fastroc"].value, rtol, err_msg=name)
        times = {name: [] for name in contenders}
        del warm

        def turn(*names):
            for name in names:
                if name != "fastroc" and times[name] and sum(times[name]) > ENOUGH_SECONDS:
                    continue
                times[name].append(_run(contenders[name], calls).seconds)

        others = list(contenders)[:-1]
        benchmark.pedantic(lambda: turn("fastroc"), setup=lambda: turn(*others), rounds=rounds)
        times |= {name: [_run(slow, 1).seconds] for name, slow in (once or {}).items()}
        others += once or ()
        medians = {name: statistics.median(each) for name, each in times.items()}
        benchmark.extra_info.update(work=work, seconds=dict(medians))
        record(work, ", ".join(f"{n} {duration(medians[n])}" for n in ["fastroc", *others]))
        medians[FASTEST] = min((medians[name] for name in peers), default=None)
        for target in targets:
            record("", *target.judge(medians["fastroc"], medians[target.than]))
        return medians

    return run


def pytest_terminal_summary(terminalreporter, config):
    if rows := config.stash.get(ROWS, None):
        terminalreporter.section("medians and ratios from this run")
        terminalreporter.write_line("| Work | Times | Against the targets |\n|---|---|---|")
        for work, times, verdicts in rows:
            terminalreporter.write_line(f"| {work} | {'; '.join(times)} | {'; '.join(verdicts)} |")
