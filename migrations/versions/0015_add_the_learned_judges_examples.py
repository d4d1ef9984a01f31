"""Add the learned judge's examples"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "examples",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("project", KEY, nullable=False),
        sa.Column("category", KEY, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("model", KEY, nullable=False),
        sa.Column("answer_key", sa.BigInteger(), nullable=True),
        sa.Column("ruled_out", sa.Boolean(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("candidates", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("vector", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_examples")),
    )
    op.create_index(op.f("ix_examples_category_project_revision"), "examples", ["category", "project", "revision"])
    if op.get_bind().dialect.name == "postgresql":
        # A sample of the vectors in Postgres's statistics would outlive their erasure.
        op.execute("ALTER TABLE examples ALTER COLUMN vector SET STATISTICS 0")
