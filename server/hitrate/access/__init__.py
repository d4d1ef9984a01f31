"""Tokens, dashboard sessions, sign-in through a provider, and the audit log."""
