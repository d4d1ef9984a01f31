"""The flags that a file's columns suggest are enough to read it."""

import json
import math
import shlex
import sys
from pathlib import Path

import pytest

from tests.audit.test_published_shapes import FORMS, LOG, TRACES_CSV, figures, harness_sample, labelled, lines

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

pytestmark = pytest.mark.parametrize("database", ["sqlite"])

# Every file has a hit at 0.9 and a miss at 0.6.
RIGHT = (2, 0.5, 0.75, 0.185)
FILES = {
    "out of fold": "ID,Actual_Churn,OOF_p_churn\n1,0,0.1\n2,0,0.6\n",
    "label is the choice": "id,label,probability,groundtruth\na,0,0.1,0\nb,1,0.6,0\n",
    "named by its maker": "date,Logistic,obs\n1 May,0.9,1\n2 May,0.6,0\n3 May,NA,1\n",
    "empty forecast": "forecast_prob,winflag\n0.9,1\n0.6,0\n,1\n",
    "points and a tie": "elo_prob1,score1,score2,result1\n0.9,48,0,1\n0.6,3,7,0\n0.5,7,7,0.5\n",
    "yes or no": "chance,outcome\n0.9,Yes\n0.6,No\n",
    "percent": "confidence_pct,is_correct\n90,1\n60,0\n",
    "three ways": "prob1,prob1_outcome,probtie,probtie_outcome,prob2,prob2_outcome\n.9,1,.05,0,.05,0\n.1,0,.3,1,.6,0\n",
    "one-hot": "Red_Probability,Blue_Probability,Red_Won,Blue_Won\n0.9,0.1,1,0\n0.6,0.4,0,1\n",
    "MMLU": "0,1,2,3,m_correct,m_choiceA_probs,m_choiceB_probs\nQ?,4,5,A,True,0.9,0.1\nR?,6,7,B,False,0.6,0.4\n",
    "classes in percent": "truth,prob_cat,prob_dog\ncat,90,10\ndog,60,40\n",
    "letters among all tokens": "answer,prob_A,prob_B\nA,0.45,0.05\nB,0.3,0.2\n",
    "tuples": 'label,probs\n0,"(0.9, 0.1)"\n1,"(0.6, 0.4)"\n',
    "an option ruled out": lines(
        {"label": 0, "logprobs": [math.log(0.9), math.log(0.1), -math.inf]},
        {"label": 1, "logprobs": [math.log(0.6), math.log(0.4), -math.inf]},
    ),
    "bare class names": "cat,dog,species\n0.9,0.1,cat\n0.6,0.4,dog\n",
    "another model": "prob,rival_guess,rival_correct,target\n0.9,1,1,1\n0.4,1,1,1\n",
    "Langfuse": TRACES_CSV.write_csv(),
    "pipeline": "text,true_label,label,score\nx,0,LABEL_0,0.9\ny,0,LABEL_1,0.6\n",
    "pipeline, all classes": lines(
        {"label": 0, "output": labelled(LABEL_0=0.9, LABEL_1=0.1)},
        {"label": 0, "output": labelled(LABEL_1=0.6, LABEL_0=0.4)},
    ),
    "pipeline, top two": lines(
        {"gold": "joy", "output": labelled(joy=0.9, fear=0.05)},
        {"gold": "joy", "output": labelled(fear=0.6, joy=0.1)},
    ),
    "zero-shot": lines(
        {"labels": ["art", "law"], "scores": [0.9, 0.1], "gold": "art"},
        {"labels": ["law", "art"], "scores": [0.6, 0.4], "gold": "art"},
    ),
    "harness, one likelihood": lines(
        harness_sample(0, " cat", [math.log(0.9)], 1), harness_sample(1, " dog", [math.log(0.6)], 0)
    ),
    "harness, numbered from 1": lines(
        harness_sample(0, 1, [math.log(0.9), math.log(0.1)], 1), harness_sample(1, 2, [math.log(0.6), math.log(0.4)], 0)
    ),
}


def suggested(ran):
    return shlex.split(" ".join(ran.err.split()).partition("suggest ")[2].partition(" (check")[0])


@pytest.mark.parametrize("name", FILES)
def test_the_suggested_flags_give_the_right_figures_through_both_commands(cli, name):
    Path("rows").write_text(FILES[name])
    flags = suggested(cli("import", "rows"))
    assert figures(cli("report", "rows", "--json", *flags)) == RIGHT, flags
    assert cli("import", "rows", *flags).status == 0
    assert figures(cli("report", "--json")) == RIGHT


@pytest.mark.parametrize("form", ["parquet", "array"])
@pytest.mark.parametrize("name", ["out of fold", "one-hot", "pipeline, all classes"])
def test_typed_files_get_the_same_suggestion(cli, name, form):
    Path("text").write_text(FILES[name])
    Path("typed").write_bytes(FORMS[form](FILES[name]))
    assert (flags := suggested(cli("report", "typed"))) == suggested(cli("report", "text"))
    assert figures(cli("report", "typed", "--json", *flags)) == RIGHT


def test_a_log_of_generated_text_gets_no_suggestion(cli):
    Path("rows").write_text(lines({"target": "4", "filtered_resps": ["It is 4."], "exact_match": 1.0}))
    refused = cli("report", "rows")
    assert (refused.status, suggested(refused)) == (1, [])


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_eval_log_of_inspect_is_read_with_the_last_run_of_each_sample(cli, method):
    with zipfile.ZipFile("log.eval", "w", method) as log:
        log.writestr("header.json", "{}")
        log.writestr("samples/1_epoch_1.json", json.dumps(LOG["samples"][1]))
        log.writestr("samples/2_epoch_1.json", json.dumps(LOG["samples"][1]))
        with pytest.warns(UserWarning, match="Duplicate name"):
            log.writestr("samples/1_epoch_1.json", json.dumps(LOG["samples"][0]))
    flags = suggested(cli("report", "log.eval"))
    assert figures(cli("report", "log.eval", "--json", *flags)) == RIGHT
    assert cli("import", "log.eval", *flags).status == 0
    Path("cut.eval").write_bytes(Path("log.eval").read_bytes()[:-30])
    assert "not a whole" in cli("report", "cut.eval").err


@pytest.mark.parametrize(
    ("declared", "method", "cause"),
    [
        (2**30, zipfile.ZIP_ZSTANDARD, "Sample 1 is past the limit of 256 MiB"),
        (10, zipfile.ZIP_ZSTANDARD, "not a whole"),
        (10, zipfile.ZIP_BZIP2, "neither Deflate nor Zstandard"),
    ],
)
def test_a_sample_of_an_eval_log_is_refused_by_the_size_that_it_declares(cli, declared, method, cause):
    with zipfile.ZipFile("log.eval", "w", method) as log:
        log.writestr("header.json", "{}")
        log.writestr("samples/1_epoch_1.json", json.dumps(LOG["samples"][0]))
        log.getinfo("samples/1_epoch_1.json").file_size = declared
    assert cause in " ".join(cli("report", "log.eval").err.split())


def test_probabilities_that_fall_short_name_the_flag_that_divides_them(cli):
    Path("rows").write_text(FILES["letters among all tokens"] + "A,0,0\nA,-1,2\n")
    flags = ["--map", "probabilities=prob_*,best=answer", "--json"]
    assert "0.5. If they are all of the options, divide by that with --scale sum." in cli("report", "rows", *flags).err
    ran = cli("report", "rows", *flags, "--scale", "sum")
    assert ("line 4" in ran.err, "line 5" in ran.err, json.loads(ran.out)["tables"][0]["n"]) == (True, True, 2)


@pytest.mark.parametrize("form", [str.encode, FORMS["parquet"], FORMS["array"]])
def test_an_ignored_prediction_shows_that_the_score_is_the_chance_of_one_class(cli, form):
    rows = "prediction,probability,correct\n" + "ill,0.9,1\nwell,0.1,1\nwell,0.2,1\nill,0.6,0\n"
    Path("rows").write_bytes(form(rows))
    assert figures(cli("report", "rows", "--json", *suggested(cli("report", "rows")))) == (4, 0.75, 0.8, 0.105)
    for command in ("report", "import"):
        refused = cli(command, "rows", "--map", "confidence=probability")
        assert "--map choice=prediction and --positive ill" in " ".join(refused.err.split())
    assert cli("report", "rows", "--map", "confidence=probability", "--as-written").status == 0
    # Low scores that are misses are claims about the choice.
    Path("rows").write_bytes(form(rows.replace("0.1,1", "0.1,0")))
    assert cli("report", "rows", "--map", "confidence=probability").status == 0
