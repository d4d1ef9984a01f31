"""Copying stored decisions inside the database, so that only what differs is sent."""

from collections.abc import Mapping, Sequence
from typing import Any

from hitrate.store.bulk import copy_rows
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import decisions, details, outcomes

Columns = Mapping[str, Sequence[Any]]


def copy_decisions(tx: Transaction, originals: Sequence[int], own: Columns, own_entries: Columns) -> None:
    """Store a copy of the decision at each of the seqs `originals`, with its details and its outcome entries.

    `own` has the columns in which the copies differ, `seq` among them, and `own_entries` those of their entries.
    """
    seqs = {"seq": own["seq"]}
    copy_rows(tx, decisions, originals, own)
    copy_rows(tx, details, originals, seqs)
    copy_rows(tx, outcomes, originals, {**seqs, **own_entries})
