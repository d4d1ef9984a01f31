"""The mathematics of tuning."""
