"""Tuning a local language model on its outcomes."""
