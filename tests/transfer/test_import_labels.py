"""Ordinary files whose scores or labels mean something else than they seem to."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.parametrize("database", ["sqlite"])

FRAUD = "p,flagged,fraud\n0.02,0,0\n0.05,0,0\n0.10,0,0\n0.20,0,0\n0.40,0,1\n0.60,1,0\n0.90,1,1\n0.95,1,1\n"
WORDS = FRAUD.replace(",0", ",ham").replace(",1", ",spam")
RATINGS = "confidence,correct\n9,1\n8,0\n10,1\n9,0\n7,1\n8,0\n9,1\n10,0\n"
TRUTHS = "choice,best,confidence\nTrue,1,0.9\nFalse,0,0.8\nTrue,1.0,0.7\nTrue,0,0.6\n"
ALL = ["--map", "confidence=p,choice=flagged,best=fraud"]
NO_CHOICE = ["--map", "confidence=p,best=fraud"]
COLOURS = ["red", "green", "blue"]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def indexed(options, first=0):
    return lines(
        {"options": options, "probabilities": [0.1, 0.8, 0.1], "best": first + 1},
        {"options": options, "probabilities": [0.7, 0.2, 0.1], "best": first},
    )


@pytest.fixture
def run(cli):
    def run(command, text, *flags):
        Path("rows").write_text(text, "utf-8")
        return cli(command, "rows", *flags)

    return run


def figures(ran):
    assert ran.status == 0, ran.err
    [table] = json.loads(ran.out)["tables"]
    return pytest.approx([value(table[name]) for name in ("n", "hit_rate", "mean_confidence", "brier")])


def value(figure):
    return figure["value"] if isinstance(figure, dict) else figure


NUMBERED_CHOICES = lines(*({"options": COLOURS, "choice": i, "best": 0, "confidence": 0.5} for i in (0, 2)))
REFUSED = {
    "one class": (FRAUD, ALL, "--positive"),
    "one class and no choice": (FRAUD, NO_CHOICE, "--positive"),
    "one class in words": (WORDS, ALL, "--positive"),
    "a low threshold": ("p,flagged,fraud\n0.01,0,0\n0.02,0,0\n0.2,1,0\n0.3,1,1\n", ALL, "--positive"),
    "a stray label": (FRAUD + "0.03,0,NA\n", ALL, "--positive"),
    "never flagged": ("p,flagged,fraud\n0.01,0,0\n0.02,0,0\n0.2,0,0\n0.3,0,1\n", ALL, "--positive"),
    "no such class": (WORDS, [*ALL, "--positive", "1"], "one class of two"),
    "ratings": (RATINGS, [], "--scale 10"),
    "ratings as percentages": (RATINGS, ["--percent"], "--scale 10"),
    "ratings past the scale": (RATINGS, ["--scale", "5"], "--scale 10"),
    "ratings sorted": ("confidence\n" + "1\n" * 1500 + "2\n3\n", [], "--scale 10"),
    "fractions with a scale": (TRUTHS, ["--scale", "10"], "Leave --scale off"),
    "no scale": (RATINGS, ["--scale", "nan"], "--scale takes"),
    "numbered answers": (indexed(COLOURS), [], "--index-from"),
    "numbered answers among numbers": (indexed(["1", "5", "7"]), [], "--index-from"),
    "numbered choices": (NUMBERED_CHOICES, [], "--index-from"),
    "two vocabularies": ("choice,best,confidence\nA,model_a,0.9\nB,model_b,0.8\n", [], "no choice is ever among"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_would_give_wrong_figures_is_refused_whole(run, cli, name):
    text, flags, advice = REFUSED[name]
    for command in ("report", "import"):
        ran = run(command, text, *flags)
        assert (ran.status, advice in ran.err, ran.out) == (1, True, "")
    assert json.loads(cli("bins", "--json").out)["tables"] == []


FRAUD_FIGURES = [8, 0.75, 0.835, 0.098175]
READ = {
    "positive": (FRAUD, [*ALL, "--positive", "1"], FRAUD_FIGURES),
    "positive and no choice": (FRAUD, [*NO_CHOICE, "--positive", "1"], FRAUD_FIGURES),
    "positive as a truth value": (FRAUD, [*NO_CHOICE, "--positive", "True"], FRAUD_FIGURES),
    "positive in words": (WORDS, [*NO_CHOICE, "--positive", "Spam"], FRAUD_FIGURES),
    "positive among options": (WORDS, [*ALL, "--positive", "spam", "--set", 'options=["ham","spam"]'], FRAUD_FIGURES),
    "as written": (FRAUD, [*ALL, "--as-written"], [8, 0.75, 0.4025, 0.480675]),
    "ratings": (RATINGS, ["--scale", "10"], [8, 0.5, 0.875, 0.4]),
    "truth values against digits": (TRUTHS, [], [4, 0.75, 0.75, 0.125]),
    "digits against truth values": (TRUTHS, ["--map", "choice=best,best=choice"], [4, 0.75, 0.75, 0.125]),
    "truth values as options": (TRUTHS, ["--set", 'options=["True","False"]'], [4, 0.75, 0.75, 0.125]),
    "from 0": (indexed(COLOURS), ["--index-from", "0"], [2, 1, 0.75, 0.065]),
    "from 1": (indexed(["2", "1", "0"], 1), ["--index-from", "1"], [2, 1, 0.75, 0.065]),
    "numbered choices": (NUMBERED_CHOICES, ["--index-from", "0"], [2, 0.5, 0.5, 0.25]),
}


@pytest.mark.parametrize("name", READ)
def test_a_file_gives_the_right_figures_in_a_report_and_once_imported(run, cli, name):
    text, flags, expected = READ[name]
    assert figures(run("report", text, *flags, "--json")) == expected
    assert run("import", text, *flags).status == 0
    assert figures(cli("report", "--json")) == expected


@pytest.mark.parametrize(
    ("choices", "answers"), [("1 0 1", "1.0 0.0 0.0"), ("1.0 0.0 1.0", "1 0 0"), ("True False True", "1 0 0.0")]
)
def test_outcomes_in_a_file_of_their_own_may_spell_the_classes_another_way(run, cli, choices, answers):
    run("import", "ref,choice,confidence\n" + "".join(f"{i},{one},0.9\n" for i, one in enumerate(choices.split())))
    assert run("import", "ref,best\n" + "".join(f"{i},{one}\n" for i, one in enumerate(answers.split()))).status == 0
    assert json.loads(cli("bins", "--json").out)["tables"][0]["hits"] == 2


def test_outcomes_in_a_file_of_their_own_are_checked_against_their_decisions(run, cli):
    run("import", lines(*({"ref": ref, "options": COLOURS, "probabilities": [0.1, 0.8, 0.1]} for ref in "ab")))
    assert "no choice is ever among" in run("import", "ref,best\na,vert\nb,rouge\n").err
    assert "--index-from" in run("import", "ref,best\na,1\nb,0\n").err
    assert run("import", "ref,best\na,1\nb,0\n", "--index-from", "0").status == 0
    assert figures(cli("report", "--json")) == [2, 0.5, 0.8, 0.34]


@pytest.mark.parametrize("ids", [["B", "A"], ["O", "A", "B", "AB"]])
@pytest.mark.parametrize("as_text", [False, True])
def test_an_export_imports_where_options_are_named_like_letters(cli, api, ids, as_text):
    options = ids if as_text else [{"id": name, "description": f"Group {name}"} for name in ids]
    for place in range(len(ids)):
        chances = [float(other == place) for other in range(len(ids))]
        api.record(ref=f"r{place}", options=options, probabilities=chances)
        api.report_outcome(ref=f"r{place}", **({"correct": place == 0} if as_text else {"best": "A"}))
    cli("export", "-o", "all.csv")
    assert cli("import", "all.csv").status == 0
    assert cli("import", "all.csv", "--project", "copy").status == 0
    assert figures(cli("report", "--project", "copy", "--json")) == [len(ids), 1 / len(ids), 1, 1 - 1 / len(ids)]


def test_a_column_called_id_is_no_outcome_id_and_corrections_may_be_imported_twice(run, api):
    api.record(ref="a", confidence=0.9)
    api.report_outcome(ref="a", correct=True)
    assert "Ignored columns: id." in run("import", "id,ref,correct\n7,a,1\n").err
    corrections = "outcome_id,ref,correct,correction\nc1,a,0,1\nc2,a,1,1\nc3,a,0,1\n"
    for stored in (3, 0):
        ran = run("import", corrections, "--json")
        assert (ran.status, json.loads(ran.out)["stored"], api.table()["hits"]) == (0, stored, 0)


@pytest.mark.parametrize("values", ["0", "01", "10", "010", "101"])
def test_corrections_with_no_ids_change_nothing_the_second_time(run, api, values):
    job_id = api.record(ref="a", confidence=0.9)["job_id"]
    api.report_outcome(ref="a", correct=True)
    corrections = "ref,correct,correction\n" + "".join(f"a,{one},1\n" for one in values)
    run("import", corrections)
    outcome = api.get_result(job_id)["outcome"]
    assert json.loads(run("import", corrections, "--json").out)["stored"] == 0
    assert api.get_result(job_id)["outcome"] == outcome
