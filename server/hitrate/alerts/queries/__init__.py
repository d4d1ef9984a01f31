"""The SQL of `alerts`, as functions of a transaction."""
