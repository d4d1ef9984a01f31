"""The periodic checks that raise alerts."""
