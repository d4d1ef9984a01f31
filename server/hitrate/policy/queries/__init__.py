"""The SQL of `policy`, as functions of a transaction."""
