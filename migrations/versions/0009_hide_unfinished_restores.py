"""Hide unfinished restores"""

import re

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "restores",
        sa.Column("project", KEY, nullable=False),
        sa.Column("owner", KEY, nullable=False),
        sa.Column("sha256", KEY, nullable=False),
        sa.Column("first_seq", sa.BigInteger(), nullable=False),
        sa.Column("last_seq", sa.BigInteger(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("project", name=op.f("pk_restores")),
    )
    bind = op.get_bind()
    for view in ("joined_decisions", "bin_table"):
        # SQLite gives the whole statement, and Postgres the query with a semicolon.
        query = re.sub(rf"^\s*CREATE VIEW {view} AS|;\s*$", "", sa.inspect(bind).get_view_definition(view))
        shown = f"SELECT * FROM ({query}) AS v WHERE v.project NOT IN (SELECT project FROM restores WHERE NOT finished)"
        if bind.dialect.name == "postgresql":
            # Replacing a view keeps its grants, and the views that users have built on it.
            op.execute(f"CREATE OR REPLACE VIEW {view} AS {shown}")
        else:
            op.execute(f"DROP VIEW {view}")
            op.execute(f"CREATE VIEW {view} AS {shown}")
