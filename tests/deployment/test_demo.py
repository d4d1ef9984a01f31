import re
import tempfile
from importlib.util import find_spec
from itertools import islice
from random import Random

import pytest

from hitrate.doors.cli import demo
from hitrate.doors.cli.demo_tickets import QUEUES, demo_tickets
from tests.learning.conftest import embedder  # noqa: F401
from tests.support.common import require
from tests.support.providers import favours_first

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture(autouse=True)
def scratch_folder(monkeypatch, tmp_path, database):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.slow
@pytest.mark.usefixtures("embedder")
def test_the_demo_earns_auto_with_a_wide_margin(cli, monkeypatch):
    monkeypatch.delenv("HITRATE_JUDGE", raising=False)
    ran = cli("demo", "--questions", demo._TICKETS * 2 // 3)
    assert ran.status == 0, ran.err
    assert "made up" in ran.out
    assert "a higher score does mean a likelier hit" in ran.out
    saved = re.search(r"Work saved: (\d+ of \d+)", ran.out)[1]
    monkeypatch.setenv("HITRATE_DATABASE_URL", re.search(r"HITRATE_DATABASE_URL=(\S+)", ran.out)[1])
    assert f"{saved} live decisions needed no person" in cli("savings").out


@pytest.mark.slow
def test_the_demo_runs_the_loop_on_a_real_model_and_leaves_the_users_ledger_alone(cli, monkeypatch):
    require(find_spec("transformers"), "the `local` extra")
    ran = cli("demo", "--judge", "local:HuggingFaceTB/SmolLM2-135M-Instruct", "--questions", 2)
    assert ran.status == 0, ran.err
    assert "SmolLM2-135M-Instruct@" in ran.out
    assert "2 with an outcome" in ran.out
    assert "No decisions" in cli("bins").out
    monkeypatch.setenv("HITRATE_DATABASE_URL", re.search(r"HITRATE_DATABASE_URL=(\S+)", ran.out)[1])
    assert "2 with an outcome" in cli("bins").out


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


def test_no_ticket_comes_twice_and_some_fit_several_queues():
    tickets = list(islice(demo_tickets(Random(1)), 5_000))
    assert len({ticket.text for ticket in tickets}) == len(tickets)
    assert {ticket.queue for ticket in tickets} == set(QUEUES)
    assert {ticket.queue for ticket in tickets if "to change my address" in ticket.text} == {
        "account",
        "billing",
        "delivery",
    }
