"""The SQL of `transfer`, as functions of a transaction."""
