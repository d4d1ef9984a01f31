"""Lists of probabilities and paths give the same rows and figures, read as columns or one row at a time."""

import json
import math
import random
from pathlib import Path

import polars as pl
import pytest

from hitrate.audit import read
from hitrate.audit.gathering import Gathered
from hitrate.audit.report import report_of
from hitrate.domain.bins import BinQuery
from hitrate.files import block_sources, blocks
from hitrate.files.import_models import FileOptions
from tests.audit.test_same_figures import leaves
from tests.support.reading import read_columns

NAMES = ["cat", "dog", "fox", "owl"]
ODD_SCORES = [None, True, "NA", "0,5", "50%", -1, 2, math.nan, -math.inf, [0.5], "\ud800", 10**400]
ODD_CELLS = [None, [], [1.0], {}, "", "NA", "soon", 7, [0.01] * 100, [{"label": "cat"}], {"cat": 0.5, "CAT": 0.5}]
COMMON = {"ref": "doc.id", "metadata.team": "doc.team", "task": "doc.question", "best": "gold"}
# What makes a row's cell from its scores, and the options that read it.
LAYOUTS = {
    "list": (list, {"probabilities": "out"}, {}),
    "options": (list, {"probabilities": "out", "options": "doc.choices"}, {}),
    "object": (lambda scores: dict(zip(NAMES, scores, strict=False)), {"probabilities": "out"}, {}),
    "object and options": (
        lambda scores: dict(reversed([*zip(NAMES, scores, strict=False)])),
        {"probabilities": "out", "options": "doc.choices"},
        {},
    ),
    "batch of one": (
        lambda scores: [[{"label": name, "score": score} for name, score in zip(NAMES, scores, strict=False)][::-1]],
        {"probabilities": "out"},
        {},
    ),
    "likelihoods": (
        lambda scores: [[str(score), "False"] for score in scores],
        {"probabilities": "out.*.0"},
        {"scale": "log"},
    ),
    "path to a score": (lambda scores: {"p": scores[0]}, {"confidence": "out.p", "choice": "doc.choices.0"}, {}),
}


def rows_of(layout, *, messy):
    draw = random.Random(layout)
    for number in range(300):
        weights = [draw.randint(1, 9) for _ in range(draw.choice([2, 3, 3, 4]))]
        scores = [weight / sum(weights) for weight in weights]
        if messy and draw.random() < 0.08:
            scores[draw.randrange(2)] = draw.choice(ODD_SCORES)
        cell = draw.choice(ODD_CELLS) if messy and draw.random() < 0.05 else LAYOUTS[layout][0](scores)
        doc = {"id": f"r{number}", "team": "web", "question": f"Number {number}?", "choices": NAMES[: len(scores)]}
        if draw.random() < 0.1:
            doc |= {"id": draw.choice([doc["id"], "r1"]), "team": draw.choice(["app", None, *[7, [1]] * messy])}
        yield {"doc": doc, "out": cell, "gold": draw.choice(["A", "B", "B", None])}


def write(rows, form):
    if form == "lines":
        Path(form).write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif form == "csv":
        pl.DataFrame([row | {key: json.dumps(row[key]) for key in ("doc", "out")} for row in rows]).write_csv(form)
    else:
        pl.DataFrame(list(rows), infer_schema_length=None).write_parquet(form)
    return Path(form)


@pytest.mark.parametrize("form", ["lines", "csv", "parquet"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_columns_give_what_single_rows_give(tmp_path, monkeypatch, layout, form):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(block_sources, "BLOCK_BYTES", 30_000)
    monkeypatch.setattr(blocks, "_REACHED_BYTES", 15_000)
    if layout == "object":
        monkeypatch.setattr(block_sources, "_KEPT_BYTES", 10)
    path = write(rows_of(layout, messy=form != "parquet"), form)
    _, columns, more = LAYOUTS[layout]
    options = FileOptions(columns=COMMON | columns, missing=frozenset(["NA"]), as_written=True, **more)

    def figures():
        found = read_columns(path, options, BinQuery(by="metadata.team"))
        report = report_of(found).model_dump()
        over_classes = [table["multiclass"] for table in report["tables"]]
        return found.bad_rows, found.unscored, leaves([report, over_classes])

    singly, add_row = [], Gathered.add_row
    monkeypatch.setattr(Gathered, "add_row", lambda self, row: (singly.append(row.line), add_row(self, row)))
    bad_rows, unscored, as_columns = figures()
    assert len(singly) < 80 or layout == "object and options"
    monkeypatch.setattr(read, "can_check", lambda reader: False)
    assert figures() == (bad_rows, unscored, pytest.approx(as_columns, abs=1e-12))
