"""Tokens, stored as hashes, and how much of its allowance each has used."""

from sqlalchemy import BigInteger, Column, Integer, Table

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
)

# A browser that has signed in to the dashboard. access/sessions.py explains the digest.
sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("token_id", BigInteger, nullable=False),
    Column("ends_at", UtcTime, nullable=False),
)

allowances = Table(
    "allowances",
    metadata,
    Column("project", Key, primary_key=True),
    Column("token_name", Key, primary_key=True),
    Column("minute", BigInteger, nullable=False),
    Column("calls", Integer, nullable=False),
)
