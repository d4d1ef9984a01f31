"""Opening SQLite or Postgres from a URL."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from pydantic_core import to_json
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from hitrate.domain.errors import BadSettings

LOCK_WAIT_SECONDS = 20
CONNECTIONS = 16
CONNECTION_WAIT_SECONDS = 5
_EXPECTED = "HITRATE_DATABASE_URL must look like sqlite:///path/hitrate.db or postgresql://user:password@host/name."
_SECOND_AT = re.compile(r"[^:]*://[^:/]*:[^@]*@.*@")
# Hosts put these in the URLs that they hand out: Prisma's pool settings, and Supabase's mark. libpq refuses them.
_FOR_OTHER_CLIENTS = ("pgbouncer", "connection_limit", "pool_timeout", "supa")
_POSTGRES_DEFAULTS = {
    "connect_timeout": "5",
    "client_encoding": "utf8",
    "application_name": "hitrate",
    # Without these, a network that drops packets holds a write for a quarter of an hour.
    "keepalives_idle": "10",
    "keepalives_interval": "3",
    "tcp_user_timeout": "20000",
}


def dump_json(value: object) -> str:
    return to_json(value).decode()


def open_engine(text: str) -> Engine:
    if (path := sqlite_path(text)) is not None:
        return _open_sqlite(path)
    url = _parse(text).difference_update_query(_FOR_OTHER_CLIENTS)
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise BadSettings(_EXPECTED)
    _check_postgres(text, url)
    settings = {key: value for key, value in _POSTGRES_DEFAULTS.items() if key not in url.query}
    # Prepared statements don't survive a pooler in transaction mode.
    return _create(url.set(drivername="postgresql+psycopg"), {**settings, "prepare_threshold": None})


def sqlite_path(text: str) -> Path | None:
    """The file that a SQLite URL names, or `None` for any other URL."""
    url = _parse(text)
    if url.get_backend_name() != "sqlite":
        return None
    if url.database in (None, "", ":memory:"):
        raise BadSettings(f"A database in memory would lose every row. {_EXPECTED}")
    return Path(str(url.database)).expanduser().absolute()


def _parse(text: str) -> URL:
    try:
        return make_url(text)
    except (ArgumentError, ValueError):
        raise BadSettings(_EXPECTED) from None


def _check_postgres(text: str, url: URL) -> None:
    from psycopg.pq import Conninfo

    # The rest of the password would pass for the host, and be shown in errors and sent to DNS.
    if _SECOND_AT.match(text):
        raise BadSettings("HITRATE_DATABASE_URL has a second @. In a password or a parameter, write it as %40.")
    if unknown := url.query.keys() - {option.keyword.decode() for option in Conninfo.get_defaults()}:
        raise BadSettings(f"HITRATE_DATABASE_URL has the parameter {min(unknown)!r}, which Postgres does not know.")
    for name in ("port", "connect_timeout"):
        if re.search("[A-Za-z]", str(url.query.get(name, ""))):
            raise BadSettings(f"{name} in HITRATE_DATABASE_URL must be a plain number.")


def _create(url: URL, connect_args: dict[str, object]) -> Engine:
    return create_engine(
        url,
        connect_args=connect_args,
        isolation_level="AUTOCOMMIT",  # The store sends its own BEGIN, to say what kind it needs.
        pool_size=CONNECTIONS // 2,
        max_overflow=CONNECTIONS // 2,
        pool_timeout=CONNECTION_WAIT_SECONDS,
        hide_parameters=True,  # Users' text stays out of tracebacks, and so out of logs.
        json_serializer=dump_json,
    )


def _check_sqlite() -> None:
    """Raise unless SQLite has RETURNING, which came with 3.35, and the JSON functions, which are a build option."""
    advice = "Use a Python with a newer SQLite, as `uv python install` gives, or set HITRATE_DATABASE_URL to Postgres."
    if sqlite3.sqlite_version_info < (3, 35):
        raise BadSettings(f"hitrate needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. {advice}")
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("SELECT value FROM json_each('[]')")
        except sqlite3.OperationalError:
            raise BadSettings(f"This Python's SQLite was built without its JSON functions. {advice}") from None


def _open_sqlite(path: Path) -> Engine:
    _check_sqlite()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise BadSettings(f"Cannot make the database file {path}: {error.strerror}.") from error
    engine = _create(URL.create("sqlite", database=str(path)), {"timeout": LOCK_WAIT_SECONDS})
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


# The first switch to WAL does not wait for a lock as other statements do.
@retry(
    retry=retry_if_exception(lambda error: getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY),
    stop=stop_after_delay(LOCK_WAIT_SECONDS),
    wait=wait_random(0.01, 0.1),
    reraise=True,
)
def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
    connection.create_function("json_field_text", 2, _json_field_text, deterministic=True)


def _json_field_text(document: str | None, key: str) -> str | None:
    """Return a key's value as text, as Postgres's `->>` does.

    SQLite's own operator turns `true` into 1, and can't name a key that holds a quote.
    """
    value = json.loads(document).get(key) if document else None
    return value if value is None or isinstance(value, str) else dump_json(value)
