"""Rows that an import copies from a pattern are those that a full reading, an array and single writes give."""

import csv
import json
import random
from pathlib import Path

import pytest

from hitrate.files import sources
from hitrate.transfer import import_file, import_row
from hitrate.transfer.queries.archive import ProjectRows
from tests.support.doors import http_client

# For each column: its usual cells, and those that are blank, oddly written or bad.
CELLS = {
    "category": (["a"], [" a", "", "#N/A", "x" * 201]),
    "choice": (["cat", "dog", "bird"], ["", "Cat"]),
    "best": (["cat", ""], ["fish", "NA"]),
    "correct": ([""], ["1", "0", "maybe"]),
    "version": (["v1"], [""]),
    "metadata.team": (["web"], [""]),
    "decided_at": (["2026-03-01T23:30:00-05:00", "2026-02-27"], ["", "soon", "0001-01-01T00:00+05:00"]),
}
ODD_SCORES = ["0,7", "70%", " 0.3 ", "1.00001", "-0.0", "1.2", "nan", "NA", "", "high"]
ODD_REFS = ["", " r3", "r5", "held", "'=1", "y" * 201, "nul\0"]
OF_THE_MOMENT = {"job_id", "received_at", "outcome_at", "series_id", "erased_at"}


def write_csv(rows):
    with Path("rows.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def facts(ledger, project, left_out):
    with ledger.store.reading() as tx:
        rows = [row for row in ProjectRows(tx, project) if row.table in ("decisions", "details", "outcomes")]
    return [
        {key: "now" if value == row.values.get("received_at", ...) else value for key, value in row.values.items()}
        | dict.fromkeys(left_out)
        for row in sorted(rows, key=lambda row: row.table)
    ]


@pytest.fixture
def copies(monkeypatch):
    """Lists the calls that copy a decision, so that a test cannot pass with none."""
    calls, copy = [], import_row.recorded_alike
    monkeypatch.setattr(import_row, "recorded_alike", lambda *arguments: calls.append(arguments) or copy(*arguments))
    return calls


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("flags", ["", "--ref {choice}:{ref}", "--map ref=", "--set decided_at=2026-01-01 --scale 2"])
def test_a_messy_file_is_stored_as_if_every_row_were_read_in_full(cli, ledger, monkeypatch, copies, flags):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", 100)
    draw = random.Random(flags)
    rows = [
        {name: draw.choice(cells[draw.random() < 0.05]) for name, cells in CELLS.items()}
        | {"ref": draw.choice(ODD_REFS) if draw.random() < 0.1 else f"r{number}"}
        | {"confidence": draw.choice(ODD_SCORES) if draw.random() < 0.1 else draw.random()}
        for number in range(250)
    ]
    if "--set" in flags:
        rows = [{name: cell for name, cell in row.items() if name != "decided_at"} for row in rows]
    write_csv([*rows, *rows[-20:]])
    Path("held.csv").write_text("ref,best\nheld,dog\nr90,dog\nr190,cat\n")

    def load(project):
        cli("import", "held.csv", "--project", project)
        command = "import", "rows.csv", "--json", "--as-written", "--missing", "NA", "--project", project
        summaries = [json.loads(cli(*command, *flags.split()).out) for _ in range(2)]
        return summaries, facts(ledger, project, OF_THE_MOMENT), json.loads(cli("report", "--json", *command[-2:]).out)

    copied = load("copied")
    assert len(copies) > 50
    assert copied[0][0]["rejected"] > 5
    monkeypatch.setattr(sources, "may_have_alike_rows", lambda _reader: False)
    assert copied == load("full")


def test_a_file_an_array_and_single_writes_give_the_same_rows_and_figures(cli, ledger, url, new_token, copies):
    draw = random.Random(1)
    decisions = [
        {"ref": f"r{n}", "judge": "m", "confidence": draw.random(), "choice": draw.choice(["cat", "dog", "bird"])}
        | {"decided_at": f"2026-03-{1 + n:02}T23:30:00-05:00", "metadata": {"team": "web"}}
        for n in range(30)
    ]
    outcomes = [{"ref": row["ref"], "best": draw.choice(["cat", row["choice"]])} for row in decisions]
    for project in ("singly", "array"):
        with http_client(url, new_token("decide", "outcomes", name="import", project=project)) as client:
            for route, items in (("decisions", decisions), ("outcomes", outcomes)):
                for body in items if project == "singly" else [items]:
                    client.post(f"/v1/{route}", json=body).raise_for_status()
    both = zip(decisions, outcomes, strict=True)
    write_csv([row | outcome | {"metadata": json.dumps(row["metadata"])} for row, outcome in both])
    assert cli("import", "rows.csv", "--project", "file").status == 0
    assert len(copies) > 15

    def stored(project):
        # An imported decision is history: it was never routed, and is no evidence unless asked.
        rows = facts(ledger, project, {*OF_THE_MOMENT, "source", "provable", "routing", "policy_version", "draw"})
        [table] = json.loads(cli("report", "--json", "--project", project).out)["tables"]
        return rows, [table[name] for name in ("n", "hit_rate", "mean_confidence", "ece", "brier", "auroc")]

    assert stored("singly") == stored("array") == stored("file")
