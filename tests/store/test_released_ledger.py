"""What users stored with 0.1.0 opens whole, by an upgrade or by a restore. released_0_1_0/README.md has the source."""

import gzip
import io
import json
import re
import runpy
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import JSON, DateTime, MetaData, create_engine, insert, select

from hitrate.domain.choices import key_of_choice, key_of_chosen
from hitrate.domain.decisions import options_of
from hitrate.domain.rows import Decision
from hitrate.files.archives import Archive
from hitrate.policy.queries.versions import read_policy
from hitrate.scheduler import TASKS
from hitrate.store.database import Store
from hitrate.store.decisions import DECISION_COLUMNS, find_details
from hitrate.store.migrate import alembic_config
from hitrate.store.series import list_projects
from hitrate.store.tables.base import Json, UtcTime
from hitrate.transfer.export import export_archive
from hitrate.transfer.restore import restore_archive
from tests.support.common import ADMIN_TOKEN, eventually
from tests.support.doors import http_client


def released(name):
    return gzip.decompress((Path(__file__).parent / "released_0_1_0" / f"{name}.gz").read_bytes())


ANSWERS = json.loads(released("answers.json"))
SECRETS = ANSWERS["secrets"]
# These are worked out from the rows by the rules of proof and calibration, which differ from those of 0.1.0.
DERIVED = re.compile(
    r"/v1/policy\.series\[\d+]\.bins\[\d+]\.(e_value|threshold|outcomes_to_go|progress|counted|misses)"
    r"|/v1/policy/calibrators.*\.quality\.(ece|brier)_after"
)
both_ways = pytest.mark.parametrize("way", ["upgraded", "restored"])


@pytest.fixture
def environment(database, new_database, way, clock, tmp_path):
    """The released database or, for a restore, one that holds only its tokens."""
    clock.now = datetime.fromisoformat(ANSWERS["now"])
    path = tmp_path / "released.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(released("ledger.sql").decode())
    if (database, way) == ("sqlite", "upgraded"):
        url = f"sqlite:///{path}"
    else:
        url = new_database(database, migrated=False)
        copy_into_schema_0006(path, url, only={"tokens"} if way == "restored" else None)
    return {"HITRATE_DATABASE_URL": url, "HITRATE_ADMIN_TOKEN": ADMIN_TOKEN}


def copy_into_schema_0006(path, url, only):
    source, tables = create_engine(f"sqlite:///{path}"), MetaData()
    with closing(Store(url)) as store, store.writing() as tx, source.connect() as old:
        command.upgrade(alembic_config(tx), "0006")
        tables.reflect(old)
        for name in only or tables.tables.keys() - {"alembic_version"}:
            table = tables.tables[name]
            for column in table.c:
                if isinstance(column.type, JSON | DateTime):
                    column.type = Json if isinstance(column.type, JSON) else UtcTime()
            if rows := old.execute(select(table)).mappings().all():
                tx.execute(insert(table), rows)
            for key in {"id", "seq"} & set(table.c.keys()) if store.is_postgres else ():
                tx.exec_driver_sql(f"SELECT setval(pg_get_serial_sequence('{name}', '{key}'), max({key})) FROM {name}")
    source.dispose()


@pytest.fixture
def restore(ledger, admin, monkeypatch):
    monkeypatch.setattr("hitrate.transfer.restore.wait_for_remembered_callers", lambda: None)
    return lambda: restore_archive(ledger, admin, Archive(io.BytesIO(released("export.jsonl"))))


@pytest.fixture
def send(way, restore, url):
    if way == "restored":
        assert not restore().duplicate
    with http_client(url, ADMIN_TOKEN) as http:

        def send(token, path, body=None):
            headers = {"authorization": f"Bearer {SECRETS[token]}"}
            return http.request("GET" if body is None else "POST", path, json=body, headers=headers)

        yield send


def differences(old, new, place):
    """Compare only the fields that 0.1.0 gave, so that a release may add others."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [one for key in old for one in differences(old[key], new.get(key, "missing"), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [one for n, pair in enumerate(zip(old, new, strict=True)) for one in differences(*pair, f"{place}[{n}]")]
    return [] if new == (pytest.approx(old) if isinstance(old, float) else old) else [(place, old, new)]


def changed_reads(send):
    reads = ANSWERS["reads"].items()
    found = [one for path, old in reads for one in differences(old, send("admin", path).json(), path)]
    return [(place, old, new) for place, old, new in found if new == "missing" or not DERIVED.fullmatch(place)]


@both_ways
def test_it_answers_as_0_1_0_did_and_takes_every_retry_for_a_duplicate(send, restore):
    # The proofs are worked out again after an upgrade, and only this read waits for that.
    send("admin", "/v1/policy").raise_for_status()
    assert changed_reads(send) == []
    assert restore().duplicate
    assert send("revoked", "/v1/bins").status_code == 401
    assert send("service", "/v1/bins").status_code == 403

    for write in ANSWERS["writes"]:
        if write["token"] != "other":
            reply = send(write["token"], write["path"], write["body"]).raise_for_status().json()
            if isinstance(write["body"], list):
                assert reply["duplicate"] == len(write["body"])
            elif write["path"] in ("/v1/decide", "/v1/decisions"):
                assert reply["job_id"] == write["reply"]["job_id"]
            else:
                assert reply["status"] == "duplicate", write
    assert changed_reads(send) == []


@both_ways
def test_what_was_under_way_goes_on(send, ledger, admin, clock, way):
    def outcome_of(ref):
        [decision] = send("admin", f"/v1/decisions?ref={ref}").json()["decisions"]
        return decision["status"], decision["outcome"]

    def open_alerts():
        return sorted(alert["kind"] for alert in send("admin", "/v1/alerts?open=true").json()["alerts"])

    clock.advance(minutes=10)
    for chore, _ in TASKS * 2:
        chore(ledger)
    eventually(lambda: outcome_of("running") == ("done", "pending"))
    assert open_alerts() == ["outcomes_overdue", "outcomes_unmatched"]

    like_the_proven = {"category": "proven", "judge": "m", "confidence": 0.99}
    assert send("agent", "/v1/decisions", like_the_proven).json()["action"] == "auto"
    send("agent", "/v1/decisions", {"ref": "held", "confidence": 0.5}).raise_for_status()
    assert outcome_of("held") == ("done", "miss")
    clock.advance(days=3)
    assert outcome_of("provisional") == ("done", "hit")
    for chore, _ in TASKS:
        chore(ledger)
    assert "outcomes_unmatched" not in open_alerts()
    assert len(send("other", "/v1/decisions").json()["decisions"]) == (2 if way == "upgraded" else 0)
    assert Archive(io.BytesIO(b"".join(export_archive(ledger, admin)))).manifest.revision == ledger.revision


@both_ways
def test_older_rows_get_the_keys_that_new_ones_would_and_spot_checks_stay_off(send, ledger):
    with ledger.store.reading() as tx:
        rows = [Decision(*row) for row in tx.execute(select(*DECISION_COLUMNS))]
        details = find_details(tx, [row.seq for row in rows])
        assert read_policy(tx, "default").project_rules["spot_check"] == 0
        assert read_policy(tx, "new").project_rules == {}
    for row in rows:
        options = options_of(details.get(row.seq))
        assert row.choice_key == key_of_chosen(row.choice, row.choice_index, row.option_count, options)
        assert (row.would_auto, row.owed, row.chance) == (row.action == "auto", True, 1)
    assert len({row.choice_key for row in rows}) > 3
    assert any(row.would_auto for row in rows)


@pytest.mark.parametrize("way", ["upgraded"])
def test_a_project_that_never_set_a_policy_keeps_spot_checks_off_too(send, ledger, admin, monkeypatch):
    monkeypatch.setattr("hitrate.transfer.restore.wait_for_remembered_callers", lambda: None)
    old = Archive(io.BytesIO(released("export.jsonl")))
    old._sections.pop("policies")
    restore_archive(ledger, replace(admin, project="copy"), old)
    with ledger.store.reading() as tx:
        for project in set(list_projects(tx)) - {"default"}:
            policy = read_policy(tx, project)
            assert (policy.version, policy.project_rules, policy.token_name) == (1, {"spot_check": 0}, "upgrade")
        assert len(list_projects(tx)) == 3


@pytest.mark.parametrize("name", ["Spam ", "TRUE", "false", "7.00", "-0", "1.10", "Café", 'a"\\\x1f\x7f\u2028😀\tb'])
def test_the_migration_makes_the_key_that_the_server_does(name):
    [path] = Path(__file__).parents[2].glob("migrations/versions/*_fill_choices_*.py")
    assert runpy.run_path(str(path))["_key_of"](name) == key_of_choice(name)
