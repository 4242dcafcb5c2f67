"""Summaries of rows on Dask or Spark."""
