"""Rows that live on a cluster.

The engine schedules, shuffles and retries. `on_dask` and `on_spark` make it look like
`partitions.Partitions`, and everything else here is shared.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastroc.core.options import Options
from fastroc.inputs.distributed.readers import reader_of
from fastroc.inputs.source import Request

if TYPE_CHECKING:
    from fastroc.engine.distributed import DistributedJob


def distributed_job(request: Request, options: Options) -> DistributedJob | None:
    """The job for Dask or Spark columns; None for all others."""
    if (found := reader_of(request, options)) is None:
        return None
    from fastroc.engine.distributed import DistributedJob

    return DistributedJob(found[0], request, found[1])
