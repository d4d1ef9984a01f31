import json
from pathlib import Path

import pytest

TASK = "What is the capital of France?"
ROWS = [
    {"ref": "a", "task": TASK, "answer": "It is Paris.", "samples": ["Paris", "Lyon"], "best": "Paris"},
    {"ref": "b", "task": TASK, "answer": "Probably Lyon.", "best": "Paris"},
    {"ref": "c", "task": TASK, "answer": "I don't know.", "correct": False},
    {"ref": "d", "task": TASK, "answer": "Es ist die Stadt an der Seine, glaube ich.", "best": "Paris"},
]


def tables(cli, project):
    report = json.loads(cli("report", "--json", "--project", project).out)
    return [(t["signal"], t["n"], t["hits"], t["pending"], t["abstained"], t["stances"]) for t in report["tables"]]


@pytest.mark.parametrize("database", ["sqlite"])
def test_answers_are_imported_reported_exported_and_restored(cli):
    Path("in.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    ran = cli("import", "in.jsonl", "--map", "answer=answer")
    assert ran.status == 0, ran
    first = tables(cli, "default")
    assert [table[:5] for table in first] == [("agreement", 1, 1, 0, 0), (None, 1, 0, 1, 1)]
    assert "hedged" in cli("report").out
    assert json.loads(cli("import", "in.jsonl", "--map", "answer=answer", "--json").out)["duplicate"] == 4

    assert cli("export", "-o", "all.csv").status == 0
    ran = cli("import", "all.csv", "--project", "copy")
    assert ran.status == 0, ran
    assert tables(cli, "copy") == first

    assert cli("export", "--format", "jsonl", "-o", "all.jsonl").status == 0
    ran = cli("import", "all.jsonl", "--project", "restored")
    assert ran.status == 0, ran
    assert tables(cli, "restored") == first
    assert "Lyon" in cli("export", "--project", "restored").out


@pytest.mark.parametrize("database", ["sqlite"])
def test_references_alone_are_matched_with_stored_answers(api, http):
    for ref in "abcdefghijklmnopqrstuvwxyz":
        api.record(ref=ref, task=TASK, answer="It is Paris.")
    body = "ref,best\n" + "".join(f"{ref},Paris\n" for ref in "abcdefghijklmnopqrstuvwxyz")
    http.post("/v1/outcomes", content=body, headers={"content-type": "text/csv"}).raise_for_status()
    assert api.table()["hits"] == 26


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_file_of_answers_is_reported_on_and_nothing_is_stored(cli):
    Path("in.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    ran = cli("report", "in.jsonl", "--map", "answer=answer", "--json", "--html", "page.html")
    assert ran.status == 0, ran
    found = [(t["signal"], t["n"], t["hits"], t["pending"], t["abstained"]) for t in json.loads(ran.out)["tables"]]
    assert found == [("agreement", 1, 1, 0, 0), (None, 1, 0, 1, 1)]
    page = Path("page.html").read_text()
    assert ("1 abstained" in page, '<th scope="row">Hedged</th>' in page) == (True, True)
    assert tables(cli, "default") == []


@pytest.mark.parametrize("database", ["sqlite"])
def test_exported_rows_with_neither_score_nor_text_import_elsewhere(cli, api, http):
    api.record(ref="bare", choice="yes")
    api.record(ref="erased", task=TASK, answer="Lyon")
    api.record(ref="abstains", task=TASK, answer="I don't know.")
    for ref, correct in [("bare", True), ("erased", False), ("abstains", False)]:
        api.report_outcome(ref=ref, correct=correct)
        if ref != "bare":
            http.post("/v1/erasures", json={"ref": ref}).raise_for_status()
    assert cli("export", "-o", "all.csv").status == 0
    assert json.loads(cli("import", "all.csv", "--json").out)["stored"] == 0
    ran = cli("import", "all.csv", "--project", "copy")
    assert ran.status == 0, ran
    assert [table[1:3] for table in tables(cli, "copy")] == [(2, 1)]
    assert [(t["n"], t["hits"]) for t in json.loads(cli("report", "all.csv", "--json").out)["tables"]] == [(2, 1)]


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_export_that_comes_back_does_not_make_a_grade_an_explicit_outcome(cli, books, api, http):
    books.set_policy(grades=[{"name": "expert"}, {"name": "thumb"}])
    job_id = api.record(ref="a", task=TASK, answer="Lyon")["job_id"]
    http.post("/v1/grades", json={"ref": "a", "name": "thumb", "value": True}).raise_for_status()
    assert cli("export", "-o", "all.csv").status == 0
    assert json.loads(cli("import", "all.csv", "--json").out)["duplicate"] == 1
    http.post("/v1/grades", json={"ref": "a", "name": "expert", "value": False}).raise_for_status()
    assert api.get_result(job_id)["outcome"] == "miss"
