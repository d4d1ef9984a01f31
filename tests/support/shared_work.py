"""Does once in a test process the work that each test's new ledger or MCP client would repeat."""

import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator
from sqlalchemy import event
from sqlalchemy.util import LRUCache

from hitrate.store import database
from hitrate.store.engines import open_engine


class _CompiledStatements(LRUCache):
    """A cache of compiled SQL that engines can share. SQLAlchemy's keys begin with one engine's own dialect object."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


@pytest.fixture(scope="session", autouse=True)
def _quick_engines():
    """Engines share their compiled SQL, and SQLite, like the tests' Postgres, does not wait for the disk."""
    compiled = _CompiledStatements(2_000)

    def open_quick_engine(url):
        engine = open_engine(url)
        engine.update_execution_options(compiled_cache=compiled)
        if engine.dialect.name == "sqlite":
            event.listen(engine, "connect", lambda connection, _record: connection.execute("PRAGMA synchronous=OFF"))
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "open_engine", open_quick_engine)
        yield


@pytest.fixture(scope="session", autouse=True)
def _schemas_checked_once():
    """A schema that has passed is not checked again. Each result is still checked against its schema."""
    check = Draft202012Validator.check_schema
    check_text = cache(lambda text, **options: check(json.loads(text), **options))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Draft202012Validator, "check_schema", lambda schema, **options: check_text(json.dumps(schema), **options)
        )
        yield
