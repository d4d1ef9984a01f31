"""Whether a ledger exists, and which projects it holds."""

import os
from contextlib import closing

from hitrate.access.queries import projects
from hitrate.ledger.context import Ledger
from hitrate.settings import Settings
from hitrate.store.database import Store
from hitrate.store.engines import sqlite_path
from hitrate.store.migrate import has_schema


def missing_ledger(settings: Settings) -> str | None:
    """Return the database's name if it holds no ledger, and otherwise `None`. It makes no file and no table."""
    url = settings.database_url.get_secret_value()
    if (path := sqlite_path(url)) is not None and not os.path.exists(path):
        return f"sqlite:///{path}"
    with closing(Store(url)) as store:
        return None if has_schema(store) else store.name


def list_projects(ledger: Ledger) -> list[str]:
    with ledger.store.reading() as tx:
        return projects.list_used_projects(tx)
