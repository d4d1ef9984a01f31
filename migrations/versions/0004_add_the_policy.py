"""Add the policy"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "policies",
        sa.Column("project", KEY, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("project_rules", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("category_rules", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("token_name", KEY, nullable=False),
        sa.PrimaryKeyConstraint("project", "version", name=op.f("pk_policies")),
    )
    op.create_table(
        "restarts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("series_id", sa.BigInteger(), nullable=False),
        sa.Column("spec", KEY, nullable=True),
        sa.Column("bin", sa.Integer(), nullable=True),
        sa.Column("after_seq", sa.BigInteger(), nullable=False),
        sa.Column("reason", KEY, nullable=False),
        sa.Column("token_name", KEY, nullable=True),
        sa.Column("restarted_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_restarts")),
    )
    op.create_index("ix_restarts_series_id", "restarts", ["series_id"])
    op.create_table(
        "calibrators",
        sa.Column("series_id", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("fit", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("series_id", "version", name=op.f("pk_calibrators")),
    )
    op.create_table(
        "standings",
        sa.Column("series_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("due_at", TIME, nullable=True),
        sa.Column("wake_at", TIME, nullable=True),
        sa.Column("standing", sa.Text(), nullable=False),
        sa.Column("backlog", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("series_id", name=op.f("pk_standings")),
    )
    op.create_index("ix_standings_due_at", "standings", ["due_at"])
    op.create_index("ix_standings_wake_at", "standings", ["wake_at"])
    op.create_table(
        "checkpoints",
        sa.Column("series_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seq", sa.BigInteger(), nullable=False),
        sa.Column("last_seq", sa.BigInteger(), nullable=False),
        sa.Column("decisions", sa.Integer(), nullable=False),
        sa.Column("live_outcomes", sa.Integer(), nullable=False),
        sa.Column("historical_outcomes", sa.Integer(), nullable=False),
        sa.Column("due_at", TIME, nullable=True),
        sa.Column("legs", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("series_id", "first_seq", name=op.f("pk_checkpoints")),
    )
    for name, table, columns, where in [
        ("ix_checkpoints_due", "checkpoints", ["series_id", "due_at"], "due_at IS NOT NULL"),
        ("ix_decisions_question", "decisions", ["question_digest", "series_id", "seq"], "question_digest IS NOT NULL"),
    ]:
        op.create_index(name, table, columns, postgresql_where=sa.text(where), sqlite_where=sa.text(where))
    op.add_column("changes", sa.Column("to_seq", sa.BigInteger(), nullable=False, server_default="0"))
