"""The mathematics of `grades`."""
