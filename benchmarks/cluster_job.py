"""One job in a fresh process, so that the driver's growth includes every library that it loads.

python benchmarks/cluster_job.py dask|spark FOLDER_OF_PARQUET SCRATCH_FOLDER [WEIGHT_COLUMN]
"""

import contextlib
import json
import operator
import sys
import threading
import time
from pathlib import Path

import psutil

import fastroc

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "support"))
from local_clusters import dask_client, spark_session


@contextlib.contextmanager
def peaks(pids):
    """The highest resident memory of each process meanwhile."""
    found, stop = dict.fromkeys(pids, 0), threading.Event()

    def watch():
        while not stop.wait(0.01):
            for pid in pids:
                with contextlib.suppress(psutil.NoSuchProcess):
                    found[pid] = max(found[pid], psutil.Process(pid).memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield found
    finally:
        stop.set()
        watcher.join()


def measured(frame, weights, workers=()):
    driver = psutil.Process()
    before, start = driver.memory_info().rss, time.perf_counter()
    with peaks([driver.pid, *workers]) as found:
        roc = fastroc.roc("y", "s", data=frame, sample_weight=weights)
        auc, seconds = roc.auc(), time.perf_counter() - start
        roc.curve(max_points=2000)
    sent = roc._summary.store._partitions.reduce(lambda m: sum(map(len, m)), operator.add)
    figures = {"auc": auc, "seconds": seconds, "sent": sent / roc.rows}
    growth = found.pop(driver.pid) - before
    return roc, {**figures, "growth": growth, "worker": max(found.values(), default=None)}


def on_dask(folder, scratch, weights=None):
    import dask.dataframe as dd

    with dask_client(scratch, memory_limit="1GiB") as client:
        pids = client.run(lambda: psutil.Process().pid)
        figures = measured(dd.read_parquet(folder), weights, list(pids.values()))[1]
        return {**figures, "survived": client.run(lambda: psutil.Process().pid) == pids}


def on_spark(folder, scratch, weights=None):
    with spark_session(scratch) as spark:
        roc, figures = measured(spark.read.parquet(folder), weights)
        written = sum(file.stat().st_size for file in scratch.rglob("shuffle_*.data"))
        return {**figures, "written": written / roc.rows}


if __name__ == "__main__":
    engine, folder, scratch, *weights = sys.argv[1:]
    print(json.dumps({"dask": on_dask, "spark": on_spark}[engine](folder, Path(scratch), *weights)))
