"""Brings a database up to this version's schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import exc, inspect

from hitrate.domain.errors import BadSettings, SchemaTooNew
from hitrate.store.database import Store, Transaction, is_postgres, lock

if TYPE_CHECKING:
    from alembic.config import Config

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the scripts inside the package; an editable install has only the checkout's.
_SCRIPTS = _PACKAGE / "_migrations" if (_PACKAGE / "_migrations").is_dir() else _PACKAGE.parents[1] / "migrations"


def migrate(store: Store) -> str:
    """Upgrade in one transaction, under a lock so that replicas may start together. Returns the revision."""
    # A script's name begins with its revision, so the usual start needs neither Alembic nor a lock.
    known = sorted(script.name.partition("_")[0] for script in (_SCRIPTS / "versions").glob("[0-9]*.py"))
    with store.reading() as tx:
        if _revision(tx) == known[-1]:
            return known[-1]

    from alembic import command

    with store.writing() as tx:
        if is_postgres(tx):
            tx.exec_driver_sql("SET LOCAL lock_timeout = 0")
        lock(tx, "migrate")
        revision = _revision(tx)
        if revision is not None and revision not in known:
            raise SchemaTooNew(revision)
        try:
            command.upgrade(alembic_config(tx), "head")
        except exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            if revision is not None or "already exists" not in cause:
                raise
            raise BadSettings(f"Another program uses this database ({cause}). Give hitrate one of its own.") from None
    return known[-1]


def has_schema(store: Store) -> bool:
    with store.reading() as tx:
        return _revision(tx) is not None


def alembic_config(tx: Transaction) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config


def _revision(tx: Transaction) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    revision: str | None = tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    return revision
