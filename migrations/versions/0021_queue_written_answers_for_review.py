"""Queue written answers for review"""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

REVIEWABLE = (
    "(outcome = 'pending' OR (outcome = 'unchecked' AND stance IS NOT NULL AND entries > 0))"
    " AND settles_as IS NULL AND (choice IS NOT NULL OR stance IS NOT NULL)"
    " AND (question_digest IS NOT NULL OR ref IS NOT NULL)"
)


def upgrade() -> None:
    for name, columns, where in (
        ("ix_decisions_reviewable", ["series_id", "action", "score", "seq"], REVIEWABLE),
        ("ix_decisions_spot_checks", ["series_id", "seq"], f"spot_check AND {REVIEWABLE}"),
    ):
        op.drop_index(name, "decisions")
        op.create_index(name, "decisions", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
