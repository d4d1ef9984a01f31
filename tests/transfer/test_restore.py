"""A restore while the ledger is in use: its steps, its undoing, text rules, and exports of other releases."""

import asyncio
import io
import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from sqlalchemy import Boolean, Column, DefaultClause, Integer, Text, false, select

from hitrate.alerts.queries.alerts import next_undelivered
from hitrate.decisions.record import record_decision
from hitrate.domain.errors import Conflict, Invalid, Overloaded
from hitrate.domain.text_rules import TextRule
from hitrate.files.archives import Archive, archive_lines
from hitrate.files.export_models import ArchivedRow
from hitrate.scheduler import TASKS
from hitrate.store.tables import metadata
from hitrate.store.tables.base import Json, UtcTime
from hitrate.store.text_rules import read_text_rules, tighten_text_rule
from hitrate.transfer import archive_upgrades
from hitrate.transfer import restore as restoring
from hitrate.transfer.export import export_archive
from hitrate.transfer.queries.archive_rows import _default_of
from hitrate.transfer.restore import restore_archive, undo_abandoned_restores
from tests.store.test_released_ledger import ANSWERS, released
from tests.support.doors import http_client

EXPORT = released("export.jsonl")
TEXTS = ["Keep the lead", "Keep this one", "Drop it", "The lead had moved", "Because the script", "u-1"]
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def copy(admin):
    return replace(admin, project="copy")


@pytest.fixture
def restore(ledger, copy, clock, monkeypatch):
    """Restores in about ten steps, and calls `midway` before the row that follows the decisions and specs."""
    clock.now = datetime.fromisoformat(ANSWERS["now"])
    monkeypatch.setattr(restoring, "CHARACTERS_A_STEP", 20_000)
    monkeypatch.setattr(restoring, "wait_for_remembered_callers", lambda: None)

    def run(content=EXPORT, *, midway=lambda: None, into=copy):
        def follow(rows):
            for row in rows:
                if row.table == "restarts":
                    midway()
                yield row

        return restore_archive(ledger, into, Archive(io.BytesIO(content)), follow=follow)

    return run


def count(ledger, relation, where="project = 'copy'"):
    with ledger.store.reading() as tx:
        return tx.exec_driver_sql(f"SELECT count(*) FROM {relation} WHERE {where}").scalar_one()


def left_behind(ledger):
    tables = metadata.tables.values()
    return [one.name for one in tables if count(ledger, one.name, "project <> ''" if "project" in one.c else "true")]


def record(ledger, caller):
    return asyncio.run(record_decision(ledger, caller, {"confidence": 0.5}))


def test_midway_other_projects_take_writes_and_nobody_sees_a_part(restore, ledger, admin, copy, url, new_token, clock):
    token = new_token("read", project="copy")

    def midway():
        assert count(ledger, "decisions") > 100
        record(ledger, admin)
        assert count(ledger, "joined_decisions") == count(ledger, "bin_table") == 0
        with http_client(url, token) as http:
            assert http.get("/v1/decisions").status_code == 503
        with pytest.raises(Overloaded, match="restore of the project 'copy'"):
            record(ledger, copy)
        clock.advance(seconds=1)
        for chore, _ in TASKS:
            chore(ledger)
        assert count(ledger, "watches") == 0

    restore(midway=midway)
    assert count(ledger, "joined_decisions") == 130
    assert count(ledger, "joined_decisions", "project = 'default'") == 1
    with http_client(url, token) as http:
        assert http.get("/v1/decisions").status_code == 200


def test_a_token_that_a_server_remembers_is_refused_before_the_first_row(ledger, copy, url, new_token):
    with http_client(url, new_token("read", project="copy")) as http:
        seen = [http.get("/v1/bins").status_code]

        def follow(rows):
            seen.append(http.get("/v1/bins").status_code)
            yield from rows

        restore_archive(ledger, copy, Archive(io.BytesIO(EXPORT)), follow=follow)
    assert seen == [200, 503]


def test_ctrl_c_midway_leaves_nothing(restore, ledger):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        restore(midway=interrupt)
    assert left_behind(ledger) == []
    assert restore().restored["decisions"] == 131


KILLED_MIDWAY = """
import os, sys
from hitrate.doors.cli import main
from hitrate.transfer import restore as restoring
restoring.wait_for_remembered_callers = lambda: None
restoring.restore.finish = lambda *_: os._exit(9)
main(["import", sys.argv[1], "--project", "copy"])
"""


def test_what_a_killed_restore_left_is_never_seen_and_then_removed(cli, restore, ledger, clock):
    Path("project.jsonl").write_bytes(EXPORT)
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, "project.jsonl"], check=False).returncode == 9
    clock.now = datetime.now(UTC)
    undo_abandoned_restores(ledger)
    assert (count(ledger, "decisions"), count(ledger, "joined_decisions")) == (131, 0)
    assert "restore of the project 'copy'" in cli("bins", "--project", "copy").err

    clock.advance(minutes=1)
    assert undo_abandoned_restores in dict(TASKS)
    undo_abandoned_restores(ledger)
    assert left_behind(ledger) == []


def test_a_restore_that_stood_still_until_it_was_undone_stores_no_more(restore, ledger, copy, clock):
    def stand_still():
        clock.advance(minutes=1)
        undo_abandoned_restores(ledger)
        record(ledger, copy)

    with pytest.raises(Conflict, match="Run it again"):
        restore(midway=stand_still)
    assert count(ledger, "decisions") == count(ledger, "series") == 1


def texts_in(ledger):
    with ledger.store.reading() as tx:
        stored = repr([tx.execute(select(table)).all() for table in metadata.tables.values()]).encode()
    if not ledger.store.is_postgres:
        path = Path(ledger.store.name.removeprefix("sqlite:///"))
        stored += b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    return [text for text in TEXTS if text.encode() in stored]


@pytest.mark.parametrize("rule", [TextRule(store_text=False), TextRule(retain_text_days=0.5)], ids=str)
def test_text_that_the_ledger_forbids_is_never_written(restore, ledger, clock, rule):
    ledger.store.write(lambda tx: tighten_text_rule(tx, "", "leads", rule))
    clock.advance(days=1)
    restore()
    assert texts_in(ledger) == []
    assert count(ledger, "joined_decisions", "category = 'leads' AND outcome = 'miss'") == 3


@sqlite_only
def test_an_outcome_means_the_same_for_a_decision_restored_without_its_text(restore, ledger, admin, api):
    with ledger.store.writing() as tx:
        for category in ("leads", "filed"):
            tighten_text_rule(tx, "", category, TextRule(store_text=False))
    restore(into=admin)
    assert count(ledger, "joined_decisions", "category = 'filed' AND choice IS NULL AND erased_at IS NOT NULL") == 6
    assert api.report_outcome(ref="pending", best="Keep it")["outcome"] == "hit"
    assert api.report_outcome(ref="row-0", best="cat", correction=True)["outcome"] == "hit"


@sqlite_only
def test_restored_text_stays_until_it_expires(restore, ledger, clock):
    ledger.store.write(lambda tx: tighten_text_rule(tx, "", "leads", TextRule(retain_text_days=1)))
    restore(midway=lambda: [chore(ledger) for chore, _ in TASKS])
    assert texts_in(ledger) == TEXTS
    clock.advance(days=2)
    for chore, _ in TASKS:
        chore(ledger)
    assert count(ledger, "joined_decisions", "task IS NOT NULL AND status = 'done'") == 0


def test_an_export_carries_the_rules_of_its_categories_and_the_stricter_holds(restore, ledger, admin, copy):
    restore()
    with ledger.store.writing() as tx:
        tighten_text_rule(tx, "copy", "leads", TextRule(store_text=False, retain_text_days=30))
        tighten_text_rule(tx, "", "unused", TextRule(store_text=False))
        tighten_text_rule(tx, "second", "leads", TextRule(retain_text_days=7))
    content = b"".join(export_archive(ledger, copy))
    assert b"unused" not in content

    assert restore(content, into=replace(admin, project="second")).restored["text_rules"] == 1
    with ledger.store.reading() as tx:
        assert read_text_rules(tx, "second")["leads"] == TextRule(store_text=False, retain_text_days=7)
        assert "leads" not in read_text_rules(tx, "default")
    assert count(ledger, "joined_decisions", "project = 'second' AND task IS NOT NULL") == 0


@sqlite_only
def test_a_restored_alert_is_not_posted_again(restore, ledger, clock):
    assert b'"post_at"' in EXPORT
    restore()
    with ledger.store.reading() as tx:
        assert (count(ledger, "alerts"), next_undelivered(tx, ["default"], clock())) == (3, None)


def rewritten(revision, change=lambda _row: None):
    head, *lines, _ = map(json.loads, EXPORT.splitlines())
    rows = [ArchivedRow(*line.values()) for line in lines]
    for row in rows:
        change(row)
    return b"".join(archive_lines("copy", revision, head["span"], rows))


@sqlite_only
def test_an_export_of_a_newer_release_is_refused(restore, ledger):
    for content in (rewritten("9999"), EXPORT.replace(b'"hitrate_export":1', b'"hitrate_export":3')):
        with pytest.raises(Invalid, match=r"made by a newer hitrate.*Upgrade"):
            restore(content)
    assert left_behind(ledger) == []


@sqlite_only
def test_a_row_outside_the_span_cannot_land_among_those_of_another_project(restore, ledger):
    with pytest.raises(Invalid, match="outside the span"):
        restore(rewritten("0006", lambda row: row.table == "regrades" and row.values.update(seq=10_000)))
    assert left_behind(ledger) == []


def test_a_server_default_fills_a_required_column_that_an_export_lacks(restore, ledger, monkeypatch):
    older = rewritten("0006", lambda row: row.table == "alerts" and row.values.pop("attempts"))
    with pytest.raises(Invalid, match="attempts"):
        restore(older)
    monkeypatch.setattr(metadata.tables["alerts"].c.attempts, "server_default", DefaultClause("7"))
    restore(older)
    assert count(ledger, "alerts", "attempts = 7") == 3
    assert restore(older).duplicate


def test_a_server_default_of_any_type_is_read_as_the_database_reads_it(ledger):
    cases = [(Boolean, false(), False), (Boolean, "0", False), (Integer, "3", 3), (Text, "", ""), (Json, "[1]", [1])]
    with ledger.store.reading() as tx:
        for kind, default, value in [*cases, (UtcTime, "2026-01-02 00:00:00", datetime(2026, 1, 2, tzinfo=UTC))]:
            column = Column("new", kind, server_default=default)
            assert _default_of(tx, column, column.server_default) == value


@sqlite_only
def test_an_upgrade_step_runs_on_older_exports_alone(restore, ledger, admin, copy, monkeypatch):
    def rename(rows):
        return (row | {"token_name": row["token_name"] + "!"} for row in rows)

    steps = [*archive_upgrades.UPGRADES, archive_upgrades.Upgrade(ledger.revision, "actions", rename)]
    monkeypatch.setattr(archive_upgrades, "UPGRADES", steps)
    restore()
    restore(b"".join(export_archive(ledger, copy)), into=admin)
    assert count(ledger, "actions", "token_name = 'agent!'") == 2
