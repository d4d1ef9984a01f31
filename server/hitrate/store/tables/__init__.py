"""The schema, in a module for each subject. Importing this package fills `metadata` with all of them."""

from hitrate.store.tables import (
    alerts,
    decisions,
    examples,
    grades,
    lists,
    policy,
    queue,
    regrades,
    restores,
    saved_state,
    tallies,
    text_rules,
    tokens,
)
from hitrate.store.tables.base import metadata

__all__ = [
    "alerts",
    "decisions",
    "examples",
    "grades",
    "lists",
    "metadata",
    "policy",
    "queue",
    "regrades",
    "restores",
    "saved_state",
    "tallies",
    "text_rules",
    "tokens",
]
