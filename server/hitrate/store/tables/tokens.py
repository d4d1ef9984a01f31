"""Access: tokens, stored as hashes, their allowances, browsers' sessions and the audit log."""

from sqlalchemy import BigInteger, Column, Index, Integer, Table

from hitrate.store.tables.base import Json, Key, Serial, UtcTime, metadata

tokens = Table(
    "tokens",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("project", Key, nullable=False),
    Column("name", Key, nullable=False),
    Column("secret_hash", Key, nullable=False, unique=True),
    Column("scopes", Json, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("revoked_at", UtcTime),
    Column("expires_at", UtcTime),
)

# A browser that has signed in to the dashboard. access/sessions.py explains the digest.
sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("token_id", BigInteger, nullable=False),
    Column("ends_at", UtcTime, nullable=False),
    # What the provider said of a person who signed in through it.
    Column("person", Json),
)

allowances = Table(
    "allowances",
    metadata,
    Column("project", Key, primary_key=True),
    Column("token_name", Key, primary_key=True),
    Column("minute", BigInteger, nullable=False),
    Column("calls", Integer, nullable=False),
)

audit_entries = Table(
    "audit_entries",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("project", Key, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("actor", Key, nullable=False),
    Column("action", Key, nullable=False),
    Column("details", Json, nullable=False),
    Index("ix_audit_entries_project_id", "project", "id"),
)
