"""Columns of Dask and Spark frames, as partitions of rows."""
