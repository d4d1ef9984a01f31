import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hitrate.domain.text_rules import TextRule
from hitrate.files.archives import archive_lines
from hitrate.files.export_models import ArchivedRow
from hitrate.store.tables import metadata
from hitrate.store.text_rules import tighten_text_rule
from hitrate.transfer.queries.archive import ARCHIVED, LEFT_OUT
from tests.support.fakes import Clock

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
VIEWS = [("bins",), ("bins", "--spec", "halves"), ("report",), ("policy",), ("alert", "list"), ("regrade", "show")]


@pytest.fixture
def clock():
    """Commands use the real clock, by which a proof from the tests' usual day has long lapsed."""
    clock = Clock()
    clock.now = datetime.now(UTC)
    return clock


@pytest.fixture(autouse=True)
def no_wait_for_servers(monkeypatch):
    monkeypatch.setattr("hitrate.transfer.restore.wait_for_remembered_callers", lambda: None)


def test_every_table_is_archived_or_left_out_for_a_reason():
    assert sorted([*ARCHIVED, *LEFT_OUT]) == sorted(metadata.tables)


def record_hits(http, category, numbers):
    decisions = [{"ref": f"{category}{n}", "category": category, "judge": "m", "confidence": 0.99} for n in numbers]
    http.post("/v1/decisions", json=decisions).raise_for_status()
    http.post("/v1/outcomes", json=[{"ref": one["ref"], "correct": True} for one in decisions]).raise_for_status()


@pytest.fixture
def lived_in(cli, api, http, judge, ledger):
    """A project with a row in every archived table but `examples`, between the rows of another."""
    Path("other.csv").write_text("category,confidence,correct\n" + "x,0.5,1\ny,0.7,0\n" * 3)
    cli("import", "other.csv", "--project", "other")
    api.decide("Où?\u2028\n", ref="first", metadata={"z": 1.0, "a": [2**60]})
    api.report_action(ref="first", taken="edited")
    api.report_outcome(ref="first", correct=True, occurred_at="2026-01-02T03:04:05.678901Z")
    api.report_outcome(ref="first", best="drop", correction=True, note="no")
    http.post("/v1/regrades", json={"ref": "first", "correct": True}).raise_for_status()
    http.post("/v1/grades", json={"ref": "first", "name": "stars", "value": 4}).raise_for_status()
    api.report_outcome(ref="held", correct=False)
    http.post("/v1/specs", json={"name": "halves", "edges": [0, 0.5, 1]}).raise_for_status()
    http.put("/v1/policy", json={"max_error": 0.2, "min_outcomes": 20}).raise_for_status()
    record_hits(http, "proven", range(80))
    record_hits(http, "restarted", range(80))
    cli("import", "other.csv", "--project", "third")
    http.get("/v1/policy").raise_for_status()
    http.post("/v1/policy/restarts", json={"category": "restarted"}).raise_for_status()
    record_hits(http, "restarted", range(80, 85))
    ledger.store.write(lambda tx: tighten_text_rule(tx, "", "proven", TextRule(retain_text_days=30)))
    judge.gate.clear()
    ledger.wait_seconds = 0
    api.decide(ref="running")


def views(cli):
    ran = [cli(*view, "--json") for view in VIEWS] + [cli("export"), cli("export", "--json")]
    assert [one.err for one in ran if one.status] == []
    # A forecast depends on the moment at which it is read.
    return [re.sub(r'"(likely_at|decisions_per_day)": .*', r"\1", one.out) for one in ran]


@sqlite_only
def test_a_project_goes_to_postgres_and_back_unchanged(cli, lived_in, new_database, monkeypatch):
    before = views(cli)
    lines = [json.loads(line) for line in before[-1].splitlines()]
    # The learned judge's tests export and restore its examples.
    assert {line["table"] for line in lines[1:-1]} == set(ARCHIVED) - {"examples"}
    assert '"proven": true' in before[3]
    assert '"auto_earned"' in before[4]
    assert '"excluded": 1' in before[1]

    for kind in ("postgres", "sqlite"):
        cli("export", "-o", "project.jsonl")
        monkeypatch.setenv("HITRATE_DATABASE_URL", new_database(kind))
        # Its seqs and series ids are taken here.
        for project in ("a", "b", "c"):
            cli("import", "other.csv", "--project", project)
        assert cli("import", "project.jsonl").status == 0
        assert views(cli) == before
        assert cli("verify").status == 0
        assert "already holds this export" in cli("import", "project.jsonl").out

    Path("late.csv").write_text("ref,confidence\nheld,0.5\n")
    cli("import", "late.csv")
    assert ",miss,false," in cli("export").out.splitlines()[-1]


@pytest.fixture
def archive(cli, api):
    for ref in "abc":
        api.record(ref=ref, confidence=0.9)
        api.report_outcome(ref=ref, correct=True)
    return cli("export", "--json").out


def restore(cli, content, *flags):
    Path("project.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
    return cli("import", "project.jsonl", *flags)


@sqlite_only
def test_an_archive_that_is_cut_or_changed_restores_nothing(cli, archive):
    lines = archive.splitlines(keepends=True)
    damaged = [archive[:size] for size in (25, len(archive) // 2, len(archive) - 5)]
    damaged += ["".join(part) for part in (lines[:1], lines[:-1], lines[1:], lines[:3] + lines[4:], lines * 2)]
    for content in [*damaged, archive.replace('"hit"', '"miss"', 1)]:
        ran = restore(cli, content, "--project", "copy")
        assert (ran.status, "cut short or changed" in ran.err) == (1, True)
    assert restore(cli, "".join(lines[-3:]), "--project", "copy").status == 1
    assert "No project" in cli("export", "--project", "copy").err


def test_a_row_that_does_not_fit_undoes_the_whole_restore(cli, archive):
    head, *rows, _ = map(json.loads, archive.splitlines())
    [*_, last] = (row for row in rows if row["table"] == "outcomes")
    last["row"]["unheard_of"] = 1
    content = b"".join(
        archive_lines("copy", head["revision"], head["span"], (ArchivedRow(*row.values()) for row in rows))
    )
    assert "unheard_of is not a known field" in restore(cli, content).err
    assert "No project" in (refusal := cli("export", "--project", "copy").err)
    assert "The ledger has 'default'." in refusal


def test_a_restore_needs_an_empty_project_and_leaves_it_ready_for_writes(cli, api, archive):
    api.report_outcome(ref="a", correct=False, correction=True)
    assert "needs an empty one" in restore(cli, archive).err
    assert "would restore" in restore(cli, archive, "--project", "copy", "--dry-run").out
    assert "No project" in cli("export", "--project", "copy").err
    assert restore(cli, archive.replace("\n", "\r\n").encode("utf-16"), "--project", "copy").status == 0
    assert json.loads(cli("report", "project.jsonl", "--json").out)["tables"][0]["hits"] == 3
    Path("more.csv").write_text("ref,confidence,correct\nd,0.9,1\n")
    assert cli("import", "more.csv", "--project", "copy").status == 0
    assert [line.split(",")[1] for line in cli("export", "--project", "copy").out.splitlines()[1:]] == list("abcd")
    assert api.table()["hits"] == 2
