"""Measures judges. docs/guides/judges.md has the commands and the results."""
