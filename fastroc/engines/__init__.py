"""Rows that live on a cluster.

The engine schedules, shuffles and retries. `on_dask` and `on_spark` make it look like
`partitions.Partitions`, and everything else here is shared.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastroc.inputs.columns import library_of
from fastroc.inputs.options import Options
from fastroc.inputs.source import Request

if TYPE_CHECKING:
    from fastroc.engines.cluster import Cluster


def cluster_for(request: Request, options: Options) -> Cluster | None:
    """The job for Dask or Spark columns; None for all others."""
    label, scores, weights, keys, data = request
    libraries = set(map(library_of, (data, label, weights, *scores.values(), *keys)))
    if "pyspark" in libraries:
        from fastroc.engines.on_spark import reader
    elif "dask" in libraries:
        from fastroc.engines.on_dask import reader
    else:
        return None
    from fastroc.engines.cluster import Cluster

    return Cluster(reader(request.numbers + request.categories, data), request, options)
