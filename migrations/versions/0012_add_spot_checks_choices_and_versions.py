"""Add what spot checks draw, each decision's choice key, and the caller's version"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_SERIES = ["project", "category", "judge", "scale", "signal"]


def upgrade() -> None:
    for column in (
        sa.Column("version", KEY, nullable=True),
        sa.Column("choice_key", sa.BigInteger(), nullable=True),
        sa.Column("owed", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("chance", sa.Double(), server_default="1", nullable=False),
        sa.Column("draw", sa.Double(), nullable=True),
        sa.Column("spot_check", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("would_auto", sa.Boolean(), server_default=sa.false(), nullable=False),
    ):
        op.add_column("decisions", column)

    # SQLite rebuilds the table, and refuses while a view names it.
    connection = op.get_bind()
    views: dict[str, str] = {}
    if connection.dialect.name == "sqlite":
        views = dict(connection.execute(sa.text("SELECT name, sql FROM sqlite_master WHERE type = 'view'")).all())
    for name in views:
        op.execute(f"DROP VIEW {connection.dialect.identifier_preparer.quote(name)}")
    with op.batch_alter_table("series") as series:
        series.add_column(sa.Column("version", KEY, server_default="", nullable=False))
        series.drop_constraint(op.f(f"uq_series_{'_'.join(_SERIES)}"), type_="unique")
        series.create_unique_constraint(op.f(f"uq_series_{'_'.join(_SERIES)}_version"), [*_SERIES, "version"])
    for definition in views.values():
        connection.exec_driver_sql(definition)
