"""`hitrate.report`, for a data frame in a notebook or a script."""
