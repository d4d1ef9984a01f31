"""Say which changes could cost a bin its proof, so that they are read first and routing can see that they are unread"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("changes", sa.Column("risk_score", sa.Double()))
    op.add_column("changes", sa.Column("risk_since", sa.DateTime(timezone=True)))
    op.add_column("changes", sa.Column("misses", sa.Integer()))
    risky = sa.text("risk_score IS NOT NULL")
    op.create_index(
        "ix_changes_risky", "changes", ["series_id", "risk_score"], postgresql_where=risky, sqlite_where=risky
    )
    op.add_column("standings", sa.Column("proven_from", sa.Double()))
    # A series with a proven bin has a time at which that lapses. Its next update stores the exact edge.
    op.execute("UPDATE standings SET proven_from = 0 WHERE wake_at IS NOT NULL OR backlog IS NOT NULL")
    # The rows of a series with no judge were never read for overdue outcomes.
    op.execute(f"INSERT INTO changes (series_id, from_seq, to_seq) SELECT id, 1, {2**62} FROM series WHERE judge = ''")
