"""The learned judge in a ledger, with the real model."""

import json

import pytest

from hitrate.decisions.outcomes import retract_last
from hitrate.learning.curve import learning_curve
from hitrate.learning.ledger_learning import follow_examples
from hitrate.ledger.writer import Write
from hitrate.store.decisions import find_decisions
from hitrate.store.examples import find_examples
from tests.learning.tickets import HISTORY, TEAMS, UNSEEN, ask, write_history
from tests.support.doors import Refused

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])
TASK = "My parcel is late."


def grade(api, history=HISTORY[:12], **fields):
    answers = []
    for task, team in history:
        answers.append(api.decide(task, TEAMS, **fields))
        api.report_outcome(job_id=answers[-1]["job_id"], best=team)
    return answers


def stored(ledger, job_id):
    with ledger.store.reading() as tx:
        [row] = find_decisions(tx, "default", "job_id", [job_id])
        return row, find_examples(tx, [row.seq]).get(row.seq)


def cited(answer):
    return [similar.job_id for similar in answer.judging.similar]


def test_it_learns_under_one_name_and_replicas_share_it(api, ledger, open_replica, admin):
    replica = open_replica()
    first = ask(replica, TASK)
    assert first.separation < 0.4
    answers = grade(api)
    assert {answer["judge"] for answer in answers} == {first.judge}
    assert first.judge.startswith("learned@")
    for task, team in UNSEEN.items():
        here, there, restarted = (ask(each, task) for each in (ledger, replica, open_replica()))
        assert here.option == team
        assert there.probabilities == pytest.approx(here.probabilities, abs=1e-5)
        assert restarted.probabilities == pytest.approx(here.probabilities, abs=1e-5)
    assert cited(ask(ledger, TASK, category="other")) == cited(ask(ledger, TASK, project="other")) == []
    curve = learning_curve(ledger, admin, "default", points=2)
    assert [(point.through, point.outcomes) for point in curve] == [(11, 10), (22, 2)]
    assert curve[0].hit_rate == pytest.approx(
        sum(answer["option"] == team for answer, (_, team) in zip(answers[:10], HISTORY, strict=False)) / 10
    )


def test_it_follows_corrections_and_voids(api, ledger):
    untaught = ask(ledger, TASK)
    api.report_outcome(job_id=untaught.job_id, best="team red")
    assert ask(ledger, TASK).option == "team red"
    api.report_outcome(job_id=untaught.job_id, best="team blue", correction=True)
    assert ask(ledger, TASK).option == "team blue"
    api.report_outcome(job_id=untaught.job_id, void=True, correction=True)
    assert ask(ledger, TASK).probabilities == pytest.approx(untaught.probabilities, abs=1e-6)


@only_sqlite
def test_it_forgets_a_retracted_outcome(api, ledger, admin):
    [graded] = grade(api, [(TASK, "team red")])
    assert cited(ask(ledger, TASK)) == [graded["job_id"]]
    job_id = graded["job_id"]
    ledger.writer.run(Write("default", lambda batch: retract_last(batch, admin, batch.by_job_id[job_id]), [job_id]))
    assert cited(ask(ledger, TASK)) == []


@only_sqlite
def test_a_miss_with_no_answer_counts_against_the_choice(api, ledger):
    first = ask(ledger, TASK)
    api.report_outcome(job_id=first.job_id, correct=False)
    assert ask(ledger, TASK).option != first.option


@only_sqlite
def test_a_provisional_outcome_is_learnt_when_it_settles(api, ledger, clock):
    first = ask(ledger, TASK)
    api.report_outcome(job_id=first.job_id, best="team red", settles_at=clock.after(days=1))
    assert cited(ask(ledger, TASK)) == []
    clock.advance(days=2)
    assert api.get_result(first.job_id)["outcome"] in ("hit", "miss")
    assert cited(ask(ledger, TASK)) == [first.job_id]


def test_a_held_outcome_is_learnt_only_after_its_decision_is_scored(api, ledger):
    untaught = ask(ledger, TASK, category="other")
    wrong = next(team for team in TEAMS if team != untaught.option)
    api.report_outcome(ref="t1", best=wrong)
    held = ask(ledger, TASK, ref="t1")
    assert held.probabilities == untaught.probabilities
    assert stored(ledger, held.job_id)[0].provable
    assert ask(ledger, TASK).option == wrong


@only_sqlite
def test_a_task_whose_answer_it_knows_is_no_evidence(api, ledger):
    grade(api, [(TASK, "team green")])
    row, example = stored(ledger, ask(ledger, TASK.upper(), [*TEAMS, "team pink"]).job_id)
    assert (row.provable, example.weight) == (False, 0)
    row, example = stored(ledger, ask(ledger, "My parcel is very late.").job_id)
    assert (row.provable, example.weight) == (True, 1)


@only_sqlite
def test_options_may_be_reordered_added_and_dropped(api, ledger, cli, tmp_path):
    assert cli("judge", "teach", write_history(tmp_path / "history.csv")).status == 0
    task = "My package is late and still has not been delivered"
    usual = ask(ledger, task)
    assert usual.separation > 0.9
    assert ask(ledger, task, TEAMS[::-1]).probabilities == pytest.approx(usual.probabilities[::-1], abs=1e-5)
    assert ask(ledger, task, [{"id": f"t{n}", "description": team} for n, team in enumerate(TEAMS)]).choice == "t1"
    assert ask(ledger, task, ["team red", "team blue"]).separation < 0.5
    assert ask(ledger, "I would like to apply for a job", [*TEAMS, "job applications"]).option == "job applications"
    assert ask(ledger, "Photosynthesis turns light into sugar").separation < 0.2


@only_sqlite
def test_it_takes_a_thousand_options(ledger):
    assert ask(ledger, "parcel", [*map(str, range(999)), "parcel"]).option == "parcel"


@only_sqlite
def test_the_rationale_quotes_only_what_the_token_may_read(open_door, new_token, api):
    [earlier] = grade(api, [("My parcel for Zebulon is late.", "team green")])
    reader, agent = open_door(new_token("decide", "read", name="r")), open_door(new_token("decide"))
    shown, hidden = reader.decide(TASK, TEAMS), agent.decide(TASK, TEAMS)
    assert "Zebulon" in shown["rationale"]
    assert '"team green"' in shown["rationale"]
    assert "Zebulon" in reader.get_result(hidden["job_id"])["rationale"]
    assert earlier["job_id"] in hidden["rationale"]
    assert "Zebulon" not in json.dumps([hidden, agent.get_result(hidden["job_id"])])
    assert "team green" not in hidden["rationale"]


def test_erasure_leaves_no_vector_or_quotation(api, http, ledger, open_replica, environment):
    [earlier] = grade(api, [("My parcel for Zebulon is late.", "team green")])
    replica = open_replica()
    later = ask(replica, TASK)
    vector = stored(ledger, earlier["job_id"])[1].vector
    assert http.post("/v1/erasures", json={"job_id": earlier["job_id"]}).json() == {"erased": 1}

    assert "Zebulon" not in api.get_result(later.job_id)["rationale"]
    example = stored(ledger, earlier["job_id"])[1]
    assert (example.vector, example.candidates, example.answer_key) == (None, None, None)
    if not ledger.store.is_postgres:
        with open(environment["HITRATE_DATABASE_URL"].removeprefix("sqlite:///"), "rb") as file:
            assert vector[:40].encode() not in file.read()
    for each in (ledger, replica):
        follow_examples(each)
        [follower] = each.judges.learning._followers.values()
        learner = follower._judge._learner
        assert not learner._index._vectors.any()
        assert not learner._moments._products.any()
        assert not follower._judge._option_vectors
        assert follower._judge._last_options is None
    api.report_outcome(job_id=earlier["job_id"], best="team red", correction=True)
    assert cited(ask(replica, TASK)) == []


@only_sqlite
def test_it_keeps_nothing_where_text_is_not_stored(api, open_replica, tmp_path, cli):
    (tmp_path / "rules.toml").write_text("[categories.default]\nstore_text = false\n")
    private = open_replica(HITRATE_CONFIG=str(tmp_path / "rules.toml"))
    first = ask(private, TASK)
    api.report_outcome(job_id=first.job_id, best="team red")
    assert stored(private, first.job_id)[1] is None
    assert ask(private, TASK).probabilities == first.probabilities
    refused = cli("judge", "teach", write_history(tmp_path / "history.csv"))
    assert refused.status != 0
    assert "store_text" in refused.err


@pytest.mark.parametrize("private", [False, True])
def test_what_it_learnt_survives_an_export_unless_text_may_not_be_stored(
    private, api, ledger, cli, tmp_path, open_replica, new_database, database, monkeypatch
):
    cli("judge", "teach", write_history(tmp_path / "history.csv", HISTORY[12:]))
    grade(api, HISTORY[:6])
    before = ask(ledger, "Where is my order?")
    exported = cli("export", "-o", tmp_path / "all.jsonl")
    assert exported.status == 0, exported.err
    url = new_database(database)
    monkeypatch.setenv("HITRATE_DATABASE_URL", url)
    (tmp_path / "hitrate.toml").write_text("[categories.default]\nstore_text = false\n" * private)
    restored = cli("import", tmp_path / "all.jsonl")
    assert restored.status == 0, restored.err
    after = ask(open_replica(HITRATE_DATABASE_URL=url), "Where is my order?")
    assert cited(after) == ([] if private else cited(before))
    assert private or after.probabilities == pytest.approx(before.probabilities, abs=1e-5)


@only_sqlite
def test_replay_starts_from_nothing_and_leaves_the_live_judge_alone(api, ledger, cli, tmp_path):
    # The answers are arbitrary, so only a judge that had seen them could get them all.
    history = [(task, TEAMS[number % 3]) for number, (task, _) in enumerate(HISTORY[:12])]
    for task, team in history:
        job_id = api.record(task=task, options=TEAMS, choice=team, confidence=0.9, judge="old")["job_id"]
        api.report_outcome(job_id=job_id, best=team)
    cli("judge", "teach", write_history(tmp_path / "history.csv", history))
    live = ask(ledger, TASK)
    assert cli("replay", "--judge", "learned", "--limit", 5).status == 0
    assert cli("replay", "--judge", "learned").status == 0
    rows = api.client.get("/v1/decisions", params={"judge": live.judge}).json()["decisions"]
    replayed = [row["outcome"] for row in rows if row["source"] == "replay"]
    assert len(replayed) == 12
    assert replayed.count("hit") < 9
    assert ask(ledger, TASK).probabilities == live.probabilities


@only_sqlite
def test_nobody_can_record_under_its_name(api, ledger):
    for name in ("learned", ask(ledger, TASK).judge):
        with pytest.raises(Refused, match="this server runs"):
            api.record(judge=name, confidence=0.99)


@only_sqlite
def test_an_outcome_is_weighted_by_its_chance_and_not_at_all_unless_owed(api, http, ledger):
    assert http.put("/v1/policy", json={"sample": 0.5}).is_success
    answers = grade(api, HISTORY[:24])
    weights = {(answer["owed"], stored(ledger, answer["job_id"])[1].weight) for answer in answers}
    assert weights == {(True, 2), (False, 0)}
    assert "24 earlier answers" in ask(ledger, "Where is it?").rationale


@only_sqlite
def test_the_export_of_another_project_can_be_taught(api, ledger, cli, tmp_path):
    grade(api)
    assert cli("export", "-o", tmp_path / "rows.csv").status == 0
    assert cli("report", tmp_path / "rows.csv").status == 0
    assert "Taught 12 of 12" in cli("judge", "teach", tmp_path / "rows.csv", "--project", "other").out
    assert {task: ask(ledger, task, project="other").option for task in UNSEEN} == UNSEEN
    assert "12 taught already" in cli("judge", "teach", tmp_path / "rows.csv").out
