"""The mathematics of `watchers`, with no I/O and no clock."""
