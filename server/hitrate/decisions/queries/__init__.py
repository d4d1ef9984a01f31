"""The SQL of `decisions`, as functions of a transaction."""
