"""Tokens and dashboard sessions."""
