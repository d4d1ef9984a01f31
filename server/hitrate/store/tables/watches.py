"""What the watchers remember between passes. Losing it costs a new baseline, and at most one repeat of an alert."""

from sqlalchemy import BigInteger, Column, Table

from hitrate.store.tables.base import Json, Key, metadata

watches = Table(
    "watches",
    metadata,
    Column("subject_digest", BigInteger, primary_key=True),
    # A watcher's own place in the whole ledger is kept under '', which is no project's name.
    Column("project", Key, primary_key=True),
    Column("state", Json, nullable=False),
)
