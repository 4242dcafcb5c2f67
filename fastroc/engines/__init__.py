"""Rows that live on a cluster."""

from __future__ import annotations

from typing import Any

from fastroc.inputs.options import Options
from fastroc.inputs.source import Request


def cluster_for(request: Request, options: Options) -> Any:
    """The job for Dask or Spark columns; None for all others."""
    return None
