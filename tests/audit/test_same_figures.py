"""A file's report is the ledger's report of the same rows, whichever way they came."""

import csv
import io
import json
import random
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from hitrate.audit.report import report_of
from hitrate.domain.bins import BinQuery
from hitrate.files import block_sources
from hitrate.files.import_models import FileOptions
from tests.support.common import shared_data
from tests.support.reading import read_columns

LABELS = ["cat", "dog", "Cat", "bird"]
# For each column: its usual cells, and those that a check of the whole column must not take for usual.
CELLS = {
    "category": (["a", "b"], [" a", "", "#N/A", "x" * 201]),
    "decided_at": (["2026-03-01T23:30:00-05:00", "2026-02-27", "2 April 2026"], ["soon", "0001-01-01T00:00+05:00"]),
    "task": (["Which?", 'Say "x", please'], ["", "nul\0"]),
    "metadata.team": (["web", "app"], [""]),
    "best": (LABELS, ["", "NA", "fish"]),
    "correction": ([""], ["true", "maybe"]),
}
ODD_SCORES = ["0,7", "70%", " 0.3 ", "1.00001", "-0.0", "1.2", "nan", "NA", "", "high", "1e-1", "0.1234567895", "-1"]
LAYOUTS = {
    "confidence": "",
    "template": "--ref {category}:{ref}",
    "positive": "--positive cat",
    "classes": "--map probabilities=p_*",
    "logits": "--map probabilities=p_* --scale logit",
    "shares": "--map probabilities=p_* --scale sum",
}


def messy_rows(draw, layout):
    for number in range(120):
        row = {name: draw.choice(cells[draw.random() < 0.04]) for name, cells in CELLS.items()}
        row["ref"] = f"r{number}" if draw.random() < 0.85 else draw.choice(["", " r3", "r5", "r7", "'=1", "y" * 201])
        first, second = sorted(round(draw.random(), draw.choice([1, 2, 17])) for _ in range(2))
        scores = {"confidence": first}
        if layout in ("classes", "logits", "shares"):
            scores = {"p_cat": first, "p_dog": second - first, "p_bird": 1 - second}
        row |= {name: draw.choice(ODD_SCORES) if draw.random() < 0.07 else score for name, score in scores.items()}
        row["choice"] = draw.choice([*LABELS, ""])
        if layout == "positive":
            row |= {name: draw.choice(["cat", "dog", ""]) for name in ("choice", "best")}
        yield from [row] * draw.choice([1] * 19 + [3])
        if draw.random() < 0.05:
            yield row | {"best": draw.choice(["cat", "dog"]), "correction": draw.choice(["", "true"])}


def as_csv(rows, ending="\n", inserted=""):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), lineterminator=ending)
    writer.writeheader()
    writer.writerows(rows[:90])
    text.write(inserted)
    writer.writerows([rows[90] | {"task": "two\nlines"}, *rows[91:]])
    return text.getvalue()


def as_broken_csv(rows):
    return as_csv(rows, "\r\n", "short,row\n\n")


def as_json_lines(rows):
    """Every tenth row lacks a key, and the last ones mix text and numbers in a column."""
    rows = [{key: str(cell) if number < 90 else cell for key, cell in row.items()} for number, row in enumerate(rows)]
    for row in rows[::10]:
        del row["task"]
    return "".join(json.dumps(row) + "\n" for row in rows)


def leaves(value, path=()):
    """Flatten a report. A policy's action and the figures over all classes are left to their own tests."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    found = (leaves(item, (*path, key)) for key, item in items if key not in ("action", "multiclass"))
    return {place: leaf for some in found for place, leaf in some.items()}


def bad_lines(ran):
    return [line for line in ran.err.splitlines() if line.startswith("line ")]


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("write", [as_csv, as_broken_csv, as_json_lines])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_messy_file_gives_the_bad_rows_and_figures_of_its_import(cli, monkeypatch, layout, write):
    monkeypatch.setattr(block_sources, "BLOCK_BYTES", 4_000)
    rows = list(messy_rows(random.Random(f"{layout}{write.__name__}"), layout))
    Path("rows").write_text(write(rows), newline="")
    flags = ["--missing", "NA", *LAYOUTS[layout].split()]

    imported = cli("import", "rows", *flags)
    assert 0 < len(bad_lines(imported)) < 80, imported.err
    for query in (["--by", "category"], ["--by", "week,metadata.team,month", "--since", "2026-03-01"]):
        reported = cli("report", "rows", "--json", "--score", "separation", *flags, *query)
        assert bad_lines(reported) == bad_lines(imported)
        expected = leaves(json.loads(cli("report", "--json", *query).out))
        assert leaves(json.loads(reported.out)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(2))
def test_a_frame_an_array_and_single_writes_give_the_same_figures(http, seed):
    draw = random.Random(seed)
    rows = [
        {"ref": f"r{n}", "confidence": round(draw.random(), 1 + n % 9), "choice": draw.choice(LABELS)}
        for n in range(40)
    ]
    answers = [draw.choice([*LABELS, row["choice"]]) for row in rows]
    for judge in ("array", "singly"):
        decisions = [row | {"judge": judge, "ref": judge + row["ref"]} for row in rows]
        outcomes = [{"ref": row["ref"], "best": best} for row, best in zip(decisions, answers, strict=True)]
        for route, items in (("/v1/decisions", decisions), ("/v1/outcomes", outcomes)):
            for body in [items] if judge == "array" else items:
                http.post(route, json=body).raise_for_status()
        expected = leaves(http.get("/v1/report", params={"judge": judge}).json())
        expected["tables", 0, "historical"] = 40
        table = [row | {"best": best} for row, best in zip(decisions, answers, strict=True)]
        for frame in (pl.DataFrame(table), pd.DataFrame(table), pa.Table.from_pylist(table)):
            report = report_of(read_columns(frame, FileOptions(), BinQuery()))
            assert leaves(report.model_dump(mode="json")) == pytest.approx(expected, abs=1e-12)


def test_a_frames_types_are_read_as_the_values_that_they_show():
    frame = pd.DataFrame(
        {
            "confidence": pd.Series([0.9, 0.7, None, 0.9], dtype="float32"),
            "correct": pd.Series([True, 0, True, float("nan")], dtype=object),
            "category": pd.Categorical(["a"] * 4),
            "decided_at": pd.to_datetime(["2026-03-01 00:30"] * 4).tz_localize("Europe/Paris"),
            "unused": [object(), 1, "x", [2]],
        }
    )
    columns = read_columns(frame, FileOptions(), BinQuery(by="category,month"))
    [table] = report_of(columns).tables
    assert [bad.line for bad in columns.bad_rows] == [3]
    assert (table.category, table.split, table.pending) == ("a", {"month": "2026-02"}, 1)
    assert [(bin.lo, bin.hits) for bin in table.bins if bin.n] == [(0.7, 0), (0.9, 1)]


@pytest.mark.parametrize("name", ["llm-confidence", "fivethirtyeight"])
def test_public_data_gives_its_expected_values(name):
    folder = shared_data(name)
    report = report_of(read_columns(folder / "decisions.csv", FileOptions(), BinQuery()))
    found = {
        (t.category, t.judge): (t.n, t.hit_rate, t.mean_confidence, t.ece, t.brier, t.auroc) for t in report.tables
    }
    wanted = ["category", "judge", "n", "accuracy", "mean_confidence", "ece_left", "brier", "auroc"]
    expected = pl.read_csv(folder / "expected.csv").select(wanted).rows()
    assert found == {row[:2]: pytest.approx(row[2:], abs=1e-9, rel=0) for row in expected}


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(
    "scores", [{"joy": 0.3, "fear": 0.7}, [{"label": "joy", "score": 0.3}, {"label": "fear", "score": 0.7}]]
)
def test_named_probabilities_are_taken_at_every_door(door, scores):
    assert door.record(probabilities=scores)["choice"] == "fear"
    answer = door.record(probabilities=scores, options=["fear", "joy"])
    assert (answer["choice"], answer["confidence"]) == ("A", 0.7)
