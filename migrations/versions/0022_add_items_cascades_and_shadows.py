"""Add items, the rows of cascades' members and of shadows, and the outcomes that they share"""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

_VISIBLE = "project NOT IN (SELECT project FROM restores WHERE NOT finished)"

# Postgres replaces a view only if its new columns come last.
_JOINED_DECISIONS = f"""
SELECT d.project, d.job_id, d.ref, d.status, d.category, d.judge, d.scale, d.signal,
       CASE WHEN d.scale <> 'none' THEN d.score END AS score,
       d.confidence, d.separation, d.choice, d.action, d.calibrated, d.policy_version,
       d.outcome, CASE d.outcome WHEN 'hit' THEN 1 WHEN 'miss' THEN 0 END AS hit, d.outside_options, d.taken,
       d.source, d.token_name, d.trace, d.step, d.decided_at, d.received_at, d.outcome_at,
       t.task, coalesce(t.options, (SELECT l.options FROM option_lists AS l WHERE l.digest = t.option_list)) AS options,
       t.probabilities, t.rationale, t.metadata, t.latency_ms, t.trace_id, t.erased_at,
       CASE WHEN d.owed THEN 1.0 / d.chance ELSE 0.0 END AS weight, d.owed, d.spot_check, d.version,
       t.answer, t.samples, d.stance, t.entropy, t.input_tokens, t.output_tokens, d.item, d.role, d.parent
FROM decisions AS d LEFT JOIN details AS t ON t.seq = d.seq
WHERE d.status <> 'awaited' AND d.{_VISIBLE}
"""


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    key = sa.Text(collation="C") if postgres else sa.Text()
    for name, kind in (("item", key), ("item_key", sa.BigInteger()), ("role", key), ("parent", key)):
        op.add_column("decisions", sa.Column(name, kind, nullable=True))
    op.add_column("outcomes", sa.Column("shared_from", key, nullable=True))
    op.add_column("outcomes", sa.Column("shared_position", sa.Integer(), nullable=True))
    for name, column, where in (
        ("ix_decisions_item", "item_key", "item_key IS NOT NULL"),
        ("ix_decisions_with_parent", "series_id", "parent IS NOT NULL"),
    ):
        op.create_index(name, "decisions", [column], sqlite_where=sa.text(where), postgresql_where=sa.text(where))
    op.create_table(
        "shadow_jobs",
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("judge", key, nullable=False),
        sa.Column("project", key, nullable=False),
        sa.Column("job_id", key, nullable=False),
        sa.Column("owner", key, nullable=False),
        sa.Column("leased_until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("seq", "judge", name=op.f("pk_shadow_jobs")),
    )

    if postgres:
        # Replacing a view keeps its grants, and the views that users have built on it.
        op.execute(f"CREATE OR REPLACE VIEW joined_decisions AS {_JOINED_DECISIONS}")
    else:
        op.execute("DROP VIEW IF EXISTS joined_decisions")
        op.execute(f"CREATE VIEW joined_decisions AS {_JOINED_DECISIONS}")
