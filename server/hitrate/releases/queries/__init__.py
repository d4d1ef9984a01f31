"""The SQL of `releases`, as functions of a transaction."""
