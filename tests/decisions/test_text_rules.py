"""A promise about text lives in the ledger, so that a process with other settings keeps it too."""

import asyncio
import json
from pathlib import Path

import pytest
from sqlalchemy import event

from hitrate.decisions.erase import erase, erase_expired
from hitrate.decisions.record import record_decisions
from hitrate.decisions.text_rules import adopt_text_rules, show_text_rules
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.text_rules import TextRule
from hitrate.settings import CategorySettings
from tests.decisions.test_text_copies import SECRET, places

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def record(ledger, admin, *refs, **fields):
    values = [{"ref": ref, "task": SECRET, "confidence": 0.5, **fields} for ref in refs]
    assert {receipt.status for receipt in asyncio.run(record_decisions(ledger, admin, values))} == {"stored"}


def statements(ledger, work):
    seen = []

    def note(_connection, _cursor, statement, *_):
        seen.append(statement)

    event.listen(ledger.store._engine, "before_cursor_execute", note)
    work()
    event.remove(ledger.store._engine, "before_cursor_execute", note)
    return " ".join(seen)


def test_a_process_that_was_already_running_obeys_a_rule_that_another_brings(ledger, open_replica, admin):
    open_replica(categories={"medical": CategorySettings(store_text=False)})
    record(ledger, admin, "r", category="medical")
    assert places(ledger) == []


@sqlite_only
def test_an_import_from_another_folder_stores_no_text_until_the_rule_is_lifted(cli, ledger, tmp_path, monkeypatch):
    (tmp_path / "hitrate.toml").write_text("[categories.medical]\nstore_text = false\n")
    cli("migrate")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    Path("a.csv").write_text(f"ref,category,task,confidence\na,medical,{SECRET},0.5\n")
    assert cli("import", "a.csv").status == 0
    assert places(ledger) == []
    assert json.loads(cli("text", "list", "--json").out)["text_rules"] == [
        {"project": None, "category": "medical", "store_text": False, "retain_text_days": None}
    ]

    assert "has no text rule" in cli("text", "lift", "medicl").err
    assert cli("text", "lift", "medical").status == 0
    Path("b.csv").write_text(f"ref,category,task,confidence\nb,medical,{SECRET},0.5\n")
    cli("import", "b.csv")
    assert "details" in places(ledger)


@sqlite_only
@pytest.mark.parametrize(
    ("stated", "server", "expected"),
    [
        ({"judge": "other"}, True, TextRule(False, 30)),
        ({"store_text": True, "retain_text_days": 90.0}, False, TextRule(False, 30)),
        ({"retain_text_days": 7.0}, False, TextRule(False, 7)),
        ({"retain_text_days": 90.0}, True, TextRule(False, 90)),
        ({"store_text": True}, True, TextRule(True, 30)),
    ],
)
def test_only_a_server_that_states_a_looser_value_loosens_a_rule(ledger, stated, server, expected):
    adopt_text_rules(ledger.store, {"c": CategorySettings(store_text=False, retain_text_days=30)})
    adopt_text_rules(ledger.store, {"c": CategorySettings(**stated)}, may_loosen=server)
    assert show_text_rules(ledger.store) == {("", "c"): expected}


def test_text_expires_on_any_replica_whatever_decided_at_says(ledger, open_replica, admin, clock):
    record(ledger, admin, "before the rule", category="brief")
    open_replica(categories={"brief": CategorySettings(retain_text_days=30)})
    record(ledger, admin, "future", category="brief", decided_at="2999-01-01T00:00:00Z")
    record(ledger, admin, "past", category="brief", decided_at=clock.after(days=-20))

    def kept(**later):
        clock.advance(**later)
        erase_expired(ledger)
        with ledger.store.reading() as tx:
            rows = tx.exec_driver_sql("SELECT ref FROM decisions JOIN details USING (seq) WHERE task IS NOT NULL")
            return sorted(rows.scalars())

    record(ledger, admin, "already expired", category="brief", decided_at=clock.after(days=-31))
    record(ledger, admin, "other category", task="Keep me")
    assert kept(days=9) == ["before the rule", "future", "other category", "past"]
    assert kept(days=2) == ["before the rule", "future", "other category"]
    assert kept(days=20) == ["other category"]
    assert places(ledger) == []


def test_retention_reads_no_decision_twice_on_any_replica(ledger, open_replica, admin):
    other = open_replica(categories={"brief": CategorySettings(retain_text_days=30)})
    record(ledger, admin, "a", "b", category="brief")
    assert "INSERT INTO expiring_texts" in statements(ledger, lambda: erase_expired(ledger))
    assert "INSERT INTO expiring_texts" not in statements(other, lambda: erase_expired(other))
    record(ledger, admin, "c", category="brief")
    erase_expired(other)
    with ledger.store.reading() as tx:
        assert tx.exec_driver_sql("SELECT count(*) FROM expiring_texts").scalar_one() == 3


@sqlite_only
def test_only_an_erasure_that_removes_text_rebuilds_the_file(ledger, admin):
    record(ledger, admin, "r")
    rebuilt = [
        "VACUUM" in statements(ledger, lambda ref=ref: erase(ledger, admin, ErasureRequest(ref=ref)))
        for ref in ("unknown", "r", "r")
    ]
    assert rebuilt == [False, True, False]


@sqlite_only
def test_a_large_file_keeps_no_scraps(ledger, admin):
    with ledger.store.writing() as tx:
        tx.exec_driver_sql("CREATE TABLE ballast AS SELECT zeroblob(130 * 1024 * 1024) AS bytes")
    record(ledger, admin, "r")
    with ledger.store.writing() as tx:
        # Leaves the text in a free page, as SQLite may leave it in a page that it has rearranged.
        tx.exec_driver_sql("PRAGMA secure_delete = OFF")
        tx.exec_driver_sql("CREATE TABLE moved AS SELECT task FROM details")
        tx.exec_driver_sql("DROP TABLE moved")
        tx.exec_driver_sql("PRAGMA secure_delete = ON")
    erase(ledger, admin, ErasureRequest(ref="r"))
    path = Path(ledger.store.name.removeprefix("sqlite:///"))
    assert not any(SECRET.encode() in file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
