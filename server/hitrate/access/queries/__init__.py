"""The SQL of `access`, as functions of a transaction."""
