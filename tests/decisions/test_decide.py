import pytest

from hitrate.domain.errors import JudgeFailed
from tests.support.doors import Refused


def test_a_decision_is_answered_stored_and_counted_once_its_outcome_comes(door, judge):
    judge.answers([0.13, 0.87])
    answer = door.call("decide", {"task": "Disk is full. First step?", "optionA": "Reboot", "optionB": "Rotate"})
    expected = {
        "status": "done",
        "choice": "B",
        "option": "Rotate",
        "separation": 0.74,
        "confidence": 0.87,
        "probabilities": [0.13, 0.87],
        "rationale": "Because the script says so.",
        "category": "default",
        "judge": "test:scripted@abc123",
        "signal": "logprob",
        "action": "review",
        "calibrated": None,
    }
    assert answer.items() >= expected.items()
    assert door.get_result(answer["job_id"]).items() >= answer.items()

    assert door.report_outcome(job_id=answer["job_id"], correct=True)["status"] == "stored"
    table = door.table()
    assert (table["scale"], table["n"], table["hits"], table["bins"][7]["hit_rate"]) == (
        "separation",
        1,
        1,
        1,
    )
    evidence = door.decide()["evidence"]
    assert (evidence["lo"], evidence["hi"], evidence["n"], evidence["hit_rate"]) == (0.7, 0.8, 1, 1)


def test_scores_are_rounded_before_they_are_binned_or_compared(api, judge):
    judge.answers([0.95, 0.05])
    answer = api.decide()
    assert (answer["separation"], answer["evidence"]["lo"]) == (0.9, 0.9)
    judge.answers([0.5 - 1e-12, 0.5 + 1e-12])
    tie = api.decide()
    assert (tie["choice"], tie["separation"]) == ("A", 0)


def test_options_may_have_ids_and_the_rationale_may_be_skipped(door, judge):
    judge.answers([0.2, 0.5, 0.3])
    options = [{"id": "bug", "description": "A fault"}, {"id": "bill", "description": "Money"}, "Other"]
    answer = door.decide(options=options, rationale=False)
    assert (answer["choice"], answer["option"], answer["separation"]) == ("bill", "Money", 0.2)
    assert answer["rationale"] is None


def test_a_repeated_ref_is_the_same_job_and_calls_no_judge(door, judge):
    assert door.decide(ref="r") == door.decide(ref="r", metadata={"try": 2})
    assert len(judge.questions) == 1


def test_a_ref_that_is_reused_for_anything_else_reveals_nothing(door, open_door, new_token):
    first = door.decide("A secret question", ref="r")
    attempts = [
        lambda: door.decide("Another question", ref="r"),
        lambda: door.decide("A secret question", ["drop", "keep"], ref="r"),
        lambda: door.decide("A secret question", ref="r", category="other"),
        lambda: door.record(ref="r", confidence=0.5),
        lambda: open_door(new_token("decide")).decide("A secret question", ref="r"),
    ]
    for attempt in attempts:
        with pytest.raises(Refused, match="conflict") as refusal:
            attempt()
        assert first["job_id"] not in str(refusal.value)
        assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("failure", [JudgeFailed("It refused."), RuntimeError("a bug"), [0.9, 0.9], [float("nan"), 1]])
def test_a_failed_judge_gives_no_score_and_the_ref_retries(api, judge, failure):
    judge.answers(failure)
    failed = api.decide(ref="r")
    assert (failed["status"], failed["error"]["code"]) == ("failed", "judge_failed")
    assert (failed["choice"], failed["separation"], failed["confidence"]) == (None, None, None)
    assert api.bin_table()["tables"] == []
    with pytest.raises(Refused, match="not_decided"):
        api.report_outcome(ref="r", correct=True)

    judge.answers([0.6, 0.4])
    again = api.decide(ref="r")
    assert (again["status"], again["job_id"], again["error"]) == ("done", failed["job_id"], None)


@pytest.mark.also_on_dashboard
def test_what_was_done_is_kept_and_a_late_retry_does_not_undo_it(door):
    job_id = door.decide()["job_id"]
    statuses = [
        door.report_action(job_id=job_id, taken=taken)["status"] for taken in ("approved", "edited", "approved")
    ]
    assert statuses == ["stored", "stored", "duplicate"]
    assert door.get_result(job_id)["taken"] == "edited"
