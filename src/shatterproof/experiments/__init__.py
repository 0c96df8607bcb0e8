"""Learning curves and sweeps, on local cores or a Dask cluster."""
