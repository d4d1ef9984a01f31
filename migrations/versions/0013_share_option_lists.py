"""Store a long option list once, and index the spot checks that wait for a reviewer"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

_JOINED_DECISIONS = """
VIEW joined_decisions AS
SELECT d.project, d.job_id, d.ref, d.status, d.category, d.judge, d.scale, d.signal,
       d.score, d.confidence, d.separation, d.choice, d.action, d.calibrated, d.policy_version,
       d.outcome, CASE d.outcome WHEN 'hit' THEN 1 WHEN 'miss' THEN 0 END AS hit, d.outside_options, d.taken,
       d.source, d.token_name, d.trace, d.step, d.decided_at, d.received_at, d.outcome_at,
       t.task, coalesce(t.options, (SELECT l.options FROM option_lists AS l WHERE l.digest = t.option_list)) AS options,
       t.probabilities, t.rationale, t.metadata, t.latency_ms, t.trace_id, t.erased_at
FROM decisions AS d LEFT JOIN details AS t ON t.seq = d.seq
WHERE d.status <> 'awaited'
"""
_WAITING_SPOT_CHECK = (
    "spot_check AND outcome = 'pending' AND settles_as IS NULL AND choice IS NOT NULL"
    " AND (question_digest IS NOT NULL OR ref IS NOT NULL)"
)


def upgrade() -> None:
    op.create_table(
        "option_lists",
        sa.Column("digest", KEY, nullable=False),
        sa.Column("project", KEY, nullable=False),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_option_lists")),
    )
    op.add_column("details", sa.Column("option_list", KEY, nullable=True))
    for name, table, columns, where in (
        ("ix_details_option_list", "details", ["option_list"], sa.text("option_list IS NOT NULL")),
        ("ix_decisions_spot_checks", "decisions", ["series_id", "seq"], sa.text(_WAITING_SPOT_CHECK)),
    ):
        op.create_index(name, table, columns, postgresql_where=where, sqlite_where=where)

    if op.get_bind().dialect.name == "postgresql":
        # Replacing it keeps users' grants, and their own views that read it.
        op.execute(f"CREATE OR REPLACE {_JOINED_DECISIONS}")
    else:
        op.execute("DROP VIEW joined_decisions")
        op.execute(f"CREATE {_JOINED_DECISIONS}")
