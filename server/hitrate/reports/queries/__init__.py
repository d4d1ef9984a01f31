"""The SQL of `reports`, as functions of a transaction."""
