import csv
import io
import json
from pathlib import Path

import pytest

from hitrate.domain.errors import JudgeFailed

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def parsed(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def save(rows, **dialect):
    with Path("filled.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return "filled.csv"


def counts(ran):
    return {key: value for key, value in json.loads(ran.out).items() if value and type(value) is int}


@pytest.fixture
def varied(api, http, judge, clock):
    api.decide('=HYPERLINK("x")', ["-1", "@b"], ref="+a", metadata={"k": "v"})
    api.report_outcome(ref="+a", correct=True)
    api.report_outcome(ref="+a", best="@b", correction=True, note="\tsee, it")
    api.decide("Où?")
    api.record(ref="void", confidence=1 / 3, choice="NA")
    api.report_outcome(ref="void", void=True)
    api.record(ref="provisional", probabilities=[0.2, 0.8])
    api.report_outcome(ref="provisional", correct=True, settles_at="2999-01-01")
    api.decide("Secret?", ref="erased")
    api.report_outcome(ref="erased", best="keep", note="secret")
    http.post("/v1/erasures", json={"ref": "erased"}).raise_for_status()
    judge.answers(JudgeFailed("No answer."))
    api.decide(ref="failed")
    api.report_outcome(ref="held", correct=True)


def test_the_csv_has_each_decision_with_its_current_outcome_and_no_formula(cli, varied):
    rows = parsed(cli("export").out)
    assert [(row["ref"], row["status"], row["outcome"], row["correct"], row["best"], row["void"]) for row in rows] == [
        ("'+a", "done", "miss", "false", "'@b", ""),
        ("", "done", "pending", "", "", ""),
        ("void", "done", "void", "", "", "true"),
        ("provisional", "done", "pending", "true", "", ""),
        ("erased", "done", "hit", "true", "", ""),
        ("failed", "failed", "pending", "", "", ""),
    ]
    assert not any(cell.startswith(("=", "+", "-", "@", "\t")) for row in rows for cell in row.values())
    assert (rows[1]["task"], rows[1]["decided_at"]) == ("Où?", "2026-03-01T12:00:00Z")
    assert (float(rows[2]["confidence"]), json.loads(rows[0]["metadata"])) == (1 / 3, {"k": "v"})
    assert len(parsed(cli("export", "--judge", "test:scripted@abc123").out)) == 3
    assert parsed(cli("export", "--project", "other").out) == []


@sqlite_only
@pytest.mark.parametrize("command", [["export"], ["queue", "--csv"]])
def test_a_ref_with_outer_spaces_comes_back_from_a_csv(cli, api, command):
    job_id = api.decide(ref=" lead-1\n")["job_id"]
    [row] = parsed(cli(*command).out)
    assert cli("import", save([row | {"best": "drop"}])).status == 0
    assert api.get_result(job_id)["outcome"] == "miss"


def test_the_csv_imports_back_as_outcomes(cli, varied, api, http):
    assert cli("export", "-o", "all.csv").status == 0
    content = Path("all.csv").read_bytes()
    assert counts(cli("import", "all.csv", "--json")) == {"rows": 6, "duplicate": 4, "skipped": 2, "blank": 2}
    receipts = http.post("/v1/outcomes", content=content, headers={"content-type": "text/csv"}).json()
    assert (receipts["duplicate"], receipts["skipped"]) == (4, 2)

    rows = parsed(content.decode())
    rows[1]["best"], rows[2]["confidence"] = "Drop", "0,333"
    ran = cli("import", save(rows, delimiter=";"), "--json")
    assert (ran.status, counts(ran)["outcomes"], "decisions" in counts(ran)) == (0, 1, False)
    assert api.get_result(rows[1]["job_id"])["outcome"] == "miss"


@sqlite_only
def test_the_csv_gives_another_project_the_same_text_and_bins(cli, api):
    api.record(ref="'=a", task="-1 or 1?\r\n", options=["-1", "1"], probabilities=[0.3, 0.7], rationale="=so")
    api.report_outcome(ref="'=a", best="-1")
    cli("export", "-o", "all.csv")
    assert cli("import", "all.csv", "--project", "copy").status == 0
    [first], [copy] = parsed(cli("export").out), parsed(cli("export", "--project", "copy").out)
    assert {key for key in first if first[key] != copy[key]} == {"job_id", "source"}


def test_a_queue_that_is_partly_filled_in_imports_as_outcomes(cli, api):
    first, second = api.decide("=One?", ref="-1")["job_id"], api.decide("Two?")["job_id"]
    rows = [row | {"best": "b" if row["job_id"] == first else ""} for row in parsed(cli("queue", "--csv").out)]
    ran = cli("import", save(rows), "--json")
    assert (ran.status, counts(ran)) == (0, {"rows": 2, "stored": 1, "outcomes": 1, "skipped": 1, "blank": 1})
    assert [api.get_result(job_id)["outcome"] for job_id in (first, second)] == ["miss", "pending"]


@sqlite_only
def test_an_export_that_cannot_be_made_names_the_cause(cli):
    assert "Cannot write" in cli("export", "-o", "no/such/folder.csv").err
    assert "whole project" in cli("export", "--format", "jsonl", "--category", "a").err


@sqlite_only
@pytest.mark.parametrize(
    "options", [["keep", "drop"], [{"id": "k", "description": "keep"}, {"id": "d", "description": "drop"}]]
)
@pytest.mark.parametrize("erased_again", [False, True])
def test_a_best_cannot_be_compared_with_options_that_were_exported_without_their_text(
    cli, api, http, options, erased_again
):
    api.record(ref="r", task="Which?", options=options, choice="keep", confidence=0.9)
    http.post("/v1/erasures", json={"ref": "r"}).raise_for_status()
    Path("erased.csv").write_text(cli("export").out, "utf-8")
    assert counts(cli("import", "erased.csv", "--project", "other", "--json"))["decisions"] == 1
    if erased_again:
        assert cli("erase", "--ref", "r", "--project", "other").status == 0
    Path("later.csv").write_text("ref,best\nr,keep\n")
    assert "Send correct instead" in cli("import", "later.csv", "--project", "other").err
    assert [row["outcome"] for row in parsed(cli("export", "--project", "other").out)] == ["pending"]
