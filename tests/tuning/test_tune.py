"""Tuning, saving and using a judge, on a ledger and a model whose activations are planted."""

import asyncio
from contextlib import ExitStack
from datetime import timedelta
from types import SimpleNamespace

import pytest

from hitrate.decisions.decide import decide
from hitrate.decisions.erase import erase, erase_expired
from hitrate.decisions.text_rules import adopt_text_rules
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import BadSettings, Conflict, Invalid, JudgeUnavailable
from hitrate.domain.judge_config import JudgeConfig, JudgesConfig
from hitrate.domain.question import Question, lettered
from hitrate.domain.requests import DecideRequest
from hitrate.domain.tunings import tuning_key
from hitrate.judges.local import files
from hitrate.judges.local.model import LocalModel
from hitrate.judges.registry import Judges
from hitrate.ledger.judge_memory import JudgeMemory
from hitrate.releases.replay import replay
from hitrate.releases.replay_models import ReplayQuery
from hitrate.settings import CategorySettings
from hitrate.tuning.models import TuneQuery
from hitrate.tuning.tune import tune
from hitrate.wiring import open_ledger
from tests.tuning.planted import PlantedEngine

BASE = "local:planted"
QUIET = SimpleNamespace(waiting=lambda: None, moved=lambda _summary: None)
NEW_QUESTION = Question("Question r1000", lettered(["keep", "drop"]))


@pytest.fixture
def engine(monkeypatch):
    engine = PlantedEngine()
    monkeypatch.setattr(files, "check_installed", lambda: None)
    monkeypatch.setattr(LocalModel, "_load", lambda _self: engine.load())
    return engine


@pytest.fixture
def graded(books, ledger, admin, engine):
    """The refs of 75 questions, on which the planted judge has 50 hits and 25 misses."""
    refs = books.record(75, correct=True, category="mail")
    assert replay(ledger, admin, BASE, ReplayQuery(), QUIET).asked == 75
    return refs


@pytest.fixture
def run(ledger, admin):
    return lambda judge=BASE, **query: tune(ledger, admin, judge, TuneQuery(**query), lambda _done, _total: None)


@pytest.fixture
def ask(settings, clock, admin):
    """Asks a judge as a server would whose hitrate.toml names it."""
    with ExitStack() as stack:

        def ask_one(model, task):
            config = JudgesConfig(default="mine", named={"mine": JudgeConfig(model=model)})
            server = stack.enter_context(open_ledger(settings.model_copy(update={"judges": config}), clock=clock))
            request = DecideRequest(task=task, options=["drop", "keep"], rationale=False)
            return asyncio.run(decide(server, admin, request))

        yield ask_one


def reference(result):
    return result.saved.rpartition("@")[0]


def vector_of(ledger, result):
    return JudgeMemory(ledger.store).read(tuning_key(reference(result).removeprefix("tuned:")))["adjustment"]


def test_a_gain_is_saved_as_a_judge_whose_record_holds_only_new_questions(graded, books, ledger, admin, run, ask):
    result = run()
    assert (result.fitted, result.held_out, result.saved_method) == (38, 37, "probe")
    hit, miss = (ask(reference(result), f"Question r{number}") for number in (1000, 1002))
    assert hit.judge == miss.judge == result.saved
    assert hit.separation > miss.separation
    assert ask(reference(result), "Question r7").judge == ask(BASE, "Question r1000").judge == result.judge

    books.record(5, correct=True)
    replayed = replay(ledger, admin, reference(result), ReplayQuery(), QUIET)
    assert (replayed.judge, replayed.asked, replayed.tuned_on) == (result.saved, 5, 75)


def test_items_that_share_a_text_count_once(books, ledger, admin, engine, run):
    books.record(150, correct=True, item=str, task=lambda place: f"Question r{place // 2}")
    replay(ledger, admin, BASE, ReplayQuery(), QUIET)
    result = run()
    assert result.fitted + result.held_out == 75
    assert replay(ledger, admin, reference(result), ReplayQuery(), QUIET).asked == 0


def test_no_gain_saves_nothing(graded, engine, cli):
    engine.signal = 0
    ran = cli("judge", "tune", "--judge", BASE)
    assert ran.status == 0
    assert "No gain" in ran.out
    assert "tuned:" not in ran.out


def test_too_few_outcomes_are_refused_before_a_model_is_loaded(books, ledger, admin, engine, run):
    books.record(30, correct=True)
    books.record(30, correct=True, task="Question r3")
    replay(ledger, admin, BASE, ReplayQuery(), QUIET)
    ledger.judges.get(BASE).close()
    engine.loads = 0
    with pytest.raises(Invalid, match=r"at least 20 hits and 20 misses\. local:planted has 20 and 10,"):
        run()
    assert engine.loads == 0


@pytest.mark.parametrize("name", ["openai:some-model", "learned", "tuned:some-model"])
def test_only_a_local_language_model_is_tuned(run, name):
    with pytest.raises(Invalid, match="Only one untuned local language model"):
        run(name)


def test_erasure_deletes_the_vector_and_the_untuned_judge_takes_over(graded, books, ledger, admin, run):
    result = run()
    judge = ledger.judges.get(reference(result))
    erase(ledger, admin, ErasureRequest(ref=books.record()[0]))
    assert judge.judge(NEW_QUESTION, explain=False).judge == result.saved
    erase(ledger, admin, ErasureRequest(category="mail"))
    assert vector_of(ledger, result) is None
    assert judge.judge(NEW_QUESTION, explain=False).judge == result.judge
    with pytest.raises(JudgeUnavailable, match="is withdrawn"):
        replay(ledger, admin, reference(result), ReplayQuery(), QUIET)


def test_retention_is_foretold_and_deletes_the_vector(graded, ledger, clock, run):
    adopt_text_rules(ledger.store, {"mail": CategorySettings(retain_text_days=30)})
    result = run()
    assert result.expires_at == clock() + timedelta(days=30)
    assert vector_of(ledger, result) is not None
    clock.advance(days=31)
    erase_expired(ledger)
    assert vector_of(ledger, result) is None


def test_text_that_may_no_longer_be_stored_is_not_used(graded, ledger, run):
    adopt_text_rules(ledger.store, {"mail": CategorySettings(store_text=False)})
    with pytest.raises(Invalid, match="has 0 and 0"):
        run()


def test_an_erasure_at_the_last_moment_stops_the_save(graded, ledger, admin, engine, run):
    reads = []
    engine.on_read = lambda: reads.append(1)
    run()
    last, reads[:] = len(reads), []

    def erase_at_the_last_read():
        reads.append(1)
        if len(reads) == last:
            erase(ledger, admin, ErasureRequest(category="mail"))

    engine.on_read = erase_at_the_last_read
    with pytest.raises(Conflict, match="nothing was saved"):
        run()


def test_a_tuning_is_not_used_on_other_weights(graded, ledger, engine, run):
    judge = ledger.judges.get(reference(run()))
    engine.weights = "other weights"
    with pytest.raises(JudgeUnavailable, match="have changed since"):
        judge.judge(NEW_QUESTION, explain=False)


def test_an_unknown_tuned_judge_is_named(ledger):
    with pytest.raises(JudgeUnavailable, match="This ledger has no judge tuned:nothing"):
        ledger.judges.get("tuned:nothing").judge(NEW_QUESTION, explain=False)


@pytest.mark.parametrize("table", [{"model": "tuned:x", "rotations": 2}, {"members": ["tuned:x", "local:y"]}])
def test_a_tuned_judge_cannot_be_asked_in_another_way(table):
    with pytest.raises(BadSettings, match="a tuned judge"):
        Judges(JudgesConfig(named={"mine": JudgeConfig(**table)}))
