"""Whole processes: files under a memory limit, and start-up. Scores are 10% positive."""

import json
import os
import statistics
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from processes import measured
from racing import Faster, Timed, Within, duration
from scores import SIZE, scored

MILLION, LIMIT = int(1_000_000 * SIZE), 512 << 20
FASTROC = Path(sys.executable).with_name("fastroc")
DUCKDB = """
import sys, duckdb
duckdb.execute("SET memory_limit = '512MB'; SET preserve_insertion_order = false")
duckdb.execute("SET temp_directory = ?", [sys.argv[1] + ".spill"])
duckdb.execute("SET enable_progress_bar = false")
print(duckdb.execute('''
    WITH tied AS (
        SELECT s, sum(y) AS pos, count(*) - sum(y) AS neg FROM query_table(?) GROUP BY s
    ), ranked AS (
        SELECT pos, neg, sum(neg) OVER (ORDER BY s ROWS UNBOUNDED PRECEDING) AS below FROM tied
    )
    SELECT sum(pos * (below - neg / 2)) / sum(pos) / sum(neg) FROM ranked
''', [sys.argv[1]]).fetchone()[0])
"""
RAPIDSTATS = """
import sys, polars, rapidstats.metrics
rows = (polars.read_csv if sys.argv[1].endswith(".csv") else polars.read_parquet)(sys.argv[1])
print(rapidstats.metrics.roc_auc(rows["y"], rows["s"]))
"""
DECODE = """
import sys, pyarrow.csv, pyarrow.parquet
if sys.argv[1].endswith(".csv"):
    print(pyarrow.csv.read_csv(sys.argv[1]).num_rows)
else:
    print(sum(map(len, pyarrow.parquet.ParquetFile(sys.argv[1]).iter_batches())))
"""
ACCUMULATE = """
import time, fastroc, scores
accumulator, spent = fastroc.Accumulator(memory="1GiB"), 0
for seed in range(1000):
    labels, values = scores.scored(1_000_000, 0.1, seed)
    start = time.perf_counter()
    accumulator.update(labels, values)
    spent += time.perf_counter() - start
start = time.perf_counter()
roc = accumulator.result()
print(roc.rows, roc.exact, roc.auc(), spent + time.perf_counter() - start)
"""
long = pytest.mark.skipif(not os.environ.get("FASTROC_LONG"), reason="set FASTROC_LONG=1 to run")


@pytest.fixture
def written(tmp_path):
    def write(name, millions):
        schema = pa.schema({"y": pa.int8(), "s": pa.float64()})
        open_writer = pyarrow.csv.CSVWriter if name.endswith(".csv") else pq.ParquetWriter
        with open_writer(tmp_path / name, schema) as writer:
            for seed in range(millions):
                labels, scores = scored(MILLION, 0.1, seed)
                writer.write_table(pa.table([labels.view("i1"), scores], schema=schema))
        return tmp_path / name

    yield write
    for file in filter(Path.is_file, tmp_path.iterdir()):
        file.unlink()


def evaluator(file, peaks, *flags):
    def run():
        columns = ["--label", "y", "--score", "s", "--memory", "512MiB", "--json"]
        ran = measured([FASTROC, "eval", file, *columns, *flags])
        peaks.append(ran.peak)
        return Timed(json.loads(ran.output)["scores"][0]["auc"], ran.seconds)

    return run


def script(code, file):
    def run():
        ran = measured([sys.executable, "-c", code, file])
        return Timed(float(ran.output), ran.seconds)

    return run


def record_peak(record, peaks):
    record("", f"peak memory {max(peaks) >> 20} MiB", "512 MiB", max(peaks) <= LIMIT)


@pytest.mark.parametrize(("name", "millions", "times"), [("a.parquet", 50, 15), ("a.csv", 20, 5)])
def test_file(race, record, written, name, millions, times):
    file, peaks, parquet = written(name, millions), [], name.endswith(".parquet")
    medians = race(
        f"`eval --only auc --memory 512MiB`, {millions}M rows of {'Parquet' if parquet else 'CSV'}",
        evaluator(file, peaks, "--only", "auc"),
        Faster("DuckDB", times),
        Within("decoding alone", 1.5 if parquet else 1.3),
        *[Faster("Polars and rapidstats", 2.5)] * parquet,
        peers={"DuckDB": script(DUCKDB, file), "Polars and rapidstats": script(RAPIDSTATS, file)},
        yardsticks={
            "default figures": evaluator(file, peaks),
            "decoding alone": script(DECODE, file),
        },
        rounds=3,
    )
    if parquet:
        for target in (Faster("DuckDB", 8), Within("decoding alone", 2)):
            text, *verdict = target.judge(medians["default figures"], medians[target.than])
            record("", f"default figures {text}", *verdict)
    record_peak(record, peaks)


@long
def test_500_million_rows(race, record, written):
    peaks = []
    smaller = evaluator(written("small.parquet", 50), [], "--only", "auc")
    race(
        "`eval --only auc --memory 512MiB`, 500M rows of Parquet",
        evaluator(written("large.parquet", 500), peaks, "--only", "auc"),
        Within("10 times 50M rows", 1.5),
        yardsticks={"10 times 50M rows": lambda: Timed(None, 10 * smaller().seconds)},
        rounds=1,
    )
    record_peak(record, peaks)


@long
def test_a_billion_rows(record):
    ran = measured([sys.executable, "-c", ACCUMULATE], PYTHONPATH=str(Path(__file__).parent))
    rows, exact, auc, seconds = ran.output.split()
    assert (int(rows), exact) == (1000 * MILLION, "True")
    assert float(auc) == pytest.approx(statistics.NormalDist().cdf(0.5**0.5), abs=1e-4)
    measures = f"{duration(float(seconds))}, peak memory {ran.peak >> 20} MiB"
    record("`Accumulator` with 1 GiB, 1 billion rows", measures)


def test_import(record):
    command = [sys.executable, "-c", "import fastroc"]
    seconds = statistics.median(measured(command).seconds for _ in range(7))
    record("`import fastroc`, as a whole process", duration(seconds), "250 ms", seconds <= 0.25)
