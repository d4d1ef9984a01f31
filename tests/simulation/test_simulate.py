import csv
import json
from datetime import UTC, datetime, timedelta
from io import BytesIO
from itertools import islice
from random import Random

import pytest

from hitrate.domain.errors import Invalid, TooLarge
from hitrate.doors.cli.demo_tickets import demo_tickets
from hitrate.files.import_models import FileOptions
from hitrate.simulation import cases
from hitrate.simulation.cases import read_cases
from hitrate.simulation.curve import Result, curve_of
from hitrate.simulation.schedule import batches_of
from tests.learning.conftest import embedder  # noqa: F401

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
START = datetime(2025, 1, 1, tzinfo=UTC)


def write(path, headings, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([headings, *rows])
    return path


def simulated(cli, *arguments):
    ran = cli("simulate", *arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def read(admin, text, **keywords):
    return read_cases(admin, BytesIO(text.encode()), FileOptions(), **keywords)


@pytest.fixture
def scores(tmp_path):
    """Two rows in three are sure and right. The others are unsure, and right half of the time."""
    rows = [(0.995, True) if n % 3 else (0.6, n % 2 == 0) for n in range(900)]
    return write(tmp_path / "<b>scores.csv", ["p", "correct"], rows)


@sqlite_only
def test_a_files_own_scores_earn_auto_and_only_owed_answers_are_revealed(cli, scores, tmp_path):
    flags = ["--map", "confidence=p", "--batch", 50, "--review-minutes", 6, "--html", tmp_path / "page.html"]
    result = simulated(cli, scores, *flags)
    overall, savings = result["overall"], result["savings"]
    assert (overall["last"], overall["wrong"], overall["hit_rate"]) == (900, 0, pytest.approx(5 / 6))
    assert 200 < overall["automated"] == savings["saved"] == 900 - result["revealed"]
    assert savings["hours_saved"] == pytest.approx(overall["automated"] / 10)
    assert savings["spot_checks"] > 0
    assert result["first_auto"] > 150
    assert sum(part["automated"] for part in result["curve"]) == overall["automated"]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert "&lt;b&gt;scores.csv" in page
    assert "<b>" not in page
    assert "No decisions" in cli("bins").out


@sqlite_only
def test_the_true_error_counts_misses_that_the_ledger_never_saw(cli, tmp_path):
    file = write(tmp_path / "fall.csv", ["confidence", "correct"], [(0.995, n < 500) for n in range(600)])
    result = simulated(cli, file, "--order", "file", "--batch", 100)
    assert result["overall"]["wrong"] == result["curve"][-1]["wrong"] + result["curve"][-2]["wrong"] > 50
    assert result["savings"]["known_escapes"] == 0


@sqlite_only
def test_a_stricter_rule_automates_nothing_and_says_why(cli, scores):
    ran = cli("simulate", scores, "--map", "confidence=p", "--batch", 150, "--max-error", 0.001)
    assert "max_error 0.001" in ran.out
    assert "Nothing got auto" in ran.out


@sqlite_only
@pytest.mark.usefixtures("embedder")
def test_the_learned_judge_is_the_default_and_is_scored_before_it_learns(cli, tmp_path):
    """The labels say nothing of the tickets, so the judge can be right only by learning."""
    tickets = (ticket for ticket in demo_tickets(Random(1)) if ticket.kind == "plain")
    codes = {"billing": "B", "delivery": "C", "account": "A"}
    rows = list(islice(((ticket.text, codes[ticket.queue]) for ticket in tickets if ticket.queue in codes), 100))
    file = write(tmp_path / "tickets.csv", ["text", "queue"], rows)
    result = simulated(cli, file, "--map", "task=text,best=queue", "--batch", 50)
    assert result["judges"][0].startswith("learned@")
    before, after = (part["hit_rate"] for part in result["curve"])
    assert before < 0.6 < 0.8 < after


@sqlite_only
def test_bad_rows_are_named_and_counted_and_the_file_is_never_overwritten(cli, tmp_path):
    rows = [(0.9, "true", "learned@abc123"), (0.9, "perhaps", ""), (0.8, "", "")]
    file = write(tmp_path / "some.csv", ["confidence", "correct", "judge"], rows)
    ran = cli("simulate", file, "--json")
    result = json.loads(ran.out)
    assert (ran.status, result["overall"]["last"], result["rejected"], result["unanswered"]) == (1, 1, 1, 1)
    assert "Line 3" in ran.err
    assert "would overwrite" in cli("simulate", file, "--html", file).err


def test_options_are_the_answers_of_each_category_unless_they_are_given(admin):
    text = "task,best,category\na,Yes,one\nb,no,one\nc,yes,one\nd,red,two\ne,blue,two\n"

    def offered(**keywords):
        return {case.category: [o.id for o in case.options] for case in read(admin, text, **keywords).cases}

    assert offered() == {"one": ["Yes", "no"], "two": ["blue", "red"]}
    assert offered(offered=["x", "y"]) == {"one": ["x", "y"], "two": ["x", "y"]}


def test_a_judge_is_asked_in_place_of_the_files_scores(admin):
    text = "task,choice,confidence,best\na,x,0.9,x\nb,x,0.8,y\n"
    assert [case.hit for case in read(admin, text, order="file").cases] == [True, False]
    assert [case.best for case in read(admin, text, judged=True, order="file").cases] == ["x", "y"]


def test_a_sorted_file_is_shuffled_and_a_timed_one_goes_by_its_times(admin):
    def order(labels):
        return read(admin, "task,best\n" + "".join(f"task {n},{label}\n" for n, label in enumerate(labels))).order

    labels = Random(1).choices("xyz", k=90)
    assert (order(labels), order(sorted(labels))) == ("file", "random")
    timed = read(admin, "task,best,decided_at\nlate,x,2025-02-01\nearly,y,2025-01-01\n")
    assert [case.task for case in timed.cases] == ["early", "late"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,best\na,x\n", "task"),
        ("task,label\na,x\n", "No row says what was right"),
        ("task,best\na,x\nb,x\n", "needs 2 to 1,000 options"),
    ],
)
def test_an_unfit_file_is_refused_with_the_cause(admin, text, cause):
    with pytest.raises(Invalid, match=cause):
        read(admin, text)


def test_a_file_past_the_limit_is_refused(admin, monkeypatch):
    monkeypatch.setattr(cases, "MOST_ROWS", 2)
    with pytest.raises(TooLarge):
        read(admin, "task,best\na,x\nb,y\nc,x\n")


def test_batches_hold_every_case_once_and_never_span_more_than_a_day():
    dense = [START + timedelta(minutes=n) for n in range(3_000)]
    parts = list(batches_of(dense, None))
    assert [time for part in parts for time in dense[part]] == dense
    assert all(part.stop - part.start <= max(10, part.start / 50) for part in parts)
    assert len(list(batches_of([START + timedelta(weeks=n) for n in range(8)], 10))) == 8


def test_the_curve_counts_errors_among_the_automated_only():
    first, second = curve_of([Result(False, False)] * 50 + [Result(True, True)] * 45 + [Result(False, True)] * 5)
    assert (first.hit_rate, first.wrong, first.error) == (0, 0, None)
    assert (second.first, second.last, second.wrong, second.error) == (51, 100, 5, 0.1)
