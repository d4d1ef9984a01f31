"""What waits for review, who has which decision, and who has passed one by. Leases and skips lapse."""

from sqlalchemy import BigInteger, Column, Table, text

from hitrate.store.tables.base import Key, UtcTime, metadata, partial_index
from hitrate.store.tables.decisions import decisions

# A query must repeat this with its constants written out, or SQLite will not see that the index serves it.
REVIEWABLE = text(
    "(outcome = 'pending' OR (outcome = 'unchecked' AND stance IS NOT NULL AND entries > 0))"
    " AND settles_as IS NULL AND (choice IS NOT NULL OR stance IS NOT NULL)"
    " AND (question_digest IS NOT NULL OR ref IS NOT NULL)"
)
WAITING_SPOT_CHECK = text(f"spot_check AND {REVIEWABLE.text}")

partial_index("ix_decisions_spot_checks", *decisions.c["series_id", "seq"], where=WAITING_SPOT_CHECK.text)
partial_index("ix_decisions_reviewable", *decisions.c["series_id", "action", "score", "seq"], where=REVIEWABLE.text)

review_leases = Table(
    "review_leases",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("project", Key, nullable=False),
    Column("reviewer", BigInteger, nullable=False),
    Column("lapses_at", UtcTime, nullable=False),
)

review_skips = Table(
    "review_skips",
    metadata,
    Column("reviewer", BigInteger, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("project", Key, nullable=False),
    Column("lapses_at", UtcTime, nullable=False),
)
