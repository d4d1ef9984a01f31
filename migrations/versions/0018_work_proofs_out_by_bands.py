"""Let one band of a bin lapse alone, and have every series' proofs worked out again"""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("restarts", sa.Column("lo", sa.Double(), nullable=True))
    op.add_column("restarts", sa.Column("choice_key", sa.BigInteger(), nullable=True))
    op.execute("INSERT INTO changes (series_id, from_seq, to_seq) SELECT id, 0, 0 FROM series")
