"""Bin specs, and the counts that change in the same transaction as the rows."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Table, UniqueConstraint

from hitrate.domain.tallies import Tally
from hitrate.store.tables.base import Json, Key, Serial, UtcTime, metadata, partial_index

specs = Table(
    "specs",
    metadata,
    Column("project", Key, primary_key=True),
    Column("name", Key, primary_key=True),
    Column("edges", Json, nullable=False),
    Column("closed", Key, nullable=False),
    Column("declared_at", UtcTime, nullable=False),
    Column("after_seq", BigInteger, nullable=False),
    Column("tallied", Boolean, nullable=False),
)

series = Table(
    "series",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("project", Key, nullable=False),
    Column("category", Key, nullable=False),
    # An absent judge, signal or version is '' here, since NULLs never collide in a unique key.
    Column("judge", Key, nullable=False),
    Column("scale", Key, nullable=False),
    Column("signal", Key, nullable=False),
    Column("version", Key, nullable=False, server_default=""),
    UniqueConstraint("project", "category", "judge", "scale", "signal", "version"),
)

tallies = Table(
    "tallies",
    metadata,
    Column("series_id", BigInteger, primary_key=True),
    Column("spec", Key, primary_key=True),
    Column("bin", Integer, primary_key=True),
    Column("excluded", Boolean, primary_key=True),
    Column("weight", Double, primary_key=True, server_default="1"),
    # Transactions that overlap write different slots, so no row is hot. A cell is the sum of its slots.
    Column("slot", Integer, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in Tally._fields if name not in ("unchecked", "abstained")),
    Column("unchecked", BigInteger, nullable=False, server_default="0"),
    Column("abstained", BigInteger, nullable=False, server_default="0"),
)

# Each write leaves the runs of decisions that it touched in each series, for the policy to read again.
changes = Table(
    "changes",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("series_id", BigInteger, nullable=False),
    Column("from_seq", BigInteger, nullable=False),
    Column("to_seq", BigInteger, nullable=False, server_default="0"),
    # A `Risk`, where the change could count against a proof.
    Column("risk_score", Double),
    Column("risk_since", UtcTime),
    Column("misses", Integer),
    partial_index("ix_changes_risky", "series_id", "risk_score", where="risk_score IS NOT NULL"),
    sqlite_autoincrement=True,
)
