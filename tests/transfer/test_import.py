import csv
import json
from pathlib import Path

import pytest

from hitrate.transfer import import_file
from hitrate.transfer.queries.archive import ProjectRows
from tests.support.common import shared_data
from tests.support.doors import http_client

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def load(cli, ledger):
    """Imports text as a file, and gives the exit status, the summary and stderr."""

    def run(text, *flags):
        Path("rows").write_text(text, "utf-8")
        status, out, err = cli("import", "rows", "--json", *flags)
        return status, json.loads(out) if out else None, err

    return run


def stored(ledger, project="default", table=None):
    with ledger.store.reading() as tx:
        return [row.values for row in ProjectRows(tx, project) if table in (None, row.table)]


def test_importing_twice_changes_nothing(load, ledger, api):
    text = "confidence,correct,extra\n0.9,1,x\n0.9,1,x\n0,0,x\n0.5,,x\n"
    status, summary, err = load(text)
    assert (status, summary["decisions"], summary["outcomes"]) == (0, 4, 3)
    assert "Ignored columns: extra." in err
    before = stored(ledger)
    status, summary, _ = load(text)
    assert (status, summary["stored"], summary["duplicate"]) == (0, 0, 4)
    assert stored(ledger) == before
    table = api.table()
    assert (table["n"], table["hits"], table["pending"], table["historical"]) == (3, 2, 1, 3)


def test_the_same_items_give_the_same_rows_singly_as_an_array_and_as_a_file(load, ledger, url, new_token):
    decisions = [
        {"ref": "a", "task": 'Say "hi",\nthen?', "options": ["x", "y"], "probabilities": [0.25, 0.75], "step": 2},
        {"ref": "b", "confidence": 0, "choice": "NA", "judge": "m", "metadata": {"k": [1, None]}, "trace": "t"},
        {"ref": "c", "separation": 0.1 + 0.2, "category": "é", "signal": "votes", "rationale": " so "},
    ]
    decisions = [item | {"decided_at": "2026-03-01T23:30:00-05:00"} for item in decisions]
    outcomes = [{"ref": "a", "best": "x", "note": "n"}, {"ref": "b", "best": "NA"}, {"ref": "c", "correct": False}]
    for project in ("singly", "array"):
        with http_client(url, new_token("decide", "outcomes", name="import", project=project)) as client:
            for route, items in (("decisions", decisions), ("outcomes", outcomes)):
                for body in items if project == "singly" else [items]:
                    client.post(f"/v1/{route}", json=body).raise_for_status()
    both = [decision | outcome for decision, outcome in zip(decisions, outcomes, strict=True)]
    assert load("\n".join(map(json.dumps, both)), "--project", "jsonl")[0] == 0
    with Path("both.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, sorted({key for item in both for key in item}))
        writer.writeheader()
        writer.writerows({k: v if isinstance(v, str) else json.dumps(v) for k, v in item.items()} for item in both)
    assert load(Path("both.csv").read_text(), "--project", "csv")[0] == 0

    # An imported decision is history: it was never routed, and is no evidence unless asked.
    own = {"job_id", "received_at", "outcome_at", "source", "provable", "routing", "policy_version", "series_id"}
    own.add("draw")

    def facts(project):
        rows = [row for table in ("decisions", "details", "outcomes") for row in stored(ledger, project, table)]
        return [{key: value for key, value in row.items() if key not in own} for row in rows]

    assert len(facts("singly")) == 9
    assert facts("singly") == facts("array") == facts("jsonl") == facts("csv")


def test_a_bad_row_is_named_and_stores_nothing_while_the_rest_are_stored(load, ledger):
    text = "ref,choice,confidence,best,correct\na,x,0.9,x,\nb,x,85,,\nc,,0.9,x,\nd,x,0.9,y,1\na,x,0.8,,\ne,x,1,y,0\n"
    status, summary, err = load(text)
    assert (status, summary["stored"]) == (1, 2)
    assert [(bad["line"], bad["code"]) for bad in summary["bad_rows"]] == [
        (3, "invalid"),
        (4, "invalid"),
        (5, "invalid"),
        (6, "conflict"),
    ]
    assert "line 5: correct is true, but best makes the choice a miss" in err
    assert [row["ref"] for row in stored(ledger, table="decisions")] == ["a", "e"]


@sqlite_only
def test_the_mapping_flags_fit_another_file(load, http):
    flags = "--map", "choice=pred,best=gold,confidence=p,judge=model,metadata.item=item", "--percent"
    flags += "--ref", "{model}:{item}", "--set", "category=nli"
    assert load("model,item,pred,gold,p\nm1,7,1,1.0,70\nm2,7,NA,0,30\n", *flags)[0] == 0
    found = http.get("/v1/decisions", params={"order": "oldest"}).json()["decisions"]
    assert [(d["ref"], d["judge"], d["category"], d["confidence"], d["outcome"], d["metadata"]) for d in found] == [
        ("m1:7", "m1", "nli", 0.7, "hit", {"item": "7"}),
        ("m2:7", "m2", "nli", 0.3, "miss", {"item": "7"}),
    ]


def test_an_answer_that_was_never_offered_is_pointed_out(cli):
    Path("rows.csv").write_text("optionA,optionB,choice,confidence,best\nkeep,drop,A,1,kepe\nkeep,drop,A,1,drop\n")
    assert "1 stored as a miss because best is none of the options" in cli("import", "rows.csv").out


def test_outcomes_and_decisions_may_come_in_separate_files_in_either_order(load, api):
    assert load("ref,correct\na,1\n")[1]["held"] == 1
    assert load("ref,confidence\na,0.9\nb,0.9\n")[1]["decisions"] == 2
    status, summary, _ = load("ref,correct\nb,0\nc,1\nd,\n", "--unmatched", "skip")
    assert (status, summary["stored"], summary["skipped"], summary["blank"]) == (0, 1, 2, 1)
    assert (api.table()["n"], api.table()["hits"]) == (2, 1)


@sqlite_only
def test_outcomes_only_passes_over_the_columns_of_decisions_made_elsewhere(load, api):
    api.record(ref="a", confidence=0.9)
    assert load("ref,confidence,correct\na,0.9,1\n")[1]["bad_rows"][0]["code"] == "conflict"
    assert load("ref,confidence,correct\na,0.9,1\n", "--outcomes-only")[1]["outcomes"] == 1


def test_the_latest_outcome_stands_when_asked_for(load, api):
    load("ref,confidence,correct,occurred_at\na,0.9,1,2026-01-02\n")
    later = "ref,correct,occurred_at\na,0,2026-01-03\na,1,2026-01-01\n"
    assert load(later)[0] == 1
    assert load(later, "--on-conflict", "latest")[0] == 0
    assert api.table()["hits"] == 0


def test_a_dry_run_foretells_the_import_and_stores_nothing(load, ledger, monkeypatch):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", 2)
    monkeypatch.setattr(import_file, "COLUMN_CHUNK_ROWS", 2)
    load("ref,confidence,correct\na,0.9,1\nb,0.9,\nh,,\n")
    load("ref,correct\nh,1\n")
    text = "ref,confidence,correct\na,0.9,0\nb,0.9,1\nc,0.5,1\nh,0.5,0\nc,0.6,1\nc,0.5,1\n"
    before = stored(ledger)
    status, foretold, _ = load(text, "--dry-run")
    assert stored(ledger) == before
    assert (status, [bad["line"] for bad in foretold["bad_rows"]]) == (1, [2, 5, 6])
    assert load(text)[1] == foretold | {"dry_run": False}


def test_only_as_evidence_makes_rows_provable_and_it_shuffles_them(load, ledger, monkeypatch):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", 50)
    hits_first = "ref,confidence,correct,correction\n" + "".join(f"r{i},0.99,{int(i < 200)},\n" for i in range(400))
    load(hits_first, "--project", "plain")
    assert not any(row["provable"] for row in stored(ledger, "plain", "decisions"))
    assert load(hits_first + "r0,,0,true\n", "--as-evidence")[0] == 0
    rows = stored(ledger, table="decisions")
    assert all(row["provable"] for row in rows)
    assert 20 < sum(row["outcome"] == "hit" for row in rows[:100]) < 80
    assert [row["outcome"] for row in rows if row["ref"] == "r0"] == ["miss"]


@sqlite_only
def test_an_import_that_stops_says_what_it_stored_and_can_be_finished(cli, monkeypatch):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", 500)
    Path("rows.csv").write_bytes(("confidence,task\n" + "0.5,some text\n" * 3000 + "0.5,café\n").encode("cp1252"))
    status, _, err = cli("import", "rows.csv")
    assert (status, "Stopped with" in err, "--encoding" in err) == (1, True, True)
    summary = json.loads(cli("import", "rows.csv", "--encoding", "cp1252", "--json").out)
    assert summary["duplicate"] > 0
    assert summary["stored"] + summary["duplicate"] == 3001


@sqlite_only
def test_published_verdicts_give_their_authors_counts(cli):
    flags = "--ref", "{ref}:{judge}:{order}", "--map", "choice=verdict", "--set", "confidence=1", "--json"
    assert json.loads(cli("import", shared_data("llmbar") / "verdicts.csv", *flags).out)["rejected"] == 10
    hits = {table["judge"]: table["hits"] for table in json.loads(cli("bins", "--json").out)["tables"]}
    assert hits == {"GPT-4": 708, "ChatGPT": 335, "ChatGPT-0301": 403, "LLaMA2": 370, "PaLM2": 585, "Falcon": 473}


@pytest.mark.parametrize("chunk_rows", [1, 2, 100])
def test_corrections_with_no_ids_are_duplicates_the_second_time_in_any_chunks(load, ledger, monkeypatch, chunk_rows):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", chunk_rows)
    load("ref,confidence,correct\na,0.9,0\nb,0.9,1\n")
    corrections = "ref,correct,correction\na,0,true\nb,1,true\na,1,true\nb,0,true\n"
    assert load(corrections)[0] == 0
    before = stored(ledger, table="outcomes")
    status, summary, _ = load(corrections)
    assert (status, summary["duplicate"]) == (0, 4)
    assert [row["outcome"] for row in stored(ledger, table="decisions")] == ["hit", "miss"]
    assert stored(ledger, table="outcomes") == before
