"""Rows that live on a cluster.

The engine schedules, shuffles and retries. `on_dask` and `on_spark` make it look like
`partitions.Partitions`, and everything else here is shared.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastroc.inputs import frames
from fastroc.inputs.columns import library_of, on_cluster
from fastroc.inputs.options import Options
from fastroc.inputs.source import Request, listed

if TYPE_CHECKING:
    from fastroc.engines.cluster import Cluster


def cluster_for(request: Request, options: Options) -> Cluster | None:
    """The job for Dask or Spark columns; None for all others."""
    columns, data = request.numbers + request.categories, request.data
    if isinstance(data, dict) and any(map(on_cluster, data.values())):
        columns, data = frames.select(data, columns), None
    libraries = {library_of(each) for each in (data, *columns) if on_cluster(each)}
    if "pyspark" in libraries:
        from fastroc.engines.on_spark import reader
    elif "dask" in libraries:
        from fastroc.engines.on_dask import reader
    else:
        return None
    from fastroc.engines.cluster import Cluster

    return Cluster(reader(columns, listed(request.titles), data), request, options)
