"""Cascades and shadows, on scripted judges behind a real hitrate.toml."""

import asyncio
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest
from sqlalchemy import select

from hitrate.alerts.models import AlertQuery
from hitrate.alerts.service import list_alerts
from hitrate.cascades.models import CascadeQuery
from hitrate.cascades.read import read_cascades
from hitrate.decisions.decide import decide
from hitrate.decisions.erase import erase
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.read import get_decision, list_decisions, list_held_outcomes
from hitrate.domain.answers import DecisionQuery, Page
from hitrate.domain.bins import BinQuery
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import BadSettings, JudgeFailed
from hitrate.domain.examples import Example
from hitrate.domain.requests import DecideRequest
from hitrate.judges.registry import Judges
from hitrate.policy.updater.worker import update_policy_state
from hitrate.reports.bins import bin_table
from hitrate.reports.verify_tallies import verify
from hitrate.reviews.queue import list_queue
from hitrate.reviews.queue_models import QueueQuery
from hitrate.savings.models import SavingsQuery
from hitrate.savings.read import read_savings
from hitrate.settings import load_settings
from hitrate.store.tables import metadata
from hitrate.store.tables.examples import examples
from hitrate.watchers.traffic import watch_traffic
from hitrate.wiring import open_ledger
from tests.support.common import ADMIN_TOKEN
from tests.support.doors import http_client, serving
from tests.support.fakes import ScriptedJudge
from tests.support.streams import seed_draws
from tests.support.traffic import Traffic

TOML = """
[categories.chain]
cascade = ["openai:small", "openai:big"]
[categories.trial]
judge = "openai:big"
shadow = ["openai:new"]
"""
SURE, UNSURE, OTHER = [0.99, 0.01], [0.55, 0.45], [0.01, 0.99]


class NamedJudges(Judges):
    def __init__(self, config, scripted):
        super().__init__(config)
        self.scripted = scripted

    def get(self, reference):
        return self.scripted[reference.partition(":")[2]]


class Server:
    def __init__(self, open_one, scripted, caller):
        self.open_one, self.ledger, self.caller = open_one, open_one(), caller
        self.small, self.big, self.new = scripted.values()

    def decide(self, category, task="A secret task", **fields):
        request = DecideRequest(category=category, task=task, options=["secret one", "secret two"], **fields)
        return asyncio.run(decide(self.ledger, self.caller, request))

    def report(self, answer, **outcome):
        [receipt] = asyncio.run(record_outcomes(self.ledger, self.caller, [{"job_id": answer.job_id, **outcome}]))
        assert receipt.status == "stored"

    def unused(self, answer=None):
        assert self.ledger.jobs.shadows.wait(20)
        rows = list_decisions(self.ledger, self.caller, DecisionQuery(order="oldest")).decisions
        return [row for row in rows if row.role and (answer is None or row.parent == answer.job_id)]

    def use(self, category):
        [found] = read_cascades(self.ledger, self.caller, CascadeQuery(category=category)).categories
        return found


def settings_with(toml, environment, tmp_path):
    (tmp_path / "hitrate.toml").write_text(toml)
    return load_settings(environment | {"HITRATE_CONFIG": str(tmp_path / "hitrate.toml")})


@pytest.fixture
def server(environment, tmp_path, clock, admin):
    with cascade_server(TOML, environment, tmp_path, clock, admin) as made:
        yield made


@contextmanager
def cascade_server(toml, environment, tmp_path, clock, admin):
    settings = settings_with(toml, environment, tmp_path)
    scripted = {name: ScriptedJudge() for name in ("small", "big", "new")}
    for name, judge in scripted.items():
        judge.name = f"openai:{name}"
    with ExitStack() as stack:

        def open_one():
            return stack.enter_context(
                open_ledger(settings, judges=NamedJudges(settings.judges, scripted), clock=clock)
            )

        made = Server(open_one, scripted, admin)
        seed_draws(made.ledger, 1)
        yield made
        for judge in scripted.values():
            judge.gate.set()
        assert [check for check in verify(made.ledger, None, repair=False) if check.wrong_bins] == []


def test_a_cascade_goes_on_until_auto_and_one_outcome_grades_each_member(server):
    server.big.answers(OTHER)
    answer = server.decide("chain")
    server.report(answer, best="secret two")
    [member] = server.unused(answer)
    assert (answer.judge.partition("@")[0], answer.option) == ("cascade:openai:small>openai:big", "secret two")
    assert (member.judge.partition("@")[0], member.role, member.outcome) == ("cascade:openai:small", "member", "miss")
    assert server.ledger.judges.runs(member.judge)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_member_earns_auto_and_then_it_or_its_spot_check_ends_the_cascade(server):
    server.small.answers(lambda question: UNSURE if "hard" in question.task else SURE)
    Traffic(server.ledger, server.caller).put(max_error=0.25)
    for number in range(60):
        server.report(server.decide("chain", f"easy {number}"), correct=True)
    update_policy_state(server.ledger)
    easy = [server.decide("chain", f"later {number}") for number in range(30)]
    assert {(each.action, each.spot_check) for each in easy} == {("auto", False), ("review", True)}
    assert len(server.big.questions) < 61
    asked = len(server.big.questions)
    assert ">" in server.decide("chain", "hard").judge

    cascade = server.use("chain").cascade
    assert [(each.asked, each.answered) for each in cascade.members] == [(91, 90 - asked), (asked + 1, asked + 1)]
    assert (cascade.last_alone.calls, cascade.saved.calls) == (91, -asked - 1)


def test_pooled_tables_savings_and_the_queue_count_a_question_once(server):
    answers = [server.decide("chain"), server.decide("trial", "Another task")]
    assert len(server.unused()) == 2
    queued = list_queue(server.ledger, server.caller, QueueQuery()).items
    assert {each.job_id for each in queued} == {answer.job_id for answer in answers}
    for answer in answers:
        server.report(answer, correct=True)
    counts = {
        by: [table.n for table in bin_table(server.ledger, server.caller, BinQuery(by=by)).tables]
        for by in ("none", "judge")
    }
    assert counts == {"none": [2], "judge": [1, 1, 1, 1]}
    assert read_savings(server.ledger, server.caller, SavingsQuery()).decisions == 2


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_report_comes_over_http_and_in_the_terminal(server, cli):
    server.decide("chain")
    with serving(server.ledger) as url, http_client(url, ADMIN_TOKEN) as http:
        [found] = http.get("/v1/cascades", params={"category": "chain"}).json()["categories"]
    assert found["cascade"]["saved"] == {"calls": -1, "tokens": 0}
    assert "an estimated -1 of 1 calls" in cli("cascades").out


def test_a_member_that_fails_is_passed_and_a_last_one_that_fails_can_be_retried(server):
    server.small.answers(JudgeFailed("Away."))
    server.big.answers(JudgeFailed("Away too."))
    assert server.decide("chain", ref="r").status == "failed"
    server.big.answers(SURE)
    assert server.decide("chain", ref="r").status == "done"
    assert [row.status for row in server.unused()] == ["failed"]
    assert [each.failed for each in server.use("chain").cascade.members] == [1, 0]


def test_a_slow_shadow_delays_nothing_and_gets_the_outcome_that_came_first(server):
    server.new.gate.clear()
    server.new.answers(OTHER)
    answer = server.decide("trial", item="t-1")
    server.report(answer, best="secret two")
    assert (answer.status, server.use("trial").shadows[0].waiting) == ("done", 1)
    server.new.gate.set()
    [shadow] = server.unused(answer)
    assert (shadow.judge, shadow.outcome, shadow.source, shadow.item) == ("openai:new@abc123", "hit", "decide", "t-1")
    [use] = server.use("trial").shadows
    assert (use.asked, use.agreed, use.waiting, use.calls) == (1, 0, 0, 1)


@pytest.mark.parametrize("category", ["chain", "trial"])
def test_another_server_takes_over_and_each_judge_has_one_row(server, clock, category):
    stuck = server.big if category == "chain" else server.new
    both_asked = threading.Barrier(2)

    def once_both_have_asked(_question):
        both_asked.wait(20)

    stuck.answers(once_both_have_asked)
    if category == "chain":
        server.ledger = replace(server.ledger, wait_seconds=0.5)
    answer, other = server.decide(category), server.open_one()
    clock.advance(seconds=30)
    other.jobs.keep_leases()
    other.jobs.close()
    server.ledger.jobs.close()
    assert len(stuck.questions) == 2
    assert get_decision(other, server.caller, answer.job_id).status == "done"
    assert [row.status for row in server.unused()] == ["done"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_members_and_shadows_owe_where_the_final_answer_does(server):
    traffic = Traffic(server.ledger, server.caller)
    traffic.put(sample=0.5)
    answers = [server.decide(category, f"task {n}") for category in ("chain", "trial") for n in range(8)]
    owed = {row.parent: (row.owed, row.chance) for row in server.unused()}
    assert owed == {answer.job_id: (answer.owed, 0.5) for answer in answers}
    assert {answer.owed for answer in answers} == {True, False}


@pytest.mark.parametrize("category", ["chain", "trial"])
def test_a_judge_learns_once_from_an_item_and_erasure_leaves_no_text(server, category):
    learner = server.small if category == "chain" else server.new
    judge = learner.judge
    learner.judge = lambda *given, **flags: judge(*given, **flags).model_copy(
        update={"example": Example(model="m", vector="secret vector")}
    )
    first = server.decide(category, item="t-1")
    server.unused()
    second = server.decide(category, "Asked again", item="t-1")
    server.report(first, best="secret two", note="A secret note")
    assert [row.outcome for row in server.unused()] == ["miss", "miss"]
    with server.ledger.store.reading() as tx:
        assert [key is not None for key in tx.scalars(select(examples.c.answer_key))] == [True]

    for answer in (first, second):
        erase(server.ledger, server.caller, ErasureRequest(job_id=answer.job_id))
    with server.ledger.store.reading() as tx:
        assert "secret" not in str([tx.execute(table.select()).all() for table in metadata.tables.values()])
    assert [row.outcome for row in server.unused()] == ["miss", "miss"]


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('judge = "learned"\ncascade = ["learned", "openai:big"]', "a judge or a cascade"),
        ('cascade = ["learned"]', "cascade"),
        ('cascade = ["openai:big", "openai:big"]', "twice"),
        ('judge = "openai:big"\nshadow = ["openai:big"]', "twice"),
        ('judge = "learned"\nshadow = ["learned:other/model"]', "one learned judge"),
        ('shadow = ["nobody"]', "not a judge"),
    ],
)
def test_a_wrong_cascade_or_shadow_is_refused_at_the_start(environment, tmp_path, table, message):
    with pytest.raises(BadSettings, match=message):
        Judges(settings_with(f"[categories.c]\n{table}", environment, tmp_path).judges)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_shadow_has_earned_auto_by_the_time_of_the_switch(server):
    server.big.answers(UNSURE)
    server.new.answers(SURE)
    Traffic(server.ledger, server.caller).put(max_error=0.25, spot_check=0)
    for number in range(50):
        server.report(server.decide("trial", f"task {number}"), best="secret one")
    assert {row.action for row in server.unused()} == {"review"}
    update_policy_state(server.ledger)
    server.ledger.judges.config.by_category["trial"] = "openai:new"
    server.ledger.judges.config.shadows.clear()
    assert server.decide("trial", "After the switch").action == "auto"


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_outcome_held_with_a_running_decision_makes_the_next_one_historical(server):
    asyncio.run(record_outcomes(server.ledger, server.caller, [{"item": "t-1", "best": "secret one"}]))
    server.big.gate.clear()
    server.ledger = replace(server.ledger, wait_seconds=0.05)
    answers = [server.decide("trial", item="t-1") for _ in range(2)]
    assert [get_decision(server.ledger, server.caller, each.job_id).source for each in answers] == ["historical"] * 2


def test_an_outcome_held_for_an_item_outlives_a_decision_that_fails(server):
    asyncio.run(record_outcomes(server.ledger, server.caller, [{"item": "t-1", "best": "secret one"}]))
    server.big.answers(JudgeFailed("Away."))
    assert server.decide("trial", item="t-1").status == "failed"
    server.big.answers(SURE)
    answer = server.decide("trial", item="t-1")
    assert get_decision(server.ledger, server.caller, answer.job_id).outcome == "hit"
    assert list_held_outcomes(server.ledger, server.caller, Page()).held == []


def test_the_report_counts_the_answers_that_correct_left_ungraded(server):
    server.new.answers(OTHER)
    answer = server.decide("trial")
    server.unused()
    counts = []
    for outcome in ({"correct": True}, {"best": "secret one"}):
        server.report(answer, **outcome)
        counts.append(server.use("trial").shadows[0].need_best)
    assert counts == [1, 0]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_member_is_a_new_judge_only_after_another_in_its_place(server):
    def announced():
        server.decide("chain")
        watch_traffic(server.ledger)
        return [alert.judge for alert in list_alerts(server.ledger, server.caller, AlertQuery(kind="new_judge")).alerts]

    assert announced() == []
    server.big.name = "openai:bigger"
    [judge] = announced()
    assert ">" in judge


def test_a_shadow_is_no_new_judge_and_no_judge_comes_after_it(server):
    def announced():
        server.unused(server.decide("trial"))
        watch_traffic(server.ledger)
        return [alert.text for alert in list_alerts(server.ledger, server.caller, AlertQuery(kind="new_judge")).alerts]

    assert announced() == []
    server.big.name = "openai:bigger"
    [text] = announced()
    assert "openai:bigger@abc123, after openai:big@abc123" in text


@pytest.mark.parametrize("database", ["sqlite"])
def test_teaching_an_export_passes_over_the_rows_of_members(server, cli):
    server.report(server.decide("chain"), best="secret one")
    erase(server.ledger, server.caller, ErasureRequest(category="chain"))
    assert cli("export", "--output", "rows.csv").status == 0
    taught = cli("judge", "teach", "rows.csv")
    assert (taught.status, "2 whose text is not kept" in taught.out) == (0, True)
