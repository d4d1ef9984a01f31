"""The SQL of `watchers`, as functions of a transaction."""
