"""Files as pandas and R save them by default, through `report` and through `import`."""

import json
import math
import shlex
from pathlib import Path

import pytest

from tests.audit.test_published_shapes import figures, lines

pytestmark = pytest.mark.parametrize("database", ["sqlite"])

RIGHT = (2, 0.5, 0.75, 0.185)
INDEXED = {
    "pandas": ",prob,pred,gold\n0,0.9,a,a\n1,0.6,b,a\n",
    "R": '"","prob","ok"\n"1",0.9,TRUE\n"2",0.6,FALSE\n',
    "predict_proba": ",0,1,y\n0,0.9,0.1,0\n1,0.4,0.6,0\n",
    "tidymodels": '"",".pred_a",".pred_b",".pred_class","truth"\n"1",0.9,0.1,"a","a"\n"2",0.4,0.6,"b","a"\n',
}
UNKNOWN_ANSWER = {
    "columns": ("confidence,choice,best\n0.9,a,a\n0.6,b,a\n0.7,c,c\n0.8,a,NA\n", ""),
    "classes": ("p_a,p_b,best\n0.9,0.1,a\n0.4,0.6,a\n0.8,0.2,NA\n", "--map probabilities=p_*"),
    "rows": ('probabilities,best\n"{""a"": 0.9, ""b"": 0.1}",a\n"{""a"": 0.9, ""b"": 0.1}",NA\n', ""),
}


@pytest.mark.parametrize("tool", INDEXED)
def test_the_header_over_an_index_column_suggests_the_right_flags(cli, tool):
    Path("rows").write_text(INDEXED[tool])
    suggested = " ".join(cli("report", "rows").err.split()).partition("suggest ")[2].partition(" (check")[0]
    assert figures(cli("report", "rows", "--json", *shlex.split(suggested))) == RIGHT


@pytest.mark.parametrize("layout", UNKNOWN_ANSWER)
def test_an_answer_of_na_is_not_taken_for_a_miss(cli, layout):
    text, flags = UNKNOWN_ANSWER[layout]
    Path("rows").write_text(text)
    for command in ("report", "import"):
        refused = cli(command, "rows", *flags.split())
        assert (refused.status, "--missing NA" in " ".join(refused.err.split())) == (1, True), refused.err
    for flag, pending in (("--missing=NA", 1), ("--as-written", 0)):
        [table] = json.loads(cli("report", "rows", "--json", flag, *flags.split()).out)["tables"]
        assert table["pending"] == pending


@pytest.mark.parametrize(
    "text",
    [
        "confidence,choice,best\n0.9,EU,NA\n0.6,NA,NA\n0.7,AS,AS\n",
        "confidence,options,choice,best\n" + '0.9,"[""EU"", ""NA""]",EU,NA\n' * 3,
    ],
    ids=["chosen", "offered"],
)
def test_na_is_a_label_where_it_is_chosen_or_offered(cli, text):
    Path("rows").write_text(text)
    assert json.loads(cli("report", "rows", "--json").out)["tables"][0]["n"] == 3


@pytest.mark.parametrize("number", ["{}", "np.float32({})"])
def test_a_path_reaches_into_a_dict_as_python_prints_it(cli, number):
    rows = [f"\"[{{'label': '{label}', 'score': {number.format(p)}}}]\",a\n" for label, p in (("a", 0.9), ("b", 0.6))]
    Path("rows").write_text("out,best\n" + "".join(rows))
    assert figures(cli("report", "rows", "--json", "--map", "confidence=out.0.score,choice=out.0.label")) == RIGHT


def test_numbered_answers_beside_a_bare_list_are_told_of_their_flag(cli):
    Path("rows").write_text(",probabilities,best\n0,[0.9 0.1],0\n1,[0.4 0.6],0\n")
    assert "--index-from 0" in " ".join(cli("report", "rows").err.split())
    assert figures(cli("report", "rows", "--json", "--index-from", "0")) == RIGHT


def test_a_report_on_a_file_is_split_by_one_of_its_columns(cli):
    Path("rows").write_text("confidence,correct,fold\n0.9,1,a\n0.6,0,b\n0.7,1,b\n")
    tables = json.loads(cli("report", "rows", "--json", "--by", "fold").out)["tables"]
    assert [(table["split"], table["n"]) for table in tables] == [
        ({"metadata.fold": "a"}, 1),
        ({"metadata.fold": "b"}, 2),
    ]
    assert "'folds' is named, but it is not there" in " ".join(cli("report", "rows", "--by", "folds").err.split())
    assert "metadata.KEY" in cli("report", "--by", "fold").err


@pytest.mark.parametrize(
    "text",
    [
        "confidence,correct\n0.9,1\n0.6,0\n,1\n",
        "confidence,correct\n0.9,1\n0.6,0\nNaN,1\n",
        lines(*({"confidence": p, "correct": p == 0.9} for p in (0.9, 0.6, math.nan))),
    ],
    ids=["blank", "NaN", "NaN in JSON"],
)
def test_a_row_with_no_score_names_the_flag_that_skips_it(cli, text):
    Path("rows").write_text(text)
    flags = shlex.split(cli("report", "rows").err.splitlines()[0].rpartition("add ")[2].removesuffix("."))
    assert figures(cli("report", "rows", "--json", *flags)) == RIGHT
