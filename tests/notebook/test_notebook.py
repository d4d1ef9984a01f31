"""`hitrate.report` on data frames."""

import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from sklearn.metrics import brier_score_loss, log_loss

import hitrate
from hitrate.domain.errors import Invalid
from tests.support.common import code_blocks

SCORES = {"p": [0.9, 0.8, 0.6, 0.7], "ok": [True, False, True, None], "team": ["a", "a", "b", "b"]}


def test_the_guides_examples_run(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(code_blocks("docs/guides/notebook.md", "python")), {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bins.csv", "models.tex", "rain.pdf", "risk.svg"]


def test_importing_the_package_loads_nothing_else():
    script = "import sys, hitrate; print([name for name in sys.modules if name.startswith(('hitrate.', 'numpy'))])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_gets_the_report_of_its_file(cli, frame):
    pd.DataFrame(SCORES).to_csv("scores.csv", index=False)
    flags = ["--map", "confidence=p,correct=ok,metadata.team=team", "--by", "metadata.team", "--json"]
    result = hitrate.report(frame(SCORES), confidence="p", correct="ok", by="team")
    assert result.report.model_dump(mode="json") == json.loads(cli("report", "scores.csv", *flags).out)
    assert list(result.to_pandas()["hit_rate"]) == result.to_polars()["hit_rate"].to_list() == [0.5, 1]
    assert sum(result.to_arrow("bins")["n"].to_pylist()) == 3


def test_a_forecast_has_the_events_curve_and_scikit_learns_scores():
    chances, rained = [0.05, 0.25, 0.25, 0.95], [0, 0, 1, 1]
    result = hitrate.report(pd.DataFrame({"p": chances, "y": rained}), confidence="p", best="y", positive=1)
    figures = result.tables[0].multiclass
    assert (figures.brier, figures.log_loss) == pytest.approx(
        (brier_score_loss(rained, chances), log_loss(rained, chances))
    )
    ax = Figure().add_subplot()
    assert result.plot(ax) is ax
    assert [[0.05, 0], [0.25, 0.5], [0.95, 1]] in [line.get_xydata().round(9).tolist() for line in ax.lines]


def test_a_miss_with_no_answer_withholds_the_figures_over_classes():
    frame = pl.DataFrame({"probabilities": [[0.5, 0.3, 0.2]] * 3, "correct": [True, True, False]})
    result = hitrate.report(frame)
    assert (result.tables[0].multiclass.unknown, result.tables[0].multiclass.log_loss) == (1, None)
    assert "unknown for 1 of the misses" in result._repr_html_()


def test_jupyter_gets_charts_in_which_names_are_text():
    name = "<script>alert(1)</script>"
    result = hitrate.report(pd.DataFrame(SCORES).assign(team=name), confidence="p", correct="ok", by="team")
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert page.select("svg.chart-reliability .chart-point")
    assert (page.select("script"), name in page.h3.text, name in repr(result)) == ([], True, True)


def test_a_bad_row_raises_unless_it_may_be_skipped():
    frame = pd.DataFrame({"confidence": [0.9, 0.8, -0.5], "correct": [True, False, True]})
    with pytest.raises(Invalid, match=r"(?s)skip_bad_rows=True.*Row 3: confidence"):
        hitrate.report(frame)
    result = hitrate.report(frame, skip_bad_rows=True)
    assert ([row.line for row in result.bad_rows], result.tables[0].n) == ([3], 2)
    assert "leaves out 1 row" in repr(result)


@pytest.mark.parametrize(
    ("frame", "keywords", "said"),
    [
        (SCORES, {}, "confidence='p'"),
        (SCORES, {"confidence": "nope", "correct": "ok"}, "'nope'"),
        (SCORES, {"confidence": "p", "correct": "ok", "by": "nope"}, "'nope'"),
        (SCORES, {"confidense": "p", "correct": "ok"}, "confidense"),
        (SCORES, {"confidence": np.array([0.9])}, "name of a column"),
        (SCORES, {"confidence": "p", "correct": "ok", "scale": "ten"}, "scale="),
        (SCORES, {"confidence": "p", "correct": "ok", "scale": 10, "percent": True}, "percent=True"),
        (SCORES, {"confidence": "p", "correct": "ok", "index_from": 2}, "index_from="),
        ({"confidence": [9, 8, 7], "correct": [1, 0, 1]}, {}, "scale=10"),
        ({"confidence": [90, 80, 70], "correct": [1, 0, 1]}, {}, "percent=True"),
        ({"confidence": ["high", "low"], "correct": [1, 0]}, {}, "words="),
        ({"confidence": [0.9, 0.1, 0.2, 0.8], "choice": [1, 0, 0, 1], "best": [1, 0, 1, 1]}, {}, "positive="),
    ],
)
def test_errors_name_keywords_and_no_flags(frame, keywords, said):
    with pytest.raises(Invalid) as raised:
        hitrate.report(pd.DataFrame(frame), **keywords)
    assert said in str(raised.value)
    assert "--" not in str(raised.value)


def test_a_chart_that_cannot_be_drawn_says_why_and_writes_nothing(tmp_path):
    result = hitrate.report(pd.DataFrame(SCORES), confidence="p", correct="ok")
    with pytest.raises(Invalid, match="chart='classes' needs a probability for each class"):
        result.save(tmp_path / "classes.svg", chart="classes")
    assert not Path(tmp_path / "classes.svg").exists()


def test_by_takes_a_column_of_any_name_and_else_a_period():
    frame = pd.DataFrame(SCORES).assign(month=[1, 1, 2, 2], at=pd.Timestamp("2020-01-08", tz="UTC"))
    result = hitrate.report(frame, confidence="p", correct="ok", decided_at="at", by=["month", "week"])
    assert [list(table.split.values()) for table in result.tables] == [["1", "2020-01-06"], ["2", "2020-01-06"]]


def test_a_list_names_a_column_for_each_class():
    frame = pd.DataFrame({"cat": [0.75, 0.5], "dog": [0.25, 0.25], "fox": [0, 0.25], "truth": ["cat", "fox"]})
    figures = hitrate.report(frame, probabilities=["cat", "dog", "fox"], best="truth").tables[0].multiclass
    assert [(curve.label, curve.answers) for curve in figures.classes] == [("cat", 1), ("dog", 0), ("fox", 1)]
    assert figures.brier == pytest.approx((0.125 + 0.875) / 2)
