"""Databases as hosts hand them out."""

import re
import sqlite3
import uuid
from contextlib import closing

import psycopg
import pytest

from hitrate.domain.errors import BadSettings
from hitrate.store.database import Store
from hitrate.store.migrate import migrate


def open_and_migrate(url):
    with closing(Store(url)) as store:
        return migrate(store)


@pytest.mark.parametrize("query", ["pgbouncer=true&connection_limit=1", "sslmode=disable&supa=base-pooler.x"])
def test_a_url_may_carry_parameters_meant_for_other_clients(new_database, query):
    url = new_database("postgres")
    assert open_and_migrate(f"{url}?{query}") == open_and_migrate(url)


@pytest.mark.parametrize(
    ("migrated", "revoked"),
    [
        (False, "CREATE ON SCHEMA public"),
        (False, "ALL ON SCHEMA public"),
        (True, "ALL ON ALL TABLES IN SCHEMA public"),
        (False, "CONNECT ON DATABASE {name}"),
    ],
)
def test_a_missing_right_is_permanent_and_its_grant_mends_it(new_database, migrated, revoked):
    url, role = new_database("postgres", migrated=migrated), f"App-{uuid.uuid4().hex}"
    own_url = url.replace("postgres@", f"{role}@")
    with psycopg.connect(url, autocommit=True) as owner:
        owner.execute(f'CREATE ROLE "{role}" LOGIN; GRANT ALL ON SCHEMA public TO PUBLIC')
        owner.execute(f"REVOKE {revoked.format(name=owner.info.dbname)} FROM PUBLIC")
        with pytest.raises(BadSettings) as refused:
            open_and_migrate(own_url)
        assert "Try again" not in refused.value.message
        owner.execute(re.search("GRANT .*", refused.value.message)[0])
    assert open_and_migrate(own_url) == open_and_migrate(url)


def test_an_old_sqlite_is_refused_before_a_file_is_made(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(BadSettings, match=r"SQLite 3\.35 or later"):
        Store(f"sqlite:///{tmp_path}/old.db")
    assert not (tmp_path / "old.db").exists()
