"""Deciding, recording, outcomes, actions, search and erasure."""
