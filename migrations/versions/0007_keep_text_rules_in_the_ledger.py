"""Keep text rules in the ledger"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "text_rules",
        sa.Column("project", KEY, nullable=False),
        sa.Column("category", KEY, nullable=False),
        sa.Column("store_text", sa.Boolean(), nullable=False),
        sa.Column("retain_text_days", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("project", "category", name=op.f("pk_text_rules")),
    )
    op.create_table(
        "expiring_texts",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("category", KEY, nullable=False),
        sa.Column("project", KEY, nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_expiring_texts")),
    )
    op.create_index(op.f("ix_expiring_texts_category_made_at"), "expiring_texts", ["category", "made_at"])
    if op.get_bind().dialect.name == "sqlite":
        # A large file kept scraps of what was erased. This number is the subject that store/scrub.py reads.
        op.execute(
            "INSERT INTO watches (subject_digest, project, state) SELECT -3715504452045454388, '', '\"upgrade\"'"
            " WHERE EXISTS (SELECT 1 FROM details WHERE erased_at IS NOT NULL)"
        )
