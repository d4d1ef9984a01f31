"""Runs on the connection that hitrate passes in, or from the `alembic` command on HITRATE_DATABASE_URL."""

from contextlib import closing

from alembic import context

from hitrate.settings import load_settings
from hitrate.store.database import Store, Transaction
from hitrate.store.tables import metadata
from hitrate.store.tables.base import UtcTime


def render_item(kind: str, item: object, _context: object) -> str | bool:
    """A revision imports nothing from hitrate, so our own type is written as the one beneath it."""
    return "sa.DateTime(timezone=True)" if kind == "type" and isinstance(item, UtcTime) else False


def run(tx: Transaction) -> None:
    context.configure(
        connection=tx,
        target_metadata=metadata,
        render_as_batch=True,
        render_item=render_item,  # type: ignore[arg-type]
    )
    context.run_migrations()


if (passed := context.config.attributes.get("connection")) is not None:
    run(passed)
else:
    with closing(Store(load_settings().database_url.get_secret_value())) as store, store.writing() as opened:
        run(opened)
