"""Grades. `GradeRecord` in domain/grades.py explains the columns."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Table, Text

from hitrate.store.tables.base import Key, UtcTime, metadata

grades = Table(
    "grades",
    metadata,
    Column("seq", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Key, nullable=False),
    Column("truth", Boolean),
    Column("number", Double),
    Column("label", Text),
    Column("label_key", BigInteger),
    Column("comment", Text),
    Column("comment_digest", BigInteger),
    Column("occurred_at", UtcTime),
    Column("correction", Boolean, nullable=False),
    Column("id", Key),
    Column("token_name", Key, nullable=False),
    Column("received_at", UtcTime, nullable=False),
)
