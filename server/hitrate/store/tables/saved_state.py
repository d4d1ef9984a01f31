"""What the watchers remember between passes, leases on long work, and what judges know of their providers.

Losing it costs a new baseline, at most one repeat of an alert, and finding out again what providers refuse.
"""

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
