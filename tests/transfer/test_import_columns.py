"""Rows that an import stores as copies are those that a full reading, an array and single writes give."""

import csv
import json
import random
import threading
from pathlib import Path

import polars as pl
import pytest

from hitrate.files import column_chunks
from hitrate.ledger import copies as copies_module
from hitrate.transfer import import_commits, import_file
from hitrate.transfer.queries.archive import ProjectRows
from tests.support.doors import http_client

# For each column: its usual cells, and those that are blank, oddly written or bad.
CELLS = {
    "category": (["a"], [" a", "", "#N/A", "x" * 201]),
    "choice": (["cat", "dog", "bird"], ["", "Cat"]),
    "best": (["cat", ""], ["fish", "NA"]),
    "correct": ([""], ["1", "0", "maybe"]),
    "void": ([""], ["true"]),
    "version": (["v1"], [""]),
    "metadata.team": (["web"], [""]),
    "decided_at": (
        ["2026-03-01T23:30:00.25-05:00", "1969-02-27", "2999-01-01", ""],
        ["soon", "0001-01-01T00:00+05:00"],
    ),
}
ODD_SCORES = ["0,7", "70%", " 0.3 ", "1.00001", "-0.0", "1.2", "nan", "NA", "", "high"]
ODD_REFS = ["", " r3", "r5", "held", "'=1", "y" * 201, "nul\0", 'a"b\\c', "{1,2}", "NULL", "é\tè"]
FIGURES = ("n", "pending", "void", "hit_rate", "mean_confidence", "ece", "brier", "auroc")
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
    """Lists the decisions that are copied, so that a test cannot pass with none."""
    copied, copy = [], copies_module.copy_decisions

    def counted(tx, originals, *columns):
        copied.extend(originals)
        copy(tx, originals, *columns)

    monkeypatch.setattr(copies_module, "copy_decisions", counted)
    return copied


def write_ragged_csv(rows):
    write_csv(rows)
    lines = Path("rows.csv").read_text().splitlines()
    Path("rows.csv").write_text("\n".join([*lines[:70], "cut,short", "", lines[0], *lines[70:]]))


def write_json_lines(rows):
    # A row that lacks a key is read by itself.
    some = [{name: str(cell) for name, cell in row.items() if cell != "" or name != "version"} for row in rows]
    Path("rows.csv").write_text("\n".join(map(json.dumps, some)))


def write_parquet(rows):
    scores = [row["confidence"] if isinstance(row["confidence"], float) else -0.0 for row in rows]
    pl.DataFrame([row | {"confidence": score} for row, score in zip(rows, scores, strict=True)]).write_parquet(
        "rows.csv"
    )


@pytest.mark.parametrize(
    ("write", "flags", "text_rule"),
    [
        (write_csv, "", ""),
        (write_csv, "--ref {choice}:{ref}", "store_text = false"),
        (write_csv, "--map ref=", "retain_text_days = 30"),
        (write_ragged_csv, "--set decided_at=2026-01-01 --scale 2", ""),
        (write_json_lines, "--map separation=confidence,confidence=", ""),
        (write_parquet, "--map separation=confidence,confidence=confidence", ""),
    ],
)
def test_a_messy_file_is_stored_as_if_every_row_were_read_in_full(
    cli, ledger, monkeypatch, copies, write, flags, text_rule
):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", 100)
    monkeypatch.setattr(import_file, "COLUMN_CHUNK_ROWS", 100)
    Path("hitrate.toml").write_text(f"[categories.a]\n{text_rule}")
    draw = random.Random(flags)
    rows = [
        {name: draw.choice(cells[draw.random() < 0.05]) for name, cells in CELLS.items()}
        | {"ref": draw.choice(ODD_REFS) if draw.random() < 0.1 else f"r{number}"}
        | {"confidence": draw.choice(ODD_SCORES) if draw.random() < 0.1 else draw.random()}
        for number in range(250)
    ]
    if "--set" in flags:
        rows = [{name: cell for name, cell in row.items() if name != "decided_at"} for row in rows]
    write([*rows, *rows[-20:]])
    Path("held.csv").write_text("ref,best\nheld,dog\nr90,dog\nr190,cat\n")

    def load(project):
        cli("import", "held.csv", "--project", project)
        command = "import", "rows.csv", "--json", "--as-written", "--missing", "NA", "--project", project
        summaries = [json.loads(cli(*command, *flags.split()).out) for _ in range(2)]
        tables = json.loads(cli("report", "--json", "--project", project).out)["tables"]
        return summaries, facts(ledger, project, OF_THE_MOMENT), [[table[name] for name in FIGURES] for table in tables]

    copied = load("copied")
    assert len(copies) > 40
    assert copied[0][0]["rejected"] > 5
    monkeypatch.setattr(column_chunks, "has_columns", lambda _reader: False)
    assert copied == load("full")


@pytest.mark.parametrize("database", ["sqlite"])
def test_keys_that_come_late_in_json_lines_count_as_early_ones_would(cli, ledger, monkeypatch, copies):
    monkeypatch.setattr(import_file, "COLUMN_CHUNK_ROWS", 500)
    rows = [{"ref": f"r{n}", "confidence": 0.9, "choice": "cat", "correct": True} for n in range(1_100)]
    rows += [{"ref": "r1", "correct": correct, "correction": True} for correct in (False, True)]
    rows += [{"ref": ref, "item": "q", "confidence": 0.9, "choice": "cat"} for ref in "ab"]
    rows += [{"item": "q", "best": "dog"}]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, again = (json.loads(cli("import", "rows.jsonl", "--json").out) for _ in range(2))
    assert len(copies) > 900
    assert (first["stored"], again["duplicate"]) == (1_105, 1_105)
    [table] = json.loads(cli("bins", "--json").out)["tables"]
    assert (table["n"], table["hits"]) == (1_102, 1_100)


@pytest.mark.parametrize("database", ["postgres"])
def test_chunks_that_are_written_at_once_keep_the_files_order_and_its_first_use_of_a_ref(cli, ledger, monkeypatch):
    monkeypatch.setattr(import_file, "COLUMN_CHUNK_ROWS", 500)
    rows = [{"ref": f"r{n}", "confidence": 0.9, "correct": n % 2} for n in range(2_500)]
    rows[2_100] = {"ref": "r1900", "confidence": 0.5, "correct": 1}
    write_csv(rows)
    both_begun, copy = threading.Barrier(2, timeout=60), copies_module.copy_decisions

    def copy_at_once(tx, originals, own, entries):
        if own["ref"][-1] in ("r999", "r1499"):
            both_begun.wait()
        copy(tx, originals, own, entries)

    monkeypatch.setattr(copies_module, "copy_decisions", copy_at_once)
    summary = json.loads(cli("import", "rows.csv", "--json").out)
    assert [(bad["line"], bad["code"]) for bad in summary["bad_rows"]] == [(2_102, "conflict")]
    stored = [(row["ref"], row["confidence"]) for row in facts(ledger, "default", ()) if "ref" in row]
    assert stored == [(f"r{n}", 0.9) for n in range(2_500) if n != 2_100]


@pytest.mark.parametrize("database", ["sqlite"])
def test_rows_that_differ_only_in_the_sign_of_a_zero_are_not_copies(cli, ledger):
    rows = [{"ref": f"r{n}", "confidence": 0.9, "metadata.offset": [0.0, -0.0][n % 2]} for n in range(6)]
    write_parquet(rows)
    assert cli("import", "rows.csv").status == 0
    stored = [str(row["metadata"]["offset"]) for row in facts(ledger, "default", ()) if "metadata" in row]
    assert stored == ["0.0", "-0.0"] * 3


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_interrupted_import_counts_the_chunks_that_were_being_written(cli, ledger, monkeypatch):
    monkeypatch.setattr(import_file, "COLUMN_CHUNK_ROWS", 10)
    write_csv([{"ref": f"r{n}", "confidence": 0.9} for n in range(100)])
    interrupts, wait = [KeyboardInterrupt], import_commits.wait

    def interrupted(futures):
        if interrupts:
            raise interrupts.pop()
        wait(futures)

    monkeypatch.setattr(import_commits, "wait", interrupted)
    err = cli("import", "rows.csv").err
    assert f"Stopped with {len(facts(ledger, 'default', ()))} rows stored" in err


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
        return rows, [table[name] for name in FIGURES]

    assert stored("singly") == stored("array") == stored("file")
