"""The learned judge's examples. domain/examples.py explains the columns."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Table, Text

from hitrate.store.tables.base import Json, Key, Serial, metadata

examples = Table(
    "examples",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("project", Key, nullable=False),
    Column("category", Key, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("model", Key, nullable=False),
    Column("answer_key", BigInteger),
    Column("ruled_out", Boolean, nullable=False),
    Column("weight", Double, nullable=False),
    Column("candidates", Json),
    Column("vector", Text),
    Index(None, "category", "project", "revision"),
)
