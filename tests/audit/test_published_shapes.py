"""Files in the shapes that people publish, through `report` and through `import`."""

import gzip
import io
import json
import math
import shlex
from pathlib import Path

import polars as pl
import pytest

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def labelled(**scores):
    return [{"label": label, "score": score} for label, score in scores.items()]


def harness_sample(doc_id, target, likelihoods, acc):
    """As lm-evaluation-harness saves one with --log_samples, which writes responses and the target as text."""
    responses = [[str(value), "False"] for value in likelihoods]
    sample = {"doc_id": doc_id, "doc": {"question": "?"}, "target": str(target), "resps": [[r] for r in responses]}
    return sample | {"filtered_resps": responses, "filter": "none", "acc": acc}


def inspect_sample(number, chance, grade):
    choice = {"logprobs": {"content": [{"token": "A", "logprob": math.log(chance), "top_logprobs": None}]}}
    output = {"model": "m", "choices": [choice]}
    return {"id": number, "epoch": 1, "target": "A", "output": output, "scores": {"match": {"value": grade}}}


def langfuse_trace(number, confidence, scores):
    """A row of the traces table's export, in which each score's name is a column that lists its values."""
    trace = {"id": f"t{number}", "timestamp": "2026-03-01T10:00:00.000Z", "name": "triage", "version": None}
    return trace | {"output": json.dumps({"confidence": confidence}), "metadata": {"team": "web"}, "was_right": scores}


CLASSES = "truth,p_billing,p_login,p_other\nbilling,.8,.1,.1\nlogin,.2,.7,.1\nother,.5,.2,.3\nother,.05,.05,.9\n"
HARNESS = lines(
    harness_sample(0, 1, [-2.0, -1.0, -4.0], 1.0),
    harness_sample(1, 2, [-10.0, -13.0, -12.0], 0.0),
    harness_sample(2, 0, [-0.5, -3.5, -3.5], 1.0),
)
TRACES = [langfuse_trace(1, 0.9, [1]), langfuse_trace(2, 0.6, [0]), langfuse_trace(3, 0.5, None)]
TRACES_CSV = pl.DataFrame(
    [{k: v if isinstance(v, str | None) else json.dumps(v) for k, v in t.items()} for t in TRACES]
)
LANGFUSE = "--map ref=id,category=name,decided_at=timestamp,confidence=output.confidence,correct=was_right.0"
INSPECT = (
    "--array samples --ref {id}:{epoch} --scale log "
    "--map judge=output.model,correct=scores.match.value,confidence=output.choices.0.logprobs.content.0.logprob"
)
LOG = {"version": 2, "eval": {"task": "t"}, "samples": [inspect_sample(1, 0.9, "C"), inspect_sample(2, 0.6, "I")]}
ODDS = math.log(4)
# The file, its flags, and its n, hit rate, mean confidence and Brier score.
SHAPES = {
    "just over one": (
        "p,ok\n1.00001,1\n0.72,0\n1.00001,1\n1.000004,1\n0.55,0\n0.93,1\n",
        "--map confidence=p,correct=ok",
        (6, 0.666667, 0.866667, 0.137633),
    ),
    "class columns": (CLASSES, "--map probabilities=p_*,best=truth", (4, 0.75, 0.725, 0.0975)),
    "spaced class columns": (
        CLASSES.replace("p_", "P "),
        "--map probabilities=p_*,best=truth",
        (4, 0.75, 0.725, 0.0975),
    ),
    "listed class columns": (
        CLASSES.replace("p_", ""),
        "--map probabilities=billing,login,other,best=truth",
        (4, 0.75, 0.725, 0.0975),
    ),
    "label scores": (
        lines(
            {"gold": "joy", "out": labelled(joy=0.7, anger=0.2, fear=0.1)},
            {"gold": "fear", "out": labelled(anger=0.6, fear=0.3, joy=0.1)},
        ),
        "--map probabilities=out,best=gold",
        (2, 0.5, 0.65, 0.225),
    ),
    "named scores": (
        lines({"gold": "joy", "out": {"joy": 0.7, "fear": 0.3}}, {"gold": "joy", "out": {"anger": 0.6, "joy": 0.4}}),
        "--map probabilities=out,best=gold",
        (2, 0.5, 0.65, 0.225),
    ),
    "harness": (
        HARNESS,
        "--map probabilities=filtered_resps.*.0,correct=acc --scale log",
        (3, 0.666667, 0.819541, 0.268996),
    ),
    "harness by target": (
        HARNESS,
        "--map probabilities=filtered_resps.*.0,best=target --index-from 0 --scale log",
        (3, 0.666667, 0.819541, 0.268996),
    ),
    "python lists": (
        """choices,picked,answer,confidence\n"['tea', 'coffee']",A,A,0.9\n['bus' 'train'],B,A,0.6\n"""
        """"['oak', ""cat's-tail""]",B,B,0.8\n""",
        "--map options=choices,choice=picked,best=answer",
        (3, 0.666667, 0.766667, 0.136667),
    ),
    "words": (
        "sure,right\nhigh,1\nHigh,1\nmedium,0\nlow,0\n",
        "--map confidence=sure,correct=right --words high=0.9,medium=0.6,low=0.3",
        (4, 0.5, 0.675, 0.1175),
    ),
    "one logit": (
        f"z,y\n{ODDS},1\n{-ODDS},1\n-800,0\n",
        "--map confidence=z,best=y --scale logit --positive 1",
        (3, 2 / 3, 2.6 / 3, 0.68 / 3),
    ),
    "class logits": (
        f"z0,z1,y\n900,{900 + ODDS},1\n0,{-ODDS},1\n",
        "--map probabilities=z*,best=y --scale logit",
        (2, 0.5, 0.8, 0.34),
    ),
    "forecast": (
        "chance,rained\n0.9,yes\nNA,no\n0.2,no\n0.3,yes\n",
        "--map confidence=chance,best=rained --positive yes --missing NA",
        (3, 2 / 3, 0.8, 0.18),
    ),
    "langfuse": (lines(*TRACES), LANGFUSE, (2, 0.5, 0.75, 0.185)),
    "langfuse csv": (TRACES_CSV.write_csv(), LANGFUSE, (2, 0.5, 0.75, 0.185)),
}


def frame(text):
    return (pl.read_ndjson if text.startswith("{") else pl.read_csv)(text.encode())


def parquet(text):
    frame(text).write_parquet(file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "as it is": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "parquet": parquet,
    "array": lambda text: json.dumps(frame(text).to_dicts(), indent=1).encode(),
}


def figures(ran):
    assert ran.status == 0, ran.err
    [table] = json.loads(ran.out)["tables"]
    return pytest.approx(tuple(table[name] for name in ("n", "hit_rate", "mean_confidence", "brier")), abs=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_gives_its_figures_in_every_format_and_through_both_commands(cli, shape):
    text, flags, expected = SHAPES[shape]
    for name, write in FORMS.items():
        Path(name).write_bytes(write(text))
        assert expected == figures(cli("report", name, "--json", *flags.split()))
    # Each format is imported with some of the shapes.
    assert cli("import", list(FORMS)[list(SHAPES).index(shape) % len(FORMS)], *flags.split()).status == 0
    assert expected == figures(cli("report", "--json"))


@pytest.mark.parametrize("indent", [None, 2])
def test_an_inspect_log_is_read_once_its_array_is_named(cli, indent):
    Path("log.json").write_text(json.dumps(LOG, indent=indent))
    assert "--array samples" in cli("report", "log.json").err
    assert figures(cli("report", "log.json", "--json", *INSPECT.split())) == (2, 0.5, 0.75, 0.185)


def test_rows_whose_score_is_named_as_missing_are_counted(cli):
    Path("rows").write_text("ref,confidence,correct\na,NA,1\n,NA,\nb,0.9,1\n")
    assert "Skipped 2 rows whose score is missing" in cli("report", "rows", "--missing", "NA").err
    assert "2 skipped (the score is missing)" in cli("import", "rows", "--missing", "NA").out
    assert cli("report", "rows").status == 1


@pytest.mark.parametrize("shape", ["just over one", "class columns", "harness"])
@pytest.mark.parametrize("flags", [[], ["--map", "confidence=absent"]])
def test_the_flags_that_a_refusal_suggests_give_the_right_figures(cli, shape, flags):
    text, _, expected = SHAPES[shape]
    Path("rows").write_text(text)
    refused = cli("report", "rows", *flags)
    assert (refused.status, refused.out) == (1, "")
    suggested = " ".join(refused.err.split()).partition("suggest ")[2].partition(" (check")[0]
    assert expected == figures(cli("report", "rows", "--json", *shlex.split(suggested)))


def test_a_column_called_answer_is_free_text_beside_a_score_only_when_it_is_mapped(cli):
    Path("rows").write_text("confidence,answer,latency_ms,correct\n0.9,Paris,1.5,1\n")
    assert json.loads(cli("import", "rows", "--json").out)["ignored_columns"] == ["answer", "latency_ms"]
    ran = cli("import", "rows", "--json", "--project", "text", "--map", "answer=answer,latency_ms=")
    assert (json.loads(ran.out)["decisions"], json.loads(ran.out)["ignored_columns"]) == (1, ["latency_ms"])


def test_an_outcome_column_is_suggested_and_not_used(cli):
    Path("rows").write_text("confidence,is_correct\n0.9,1\n")
    ran = cli("report", "rows", "--json")
    assert ("--map correct=is_correct" in ran.err, json.loads(ran.out)["tables"][0]["n"]) == (True, 0)


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (gzip.compress(CLASSES.encode())[:-9], "", "not a whole gzip"),
        (parquet(CLASSES)[:-20], "", "table cannot be read"),
        (HARNESS.encode(), "--map probabilities=filtered_resps.*.0,correct=acc", "--scale log"),
        (HARNESS.encode(), "--map confidence=acc,best=doc.answer", "no row has a value there"),
        (b"confidence\n-0.1\n-0.7\n-2\n", "", "--scale log"),
        (b"confidence\n2.5\n", "--scale log", "--scale logit"),
        (b"confidence\nhigh\n", "", "--words"),
        (b"confidence\nhigh\n", "--words high=9", "from 0 to 1"),
        (b"confidence\n1.01\n", "", "not a number from 0 to 1"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_cause(cli, content, flags, cause):
    Path("rows").write_bytes(content)
    ran = cli("report", "rows", *flags.split())
    assert (ran.status, cause in " ".join(ran.err.split())) == (1, True), ran.err


def test_a_file_is_binned_by_confidence_unless_it_has_or_asks_for_separations(cli):
    def scale(*flags):
        [table] = json.loads(cli("report", "rows", "--json", *flags).out)["tables"]
        return table["scale"], [bin["lo"] for bin in table["bins"] if bin["n"]]

    Path("rows").write_text('probabilities,correct\n"[0.8, 0.2]",1\n')
    assert (scale(), scale("--score", "separation")) == (("confidence", [0.8]), ("separation", [0.6]))
    Path("rows").write_text("confidence,separation,correct\n0.8,0.6,1\n")
    assert (scale("--score", "confidence"), scale()) == (("confidence", [0.8]), ("separation", [0.6]))
