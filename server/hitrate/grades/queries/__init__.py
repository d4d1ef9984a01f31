"""The SQL of `grades`, as functions of a transaction."""
