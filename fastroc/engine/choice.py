"""Rows that live on a cluster.

The engine schedules, shuffles and retries. `on_dask` and `on_spark` make it look like
`partitions.Partitions`, and everything else here is shared.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastroc.core.options import Options
from fastroc.inputs import frames
from fastroc.inputs.columns import is_distributed, library_of
from fastroc.inputs.source import Request, listed

if TYPE_CHECKING:
    from fastroc.engine.distributed import DistributedJob


def distributed_job(request: Request, options: Options) -> DistributedJob | None:
    """The job for Dask or Spark columns; None for all others."""
    columns, data = request.numbers + request.categories, request.data
    if isinstance(data, dict) and any(map(is_distributed, data.values())):
        columns, data = frames.select(data, columns), None
    libraries = {library_of(each) for each in (data, *columns) if is_distributed(each)}
    if "pyspark" in libraries:
        from fastroc.inputs.distributed.spark_rows import reader
    elif "dask" in libraries:
        from fastroc.inputs.distributed.dask_rows import reader
    else:
        return None
    from fastroc.engine.distributed import DistributedJob

    return DistributedJob(reader(columns, listed(request.titles), data), request, options)
