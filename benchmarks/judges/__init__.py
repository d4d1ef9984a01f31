"""Measures judges. docs/judges.md has the commands and the results."""
