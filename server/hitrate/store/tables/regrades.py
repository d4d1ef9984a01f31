"""Second opinions. A regrade never changes a decision's outcome."""

from sqlalchemy import BigInteger, Column, Integer, Table

from hitrate.store.tables.base import Key, UtcTime, metadata, partial_index

regrades = Table(
    "regrades",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("project", Key, nullable=False),
    # NULL where someone chose the decision. Such a regrade says nothing of how often reviewers disagree.
    Column("drawn_at", UtcTime),
    # The outcome that was regraded, kept here since a later correction would hide the disagreement.
    Column("first_result", Key, nullable=False),
    Column("first_by", Key, nullable=False),
    Column("first_at", UtcTime, nullable=False),
    # NULL while the decision is only drawn.
    Column("result", Key),
    Column("best_index", Integer),
    Column("token_name", Key),
    Column("received_at", UtcTime),
    partial_index("ix_regrades_open", "project", "seq", where="result IS NULL"),
)
