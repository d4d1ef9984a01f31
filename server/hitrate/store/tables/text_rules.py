"""How long each category may keep users' text, and the decisions whose text will expire."""

from sqlalchemy import Boolean, Column, Double, Index, Table

from hitrate.store.tables.base import Key, Serial, UtcTime, metadata

text_rules = Table(
    "text_rules",
    metadata,
    # '' for a rule of hitrate.toml, which holds in every project. A restored rule holds only in its own.
    Column("project", Key, primary_key=True),
    Column("category", Key, primary_key=True),
    Column("store_text", Boolean, nullable=False),
    Column("retain_text_days", Double),
)

# Retention lists each decision here once, so that finding those that are due reads no others.
expiring_texts = Table(
    "expiring_texts",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("category", Key, nullable=False),
    Column("project", Key, nullable=False),
    Column("made_at", UtcTime, nullable=False),
    Index(None, "category", "made_at"),
)
