import json
import math
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from hitrate.decisions.erase import erase
from hitrate.decisions.read import list_decisions
from hitrate.domain.answers import DecisionQuery
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import JudgeFailed
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery
from hitrate.releases.check import check
from hitrate.releases.check_models import CheckQuery
from hitrate.releases.replay import replay
from hitrate.releases.replay_models import ReplayQuery

QUIET = SimpleNamespace(waiting=lambda: None, moved=lambda _summary: None)
NEW = "test:scripted@abc123"


@pytest.fixture
def run(ledger, admin, judge, monkeypatch):
    monkeypatch.setattr(type(ledger.judges), "get", lambda _self, _reference: judge)
    return lambda on=ledger, progress=QUIET, **query: replay(on, admin, "local:new", ReplayQuery(**query), progress)


def replayed(ledger, admin):
    return list_decisions(ledger, admin, DecisionQuery(judge=NEW, limit=1000)).decisions


def test_only_questions_with_a_known_answer_are_asked_and_each_once(books, ledger, admin, judge, run):
    books.record(3, task="Asked three times", correct=True)
    books.record(task="A miss of two", correct=False)
    books.settle(books.record(task="A miss with its answer", options=["a", "b", "c"]), best="c")
    books.record(options=["a", "b", "c"], correct=False)
    books.settle(books.record(), best="neither")
    books.record()
    books.record(task=None, correct=True)
    erase(ledger, admin, ErasureRequest(ref=books.record(correct=True)[0]))

    assert (run(dry_run=True).questions, judge.questions) == (3, [])
    result = run()
    assert sorted(question.task for question in judge.questions) == [
        "A miss of two",
        "A miss with its answer",
        "Asked three times",
    ]
    assert (result.judge, result.asked) == (NEW, 3)
    views = replayed(ledger, admin)
    assert sorted(view.outcome for view in views) == ["hit", "miss", "miss"]
    assert not any(text in view.model_dump_json() for view in views for text in ("Asked", "A miss", "keep"))


def test_a_replay_goes_on_where_it_stopped_and_never_pays_twice(books, judge, run):
    books.record(10, correct=True)
    assert run(limit=3).asked == 3
    judge.answers(lambda _question: JudgeFailed("Down.") if len(judge.questions) > 6 else None)
    stopped = run(concurrency=1)
    assert (stopped.already, stopped.asked, stopped.failed, stopped.error) == (3, 3, 4, "Down.")

    judge.answers(None)
    judge.questions.clear()
    assert [(result.already, result.asked) for result in (run(), run())] == [(6, 4), (10, 0)]
    assert len(judge.questions) == 4


@pytest.mark.parametrize("database", ["sqlite"])
def test_answers_under_way_are_kept_at_ctrl_c(books, ledger, admin, judge, run):
    def interrupt(summary):
        if summary.asked > 1:
            raise KeyboardInterrupt

    books.record(20, correct=True)
    with pytest.raises(KeyboardInterrupt):
        run(progress=SimpleNamespace(waiting=QUIET.waiting, moved=interrupt))
    assert len(replayed(ledger, admin)) == len(judge.questions) < 20
    run()
    assert len(judge.questions) == 20


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_judge_that_keeps_failing_is_not_asked_everything(books, judge, run):
    books.record(50, correct=True)
    judge.answers(JudgeFailed("Down."))
    assert run().failed == len(judge.questions) == 20


def test_two_replays_at_once_take_turns(books, open_replica, judge, run):
    books.record(12, correct=True)
    judge.gate.clear()
    progress = SimpleNamespace(waiting=judge.gate.set, moved=QUIET.moved)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda replica: run(replica, progress), [open_replica(), open_replica()]))
    assert (sorted(result.asked for result in results), len(judge.questions)) == ([0, 12], 12)


@pytest.mark.parametrize("database", ["sqlite"])
def test_what_the_judge_answered_live_is_not_asked_again(books, api, judge, run):
    books.record(correct=True)
    run()
    api.report_outcome(job_id=api.decide()["job_id"], correct=True)
    assert (run().already, len(judge.questions)) == (2, 2)


def test_a_correction_reaches_the_replayed_row_at_no_cost(books, ledger, admin, judge, run):
    refs = books.record(correct=True)
    run()
    books.settle(refs, best="drop", correction=True)
    assert [run().corrected, run().corrected, len(judge.questions)] == [1, 0, 1]
    [view] = replayed(ledger, admin)
    assert [entry.result for entry in view.history] == ["hit", "miss"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_replayed_rows_are_compared_but_prove_nothing(books, ledger, admin, run):
    books.record(40, correct=True)
    run()
    assert check(ledger, admin, CheckQuery(judge=NEW, against="old", margin=0.1, min_outcomes=40)).status == "pass"
    [policy] = get_policy(ledger, admin, PolicyQuery(judge=NEW)).series
    assert [(bin.counted, bin.proven) for bin in policy.bins] == [(0, False)] * 10
    assert books.alerts("new_judge") == []


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_commands_gate_a_swap_to_a_remote_judge(books, cli, receiver, monkeypatch):
    def pick_drop(body):
        shown = body["messages"][-1]["content"]
        letter = "A" if shown.index("drop") < shown.index("keep") else "B"
        top = [{"token": letter, "logprob": math.log(0.9)}, {"token": "AB"[letter == "A"], "logprob": math.log(0.1)}]
        logprobs = {"content": [{**top[0], "top_logprobs": top}]}
        choice = {"message": {"content": letter}, "finish_reason": "stop", "logprobs": logprobs}
        return 200, {"content-type": "application/json"}, {"model": "next", "choices": [choice]}

    receiver.reply = pick_drop
    monkeypatch.setenv("HITRATE_JUDGE", "openai:next")
    monkeypatch.setenv("HITRATE_JUDGE_URL", f"{receiver.url}/v1")
    books.record(12, correct=True)

    assert "has now answered 12 more" in cli("replay", "--judge", "openai:next", "--against", "old").out
    calls = len(receiver.posts)
    assert json.loads(cli("replay", "--judge", "openai:next", "--json").out)["already"] == 12
    assert len(receiver.posts) == calls
    assert cli("check", "--judge", "openai:next", "--against", "old").status == 1
    [table] = json.loads(cli("bins", "--json").out)["tables"][1:]
    assert (table["n"], table["historical"], table["hits"]) == (12, 12, 0)
    assert "has no decisions" in cli("replay", "--judge", "openai:next", "--against", "typo").err
