"""Threads, forks, cold starts, signals and whole-process limits."""

import contextlib
import functools
import json
import multiprocessing
import os
import pty
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scores as made
from processes import measured

import fastroc

COMMAND = [sys.executable, "-m", "fastroc"]
COLUMNS = ["--label", "y", "--score", "s"]


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    )


def figures(seed):
    labels, scores = made.scored(300_000, seed=seed)
    return fastroc.roc_auc(labels, scores, threads=2), fastroc.roc(labels, scores, threads=2).ks()


def test_calls_from_several_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(figures, range(8))) == list(map(figures, range(8)))


def test_an_accumulator_fed_from_several_threads():
    (labels, scores), accumulator = made.scored(40_000), fastroc.Accumulator()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accumulator.update, np.split(labels, 400), np.split(scores, 400)))
    assert accumulator.result().auc() == fastroc.roc_auc(labels, scores)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_calls_after_a_fork():
    expected = list(map(figures, range(2)))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(figures, range(2)).get(120) == expected


def test_importing_loads_nothing_heavy_and_small_inputs_start_no_threads():
    code = """
import sys, threading, fastroc
print({"numba", "pyarrow", "scipy", "pandas", "matplotlib", "plotly"} & set(sys.modules))
threading.Thread.start = None
print(fastroc.roc([0, 1], [1.0, 2.0]).auc())
"""
    assert python(code).communicate()[0] == "set()\n1.0\n"


def test_the_whole_process_stays_within_the_limit(tmp_path):
    labels, scores = made.scored(20_000_000, 0.1)
    file = tmp_path / "scores.parquet"
    pq.write_table(
        pa.table({"y": labels, "s": scores}), file, use_dictionary=False, compression=None
    )
    limit = ["--memory", "320MiB", "--temp-dir", tmp_path]
    ran = measured([*COMMAND, "eval", file, *COLUMNS, *limit, "--json"])
    assert json.loads(ran.output)["scores"][0]["auc"] == fastroc.roc_auc(labels, scores)
    assert ran.peak <= 320 << 20
    assert list(tmp_path.iterdir()) == [file]
    file.unlink()


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc to see open files")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_gives_no_figure_and_leaves_no_files(tmp_path, stop):
    rows = "".join(f"{i % 2},{i}\n" for i in range(200_000)).encode()
    flags = [*COLUMNS, "--memory", "320MiB", "--temp-dir", tmp_path]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A test run in the background would hand down its deafness to Ctrl-C.
    listen = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "eval", "-", *flags], preexec_fn=listen, **pipes) as process:

        def spilling():
            with contextlib.suppress(FileNotFoundError):
                files = os.scandir(f"/proc/{process.pid}/fd")
                return any(str(tmp_path) in os.readlink(file) for file in files)

        process.stdin.write(b"y,s\n")
        for i in range(200):
            process.stdin.write(rows.replace(b"\n", b".%03d\n" % i))
            if spilling():
                break
        else:
            pytest.fail("nothing was spilled")
        process.send_signal(stop)
        process.wait(60)
        out, err = process.communicate()
    assert (out, list(tmp_path.iterdir())) == (b"", [])
    assert process.returncode not in (0, 1, 2)
    assert b"Traceback" not in err


def test_long_work_shows_a_bar_on_a_terminal():
    code = """
import time, fastroc
def batches():
    for _ in range(3):
        yield {"y": [0, 1], "s": [1.0, 2.0]}
        time.sleep(0.4)
fastroc.roc("y", "s", data=batches(), progress=True)
"""
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([sys.executable, "-c", code], stderr=terminal, env=environment, check=True)
    os.set_blocking(screen, False)
    assert b"Reading" in os.read(screen, 1 << 16)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_standard_output_is_not_a_failed_gate(tmp_path):
    (tmp_path / "a.csv").write_text("y,s\n0,1.5\n1,2.5\n")
    with open("/dev/full", "w") as full:
        command = [*COMMAND, "gate", tmp_path / "a.csv", *COLUMNS, "--min-auc", "0.5"]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "No space left" in ran.stderr


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_process_leaves_no_draft(tmp_path, stop):
    fastroc.roc(*made.scored(2_000_000)).save(tmp_path / "a.roc")
    command = [*COMMAND, "curve", tmp_path / "a.roc", "-o", tmp_path / "a.csv"]
    listen = functools.partial(signal.signal, stop, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen) as process:
        while len(os.listdir(tmp_path)) == 1 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
    assert (process.returncode, os.listdir(tmp_path)) == (128 + stop, ["a.roc"])
