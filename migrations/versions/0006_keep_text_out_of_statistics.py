"""Keep users' text out of Postgres's statistics, where samples of it would outlive an erasure"""

from alembic import op

revision = "0006"
down_revision = "0005"

# Postgres takes no samples of a json column.
TEXTS = {
    "decisions": ("choice_label", "best_label"),
    "details": ("task", "rationale"),
    "outcomes": ("best", "best_label", "note"),
}


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        for table, columns in TEXTS.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")
