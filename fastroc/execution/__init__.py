"""Where work runs and data waits: threads, the memory budget, spill files, Dask and Spark."""
