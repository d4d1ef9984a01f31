"""Which ledger, server and project a command works on."""

import json
from contextlib import closing
from pathlib import Path

import pytest

import hitrate.settings
from hitrate.store.database import Store
from hitrate.store.migrate import has_schema
from tests.support.common import ADMIN_TOKEN

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
READS = [
    "bins --by week --since 2020-01-01T00:00:00+02:00",
    "report --full",
    "spec list",
    "policy",
    "policy calibrators",
    "policy set --max-error 0.1 --dry-run",
    "queue --limit 5",
    "regrade show",
    "alert list",
    "actions",
]
CHANGES = ["alert dismiss 1", "regrade draw", "regrade undo job", "policy restart --category a", "erase --ref a"]
LOCAL_ONLY = ["replay --judge openai:m --dry-run", "token list", "token revoke ci", "verify", "export"]


@pytest.fixture
def data_folder(cli, monkeypatch, tmp_path):
    """Commands use the default ledger, in a data folder that is not there yet."""
    monkeypatch.setattr(hitrate.settings, "user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.delenv("HITRATE_DATABASE_URL")
    return tmp_path / "data"


@pytest.fixture
def remote(data_folder, url, monkeypatch):
    monkeypatch.setenv("HITRATE_URL", url)
    monkeypatch.setenv("HITRATE_TOKEN", ADMIN_TOKEN)
    return data_folder


@pytest.fixture
def rows(http):
    decisions = [{"ref": ref, "confidence": 0.9, "category": "a", "task": "Keep?", "choice": "keep"} for ref in "abc"]
    http.post("/v1/decisions", json=decisions).raise_for_status()
    http.post("/v1/outcomes", json={"ref": "a", "correct": True}).raise_for_status()


@sqlite_only
def test_with_no_ledger_a_read_prints_what_it_would_beside_the_server(cli, rows, remote, environment, monkeypatch):
    commands = [*READS, "queue --csv"]
    asked = [cli(*command.split()) for command in commands]
    assert json.loads(cli("bins", "--json").out)["tables"][0]["n"] == 1
    assert not remote.exists()
    monkeypatch.delenv("HITRATE_URL")
    monkeypatch.setenv("HITRATE_DATABASE_URL", environment["HITRATE_DATABASE_URL"])
    assert asked == [cli(*command.split()) for command in commands]
    assert {ran.status for ran in asked} == {0}


@sqlite_only
def test_with_no_ledger_a_change_reaches_the_server(cli, rows, remote, http):
    for command in [
        "spec declare halves --edges 0,0.5,1",
        "policy set --max-error 0.2 --min-outcomes 7 --outcome-due 6h --auto-above 0.9 --pin 0.9=review",
        "policy set --reset max-error",
        "policy restart --category a",
        "regrade draw",
        "regrade answer --ref a --wrong",
        "erase --metadata user=7 --before 2020-01-01",
    ]:
        ran = cli(*command.split())
        assert ran.status == 0, ran.err
    rules = http.get("/v1/policy").json()
    assert (rules["max_error"], rules["min_outcomes"], rules["outcome_due"]) == (0.05, 7, "PT6H")
    assert (rules["thresholds"]["auto"], rules["pins"][0]["lo"]) == (0.9, 0.9)
    assert "halves" in http.get("/v1/specs").text
    assert http.get("/v1/regrades").json()["n"] == 1
    job_id = http.get("/v1/decisions", params={"ref": "a"}).json()["decisions"][0]["job_id"]
    assert cli("regrade", "undo", job_id).status == 0
    assert http.get("/v1/regrades").json()["n"] == 0
    assert "No alert" in cli("alert", "dismiss", 99).err
    assert "Leave --project out" in cli("policy", "set", "--max-error", 0.3, "--project", "default").err
    assert not remote.exists()


@sqlite_only
def test_a_command_that_no_route_answers_says_so(cli, remote):
    Path("rows.csv").write_text("confidence,correct\n0.9,true\n")
    for command in [*LOCAL_ONLY, "token create ci --scope read", "import rows.csv", "import rows.csv --dry-run"]:
        ran = cli(*command.split())
        assert (ran.status, "can't use the server" in ran.err) == (1, True), command
    assert not remote.exists()


@sqlite_only
def test_a_default_ledger_comes_before_the_server_only_if_it_holds_something(cli, rows, remote):
    assert cli("migrate").status == 0
    assert len(json.loads(cli("bins", "--json").out)["tables"]) == 1
    assert cli("token", "create", "ci", "--scope", "read").status == 0
    ran = cli("bins")
    assert ("No decisions match" in ran.out, "not the server at HITRATE_URL" in ran.err) == (True, True)


@sqlite_only
def test_only_a_command_that_stores_makes_the_file(cli, data_folder):
    for command in [*READS, *CHANGES, *LOCAL_ONLY, "check --require-auto"]:
        ran = cli(*command.split())
        assert (ran.status != 0, "There is no ledger at" in ran.err) == (True, True), command
    Path("rows.csv").write_text("confidence,correct\n0.9,true\n")
    assert (cli("import", "rows.csv", "--dry-run").status, cli("report", "rows.csv").status) == (0, 0)
    assert not data_folder.exists()
    assert cli("policy", "set", "--max-error", 0.1).status == 0
    assert cli("bins").status == 0


def test_a_read_makes_no_table(cli, database, new_database, monkeypatch):
    url = new_database(database, migrated=False)
    monkeypatch.setenv("HITRATE_DATABASE_URL", url)
    assert "There is no ledger at" in cli("bins").err
    with closing(Store(url)) as store:
        assert not has_schema(store)


@sqlite_only
def test_an_unknown_project_is_refused_and_the_near_one_named(cli, new_token):
    new_token("read", project="staging")
    for command in [*READS, *CHANGES, *LOCAL_ONLY, "check --require-auto"]:
        ran = cli(*command.split(), "--project", "STAGNG")
        assert (ran.status != 0, "Did you mean 'staging'?" in ran.err) == (True, True), command
    assert "The ledger has 'default', 'staging'." in cli("bins", "--project", "xyz").err


def test_a_write_that_makes_a_project_says_so_once(cli):
    Path("held.csv").write_text("ref,correct\na,true\n")
    writes = ["token create ci --scope read", "spec declare halves --edges 0,0.5,1", "policy set --max-error 0.1"]
    for number, command in enumerate(writes):
        first, second = (cli(*command.split(), "--project", f"run-{number}") for _ in range(2))
        assert (first.status, f"'run-{number}' is new" in first.err, "is new" in second.err) == (0, True, False)
    assert "Did you mean" in first.err
    assert "'held' is new" in cli("import", "held.csv", "--project", "held").err
    assert cli("bins", "--project", "held").status == 0
