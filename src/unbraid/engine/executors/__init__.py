"""Where windows are decided: on threads, in processes or on Dask workers."""
