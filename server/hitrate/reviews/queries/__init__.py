"""The SQL of `reviews`, as functions of a transaction."""
