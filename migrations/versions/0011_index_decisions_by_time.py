"""Index decisions by the time at which they were made"""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_index(op.f("ix_decisions_decided_at_seq"), "decisions", ["decided_at", "seq"])
    op.create_index(op.f("ix_decisions_series_id_decided_at_seq"), "decisions", ["series_id", "decided_at", "seq"])
