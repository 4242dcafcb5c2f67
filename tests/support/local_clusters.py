"""The two local clusters of the tests and benchmarks: two cores, on loopback, with no web page."""

import contextlib
import os
import sys
from unittest import mock

LOOPBACK = "127.0.0.1"


@contextlib.contextmanager
def dask_client(folder, memory_limit="1GiB"):
    from distributed import Client, LocalCluster

    # The scheduler serves its health routes even with no dashboard: keep them on a free port.
    quiet = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host=LOOPBACK,
            memory_limit=memory_limit,
            dashboard_address=None,
            scheduler_kwargs=quiet,
            worker_dashboard_address=None,
            local_directory=str(folder),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@contextlib.contextmanager
def spark_session(folder, settings=None):
    from pyspark.sql import SparkSession

    environment = {"SPARK_LOCAL_IP": LOOPBACK, "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        **(settings or {}),
    }
    with mock.patch.dict(os.environ, environment):
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        try:
            yield session
        finally:
            session.stop()
