"""Add grades"""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "grades",
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("truth", sa.Boolean(), nullable=True),
        sa.Column("number", sa.Double(), nullable=True),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("label_key", sa.BigInteger(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=True),
        sa.Column("comment_digest", sa.BigInteger(), nullable=True),
        sa.Column("occurred_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("correction", sa.Boolean(), nullable=False),
        sa.Column("id", KEY, nullable=True),
        sa.Column("token_name", KEY, nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("seq", "position", name=op.f("pk_grades")),
    )
    op.add_column("outcomes", sa.Column("grade", KEY, nullable=True))
    if op.get_bind().dialect.name == "postgresql":
        # A sample of the text in Postgres's statistics would outlive its erasure.
        op.execute("ALTER TABLE grades ALTER COLUMN label SET STATISTICS 0, ALTER COLUMN comment SET STATISTICS 0")
