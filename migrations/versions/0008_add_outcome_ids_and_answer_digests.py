"""Add an outcome's own id, and the digests by which answers are compared once their text is gone"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("outcomes", sa.Column("id", KEY, nullable=True))
    op.add_column("outcomes", sa.Column("best_digest", KEY, nullable=True))
    op.add_column("decisions", sa.Column("answer_digests", KEY, nullable=True))
    if op.get_bind().dialect.name == "postgresql":
        # A sample in the planner's statistics would outlive an erasure.
        op.execute("ALTER TABLE decisions ALTER COLUMN choice SET STATISTICS 0")
