"""Alerts, how far the delivery of each has got, and the webhooks that they go to."""

from sqlalchemy import BigInteger, Column, Integer, Table, Text, UniqueConstraint

from hitrate.store.tables.base import Key, UtcTime, metadata, partial_index

alerts = Table(
    "alerts",
    metadata,
    Column("project", Key, primary_key=True),
    # Counted within the project, under a lock, since a sequence's numbers can commit out of order.
    Column("id", BigInteger, primary_key=True),
    Column("key_digest", BigInteger, nullable=False),
    Column("kind", Key, nullable=False),
    Column("category", Key),
    Column("judge", Key),
    Column("text", Text, nullable=False),
    Column("raised_at", UtcTime, nullable=False),
    Column("open_until", UtcTime, nullable=False),
    # When the webhook may next be tried. NULL once the alert is delivered or given up.
    Column("post_at", UtcTime),
    Column("attempts", Integer, nullable=False),
    Column("delivered_at", UtcTime),
    UniqueConstraint("key_digest", "project"),
    partial_index("ix_alerts_owed", "post_at", where="post_at IS NOT NULL"),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("project", Key, primary_key=True),
    # A secret, which only delivery reads.
    Column("url", Text, nullable=False),
    Column("set_by", Key, nullable=False),
    Column("set_at", UtcTime, nullable=False),
)
