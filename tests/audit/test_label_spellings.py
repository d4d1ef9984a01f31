"""Files whose answers are spelled in other terms than their choices or classes."""

from pathlib import Path

import pandas as pd
import pytest

import hitrate
from hitrate.domain.errors import Invalid
from tests.audit.test_published_shapes import figures, labelled, lines

pytestmark = pytest.mark.parametrize("database", ["sqlite"])

MATCHES = "result,p_home,p_draw,p_away\n" + "H,.6,.2,.2\nD,.6,.2,.2\nA,.1,.1,.8\n" * 3
RANKED = lines({"best": 0, "out": labelled(cat=0.9, dog=0.1)}, {"best": 0, "out": labelled(dog=0.6, cat=0.4)})
# The file, flags that would misread it, those that mend them, and its n, hit rate, mean confidence and Brier score.
CASES = {
    "an answer that is a letter too": (
        MATCHES,
        "--map probabilities=p_*,best=result",
        "--labels H=home,D=draw,A=away",
        (9, 2 / 3, 2 / 3, 0.56 / 3),
    ),
    "one class left out": (
        MATCHES,
        "--map probabilities=p_*,best=result --labels H=home,D=draw",
        "--labels A=away",
        (9, 2 / 3, 2 / 3, 0.56 / 3),
    ),
    "a space for an underscore": (
        "best,p_good,p_very_good\n" + "good,.9,.1\nVery good,.4,.6\n" * 3,
        "--map probabilities=p_*",
        "--labels very_*=very *",
        (6, 1, 0.75, 0.085),
    ),
    "words against digits": (
        "choice,confidence,best\nPOSITIVE,0.9,1\nNEGATIVE,0.6,1.0\nNEGATIVE,0.9,0\n",
        "",
        "--labels positive=1,negative=0",
        (3, 2 / 3, 0.8, 0.38 / 3),
    ),
    "two spellings of a loss": (
        "confidence,best\n0.9,Win\n0.1,Lose\n0.6,Loss\n",
        "--positive Win",
        "--labels Loss=Lose",
        (3, 2 / 3, 0.8, 0.38 / 3),
    ),
    "ranked classes": (RANKED, "--map probabilities=out", "--labels 0=cat,1=dog", (2, 0.5, 0.75, 0.185)),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_is_refused_until_its_labels_are_spelled_alike(cli, case):
    text, flags, labels, expected = CASES[case]
    Path("rows").write_text(text)
    for command in ("report", "import"):
        refused = cli(command, "rows", *flags.split())
        assert (refused.status, refused.out, "--labels" in refused.err) == (1, "", True), refused.err
    flags = [*flags.split(), *labels.split(" ", 1)]
    assert expected == figures(cli("report", "rows", "--json", *flags))
    assert cli("import", "rows", *flags).status == 0
    assert expected == figures(cli("report", "--json"))


def test_classes_that_are_ranked_in_each_row_are_not_counted_by_number(cli):
    Path("rows").write_text(RANKED)
    refused = cli("report", "rows", "--map", "probabilities=out", "--index-from", "0")
    assert (refused.status, "likeliest down" in " ".join(refused.err.split())) == (1, True)


@pytest.mark.parametrize("answers", ["ABAAB", ["cat", "dog", "none", "none", "none"]], ids=["letters", "out of scope"])
def test_letters_and_answers_that_were_never_offered_are_no_mistake(cli, answers):
    Path("rows").write_text("p_cat,p_dog,best\n" + "".join(f"0.9,0.1,{answer}\n" for answer in answers))
    assert cli("report", "rows", "--map", "probabilities=p_*").status == 0


@pytest.mark.parametrize(
    ("row", "flags", "cause"),
    [(".9,.1,1,1", "", "marks 2"), (".9,.1,0,0", "", "marks 0"), (".9,.1,1,0", "--labels a=b", "spells alike")],
)
def test_a_row_that_names_no_one_class_is_rejected(cli, row, flags, cause):
    Path("rows").write_text(f"p_a,p_b,is_a,is_b\n{row}\n")
    ran = cli("report", "rows", "--map", "probabilities=p_*,best=is_*", *flags.split())
    assert (ran.status, cause in " ".join(ran.err.split())) == (1, True), ran.err


def test_a_frame_takes_labels_and_a_column_for_each_answer(database):
    frame = pd.DataFrame({"choice": ["POSITIVE", "NEGATIVE", "NEGATIVE"], "confidence": 0.9, "best": [1, 1, 0]})
    with pytest.raises(Invalid, match=r"labels=\{'POSITIVE': '1', 'NEGATIVE': '0'\}"):
        hitrate.report(frame)
    assert hitrate.report(frame, labels={"POSITIVE": 1, "NEGATIVE": 0}).tables[0].hits == 2
    marks = pd.get_dummies(frame["best"].map({1: "POSITIVE", 0: "NEGATIVE"}))
    assert hitrate.report(frame.drop(columns="best").join(marks), best=marks.columns).tables[0].hits == 2
