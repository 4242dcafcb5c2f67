"""Parquet with distinct scores, on two Dask workers of 1 GiB and on Spark's local[2]."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from local_clusters import spark_session
from racing import Faster, Timed, duration
from scores import scored

import fastroc

ROWS = int(os.environ.get("FASTROC_CLUSTER_ROWS", 50_000_000))
FILES = 20
MB = 10**6


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A fifth of the rows, and all of them."""
    few, whole = tmp_path_factory.mktemp("few"), tmp_path_factory.mktemp("whole")
    for number in range(FILES):
        labels, scores = scored(ROWS // FILES, seed=number)
        name = f"part-{number:02}.parquet"
        pq.write_table(pa.table({"y": labels.astype(np.int32), "s": scores}), whole / name)
        if number < FILES // 5:
            os.link(whole / name, few / name)
    return few, whole


def job(engine, folder, scratch):
    script = Path(__file__).with_name("cluster_job.py")
    command = [sys.executable, script, engine, folder, scratch]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    figures = json.loads(done.stdout.splitlines()[-1])
    assert figures["auc"] == fastroc.roc_auc("y", "s", data=folder)
    return figures


@pytest.mark.parametrize("engine", ["dask", "spark"])
def test_memory_and_bytes_shuffled(record, folders, tmp_path_factory, engine):
    pytest.importorskip({"dask": "distributed", "spark": "pyspark"}[engine])
    # The first job only fills numba's cache: compiling takes memory too, once per installation.
    _, few, whole = (
        job(engine, f, tmp_path_factory.mktemp(engine)) for f in (folders[0], *folders)
    )
    name, growth = engine.title(), whole["growth"] / MB
    shuffled = f"{whole['sent']:.2f} bytes a row shuffled"
    if engine == "spark":
        shuffled += f", {whole['written']:.2f} after Spark's compression"
    record(f"{name}, {ROWS:,} rows", f"{duration(whole['seconds'])} from cold, {shuffled}")
    record("", f"the Python driver grows by {growth:.0f} MB", "under 200 MB", growth < 200)
    rise = growth - few["growth"] / MB
    record("", f"{rise:+.0f} MB against a fifth of the rows", "under 20 MB", rise < 20)
    if engine == "dask":
        peak = f"the larger worker peaks at {whole['worker'] >> 20} MiB"
        record("", peak, "finishes with 1 GiB each", whole["survived"])


def test_against_sparks_evaluator(record, folders, tmp_path):
    pytest.importorskip("pyspark")
    from pyspark.ml.evaluation import BinaryClassificationEvaluator

    # The evaluator sorts JVM objects, and would spill in the default heap of 1 GB.
    with spark_session(tmp_path, {"spark.driver.memory": "8g"}) as spark:
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="s", labelCol="y", numBins=0)
        contenders = evaluator.evaluate, lambda frame: fastroc.roc_auc("y", "s", data=frame)
        # The evaluator takes minutes, so each warms up on one file and then runs once.
        for path in (next(folders[1].iterdir()), folders[1]):
            frame = spark.read.parquet(str(path))
            theirs, ours = (timed(contender, frame) for contender in contenders)
    assert ours.value == pytest.approx(theirs.value, 1e-9)
    name = "Spark's evaluator"
    times = f"fastroc {duration(ours.seconds)}, {name} {duration(theirs.seconds)}"
    record(f"AUC on Spark, {ROWS:,} rows", times)
    record("", *Faster(name, 3).judge(ours.seconds, theirs.seconds))


def timed(contender, frame):
    start = time.perf_counter()
    return Timed(contender(frame), time.perf_counter() - start)
