"""`hitrate report --figure` and `--table`."""

import csv
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
NAME = r"=_a|b <i>$\x$ 5% *c* [d]"


def write(judges=("a",), labels=("ham", "spam")):
    shares = [0.75, 0.25] if len(labels) == 2 else [0.5, *[0.5 / (len(labels) - 1)] * (len(labels) - 1)]
    rows = [{"judge": j, "options": labels, "probabilities": shares, "best": best} for j in judges for best in labels]
    Path("scores.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "scores.jsonl"


def texts_in(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_two_classes_get_the_positive_ones_curve_in_every_form(cli):
    ran = cli("report", write(), "--figure", "out.svg", "--html", "out.html")
    assert "chance of spam" in ran.out
    assert "Class spam (ECE\xa00.250)" in texts_in("out.svg")
    [chart] = BeautifulSoup(Path("out.html").read_text("utf-8"), "html.parser").select("svg.chart-class")
    assert "class spam: ECE 0.250" in chart["aria-label"]
    cli("report", "scores.jsonl", "--figure", "out.pdf", "--chart", "risk")
    pdf = Path("out.pdf").read_bytes()
    assert (pdf[:5], b"/Type3" in pdf, b"/FontFile2" in pdf) == (b"%PDF-", False, True)


def test_many_classes_get_a_panel_each(cli):
    ran = cli("report", write(labels=list("vwxyz")), "--figure", "out.svg", "--chart", "classes")
    assert "5 classes by label" in ran.out
    assert {f"Class {label}" for label in "vwxyz"} <= set(texts_in("out.svg"))


def test_a_name_stays_text_in_every_format(cli):
    path = write(judges=(NAME, "_b\x1b"))
    cli("report", path, "--figure", "out.svg", "--chart", "reliability", "--table", "out.md")
    assert {f"{NAME} (ECE\xa00.250)", "_b  (ECE\xa00.250)"} <= set(texts_in("out.svg"))
    rendered = BeautifulSoup(MarkdownIt().enable("table").render(Path("out.md").read_text("utf-8")), "html.parser")
    assert [cell.text for cell in rendered.select("tbody tr")[0].select("td")][:3] == [NAME, "2", "0.500"]
    cli("report", path, "--table", "out.tex")
    escaped = r"=\_a\textbar{}b \textless{}i\textgreater{}\$\textbackslash{}x\$ 5\% {*}c{*} {[}d{]} & 2 & 0.500"
    assert escaped in Path("out.tex").read_text("utf-8")
    cli("report", path, "--table", "out.csv", "--rows", "classes")
    first = next(csv.DictReader(Path("out.csv").read_text("utf-8").splitlines()))
    assert (first["judge"], first["class"], first["frequency"]) == (f"'{NAME}", "ham", "0.5")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--figure", "out.jpeg"], ".svg, .pdf"),
        (["--table", "scores.csv"], "would overwrite it"),
        (["--table", "nowhere/out.md"], "Cannot write"),
        (["--chart", "risk"], "needs --figure"),
        (["--figure", "out.svg", "--chart", "classes"], "needs a probability for each class"),
    ],
)
def test_a_file_that_cannot_be_written_says_why(cli, flags, said):
    Path("scores.csv").write_text("confidence,correct\n0.9,true\n")
    ran = cli("report", "scores.csv", *flags)
    assert (ran.status, said in ran.err) == (1, True)
    assert Path("scores.csv").read_text() == "confidence,correct\n0.9,true\n"


def test_a_figure_without_matplotlib_names_the_extra_and_a_table_needs_none(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "hitrate[figures]" in cli("report", write(), "--figure", "out.svg").err
    assert cli("report", "scores.jsonl", "--table", "out.md").status == 0


@pytest.mark.parametrize(
    ("values", "names"),
    [(["base", "tuned"], ["base", "tuned"]), (["1", "2"], ["run 1", "run 2"])],
    ids=["words", "digits"],
)
def test_a_legend_names_a_group_by_its_column_only_where_its_value_says_little(cli, values, names):
    Path("rows").write_text("run,confidence,best\n" + "".join(f"{value},0.75,1\n{value},0.75,0\n" for value in values))
    cli("report", "rows", "--positive", "1", "--by", "run", "--figure", "out.svg")
    assert {f"{name} (ECE\xa00.250)" for name in names} <= set(texts_in("out.svg"))


def test_latex_has_commands_for_greek_and_keeps_its_headings_narrow(cli):
    cli("report", write(judges=("λ≥1--Ω", "b")), "--table", "out.tex")
    table = Path("out.tex").read_text("ascii")
    assert r"$\lambda$$\geq$1-{}-$\Omega$ & 2" in table
    assert r"\shortstack[r]{Multiclass\\log loss}" in table


def test_latex_wraps_a_long_name_and_loses_none_of_it(cli):
    name = "some-lab/Model-405B a tuned one " + "x" * 40
    cli("report", write(judges=(name, "b")), "--table", "out.tex")
    table = Path("out.tex").read_text("ascii")
    boxed = table.partition(r"\parbox[t]{13em}{\raggedright ")[2].partition(r"\strut}")[0]
    pieces = re.split(r"\\allowbreak\{\}|\\penalty100\{\}", boxed)
    assert "".join(pieces) == name
    assert max(len(word) for piece in pieces for word in piece.split()) == 12
    assert "\nb & 2" in table
