"""The mathematics of `releases`, with no I/O and no clock."""
