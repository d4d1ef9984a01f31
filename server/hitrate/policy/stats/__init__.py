"""The mathematics of `policy`, with no I/O and no clock."""
