"""Transactions, locks, and the translation of drivers' errors into ours."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from sqlalchemy import Connection, exc

from hitrate.domain.digests import digest
from hitrate.domain.errors import DatabaseUnavailable, Overloaded
from hitrate.store.engines import CONNECTION_WAIT_SECONDS, CONNECTIONS, LOCK_WAIT_SECONDS, open_engine
from hitrate.store.permissions import denial_of

Transaction = Connection
T = TypeVar("T")

_RACE_ATTEMPTS = 20
_KEPT_FROM_READS = 4
_BUSY = "Every database connection is busy."
# Unique violation, serialization failure, deadlock.
_RACES = ("23505", "40001", "40P01")
# Connection, read-only standby, left idle, login, no such database, resources, locks, shutdown, I/O.
_OUTAGES = ("08", "25006", "25P03", "28", "3D", "53", "55", "57", "58")
_LOCAL = "SET LOCAL TIME ZONE 'UTC'; SET LOCAL jit = off"
_POSTGRES_READ = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_LOCAL}"
_POSTGRES_WRITE = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; {_LOCAL}; SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
    # A server that freezes or drops off the network would otherwise keep its locks for hours.
    "SET LOCAL idle_in_transaction_session_timeout = '30s'; "
    "SET LOCAL tcp_keepalives_idle = 10; SET LOCAL tcp_keepalives_interval = 2; "
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)


class Raced(Overloaded):
    """Another transaction took a key first. Nothing was written, and running again will see its row."""

    def __init__(self) -> None:
        super().__init__("Other writers are changing the same rows.")


class Store:
    def __init__(self, url: str) -> None:
        self._engine = open_engine(url)
        self._postgres = self._engine.dialect.name == "postgresql"
        self._readers = threading.Semaphore(CONNECTIONS - _KEPT_FROM_READS)

    @property
    def name(self) -> str:
        """Where the data is, without any password."""
        url = self._engine.url
        if not self._postgres:
            return f"sqlite:///{url.database}"
        return url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)

    @property
    def is_postgres(self) -> bool:
        return self._postgres

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """Open a snapshot for reading, which blocks no writer. Readers queue, to leave some connections for writes."""
        if not self._readers.acquire(timeout=CONNECTION_WAIT_SECONDS):
            raise Overloaded(_BUSY)
        try:
            with self.reading_unqueued() as tx:
                yield tx
        finally:
            self._readers.release()

    def reading_unqueued(self) -> AbstractContextManager[Transaction]:
        """Open a snapshot as `reading` does, for a short read that must not queue behind long ones."""
        return self._transaction(_POSTGRES_READ if self._postgres else "BEGIN")

    def writing(self) -> AbstractContextManager[Transaction]:
        """Open a transaction that is durable once it exits. On SQLite it is the only writer, so keep it short."""
        return self._transaction(_POSTGRES_WRITE if self._postgres else "BEGIN IMMEDIATE")

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a writing transaction, and again if it loses a race."""
        for _ in range(_RACE_ATTEMPTS):
            try:
                with self.writing() as tx:
                    return work(tx)
            except Raced:
                continue
        raise Raced

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        try:
            with self._engine.connect() as tx:
                _begin(tx, begin)
                yield tx
                tx.commit()
        except exc.TimeoutError as error:
            raise Overloaded(_BUSY) from error
        except (exc.DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlstate", None) in _RACES:
                raise Raced from error
            if denial := denial_of(cause, self._engine.url.username):
                raise denial from error
            if _is_outage(cause):
                reason = str(cause).strip().splitlines()[0].rstrip(".")
                raise DatabaseUnavailable(f"The database is unavailable: {reason}.", 5) from error
            raise


def _begin(tx: Transaction, begin: str) -> None:
    """Send BEGIN, and again if the connection had died in the pool. That spares a ping before every transaction."""
    try:
        tx.exec_driver_sql(begin)
    except exc.DBAPIError as error:
        if not error.connection_invalidated:
            raise
        tx.rollback()
        tx.exec_driver_sql(begin)


def _is_outage(error: Exception) -> bool:
    if isinstance(error, sqlite3.Error):
        bugs = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in bugs
    state = getattr(error, "sqlstate", None)
    return state.startswith(_OUTAGES) if state else type(error).__name__ in ("OperationalError", "ConnectionTimeout")


def is_postgres(tx: Transaction) -> bool:
    return tx.dialect.name == "postgresql"


def lock(tx: Transaction, *name: str | int) -> None:
    """Hold the lock called `name` until a writing transaction ends. On SQLite that transaction is the lock."""
    if is_postgres(tx):
        tx.exec_driver_sql(f"SELECT pg_advisory_xact_lock({lock_key(*name)})")


def try_lock(tx: Transaction, *name: str | int) -> bool:
    """Take the lock as `lock` does, but return false at once if another transaction holds it."""
    if not is_postgres(tx):
        return True
    return bool(tx.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({lock_key(*name)})").scalar_one())


def lock_key(*name: str | int) -> int:
    return digest("hitrate", *name)


def ping(tx: Transaction) -> None:
    tx.exec_driver_sql("SELECT 1 FROM alembic_version")
