"""Bin tables, calibration reports, action reports and the figures of the dashboard."""
