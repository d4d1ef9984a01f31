import re
import tempfile
from importlib.util import find_spec
from itertools import islice
from random import Random

import pytest

from hitrate.doors.cli import demo
from hitrate.doors.cli.demo_questions import demo_questions
from tests.support.common import require
from tests.support.providers import favours_first

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture(autouse=True)
def scratch_folder(monkeypatch, tmp_path, database):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.slow
def test_the_demo_runs_the_loop_on_a_real_model_and_leaves_the_users_ledger_alone(cli, monkeypatch):
    require(find_spec("transformers"), "the `local` extra")
    monkeypatch.setenv("HITRATE_JUDGE", "local:HuggingFaceTB/SmolLM2-135M-Instruct")
    ran = cli("demo", "--questions", 6)
    assert ran.status == 0, ran.err
    assert "SmolLM2-135M-Instruct@" in ran.out
    assert "6 with an outcome" in ran.out
    assert "No decisions" in cli("bins").out
    monkeypatch.setenv("HITRATE_DATABASE_URL", re.search(r"HITRATE_DATABASE_URL=(\S+)", ran.out)[1])
    assert "6 with an outcome" in cli("bins").out


def test_the_demo_says_why_a_judge_failed_and_shows_no_table(cli, monkeypatch, provider):
    provider.path = "/elsewhere"
    for name, value in provider.variables.items():
        monkeypatch.setenv(name, value)
    ran = cli("demo")
    assert (ran.status, ran.out) == (1, "")
    assert "404" in ran.err


def test_a_slow_demo_stops_and_says_so_unless_it_was_told_how_many_to_ask(cli, monkeypatch, provider):
    provider.mind = favours_first
    for name, value in provider.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(demo, "_ASKING_SECONDS", 0)
    ran = cli("demo")
    assert "Time is up after 2 questions" in ran.err
    assert "2 with an outcome" in ran.out
    assert "4 with an outcome" in cli("demo", "--questions", 4).out


def test_the_right_answer_is_as_often_first_as_second():
    questions = list(islice(demo_questions(Random(1)), 600))
    assert all(question.options.count(question.best) == 1 for question in questions)
    assert 260 < sum(question.options[0] == question.best for question in questions) < 340
