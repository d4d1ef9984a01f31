"""The mathematics of `reports`, with no I/O and no clock."""
