"""The projects that came from an export, and those that are still coming."""

from sqlalchemy import BigInteger, Boolean, Column, Table

from hitrate.store.tables.base import Key, metadata

restores = Table(
    "restores",
    metadata,
    Column("project", Key, primary_key=True),
    # The one attempt that may write the project's rows, or remove them.
    Column("owner", Key, nullable=False),
    Column("sha256", Key, nullable=False),
    # The seqs that are set aside for the export's decisions.
    Column("first_seq", BigInteger, nullable=False),
    Column("last_seq", BigInteger, nullable=False),
    # Until this is true, nothing else may read or change the project.
    Column("finished", Boolean, nullable=False),
)
