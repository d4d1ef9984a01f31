"""Binning, intervals and calibration. Pure: no I/O or clock, and randomness is an argument."""
