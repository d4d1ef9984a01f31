"""Who is reviewing which decision, and who has passed one by. Both lapse, so neither is worth restoring."""

from sqlalchemy import BigInteger, Column, Table

from hitrate.store.tables.base import Key, UtcTime, metadata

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
