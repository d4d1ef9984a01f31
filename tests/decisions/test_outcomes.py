import pytest

from hitrate.reviews.queue import undo_review
from hitrate.store.outcomes import find_histories_without_text
from tests.support.doors import Refused


def counts(door):
    table = door.table()
    return table["n"], table["hits"], table["pending"], table["void"]


def send(door, **fields):
    try:
        return door.report_outcome(ref="r", **fields)["status"]
    except Refused as refusal:
        return refusal.code


@pytest.mark.also_on_dashboard
def test_a_pending_or_void_decision_is_not_a_miss(door):
    first, second, _ = (door.decide(f"Question {number}")["job_id"] for number in range(3))
    assert door.table()["hit_rate"] is None
    door.report_outcome(job_id=first, correct=True)
    door.report_outcome(job_id=second, void=True)
    assert counts(door) == (1, 1, 1, 1)
    assert door.table()["hit_rate"] == 1


@pytest.mark.also_on_dashboard
def test_a_correction_is_a_new_entry_and_a_late_retry_cannot_undo_it(door):
    job_id = door.decide(ref="r")["job_id"]
    assert send(door, correct=True) == "stored"
    assert send(door, correct=True) == "duplicate"
    assert send(door, correct=False) == "conflict"
    assert counts(door) == (1, 1, 0, 0)
    assert send(door, correct=False, correction=True, note="Reverted") == "stored"
    assert send(door, correct=True) == "duplicate"
    assert counts(door) == (1, 0, 0, 0)
    history = door.get_result(job_id)["history"]
    assert [(entry["result"], entry["note"]) for entry in history] == [("hit", None), ("miss", "Reverted")]


def test_a_correction_can_itself_be_corrected_but_not_by_a_retry(api):
    api.decide(ref="r")
    send(api, correct=True)
    send(api, correct=False, correction=True)
    assert send(api, correct=True, correction=True) == "stored"
    with pytest.raises(Refused, match="send it with a new id") as refusal:
        api.report_outcome(ref="r", correct=False, correction=True)
    assert refusal.value.code == "conflict"
    assert counts(api) == (1, 1, 0, 0)
    assert send(api, correct=False, correction=True, note="Looked a third time") == "stored"
    assert counts(api) == (1, 0, 0, 0)


@pytest.mark.parametrize("kind", ["correction", "provisional"])
def test_an_id_tells_a_retry_from_a_return_to_an_earlier_answer(door, clock, kind):
    job_id = door.decide(ref="r")["job_id"]
    fields = {"correction": True} if kind == "correction" else {"settles_at": clock.after(days=7)}
    reports = [{"id": f"o{place}", "correct": place % 2 == 0, **fields} for place in range(4)]
    assert [send(door, **report) for report in reports] == ["stored"] * 4
    assert [send(door, **report) for report in reports] == ["duplicate"] * 4
    assert send(door, id="o0", correct=False, **fields) == "conflict"
    assert [send(door, correct=correct, **fields) for correct in (True, False)] == ["conflict", "duplicate"]
    clock.advance(days=8)
    assert counts(door) == (1, 0, 0, 0)
    assert [entry["id"] for entry in door.get_result(job_id)["history"]] == ["o0", "o1", "o2", "o3"]


def test_best_is_read_as_an_id_a_text_or_a_letter(api):
    options = [{"id": "keep", "description": "Keep the lead"}, {"id": "drop", "description": "Drop it"}]
    readings = {"keep": "hit", "  KEEP THE LEAD ": "hit", "a": "hit", "drop": "miss", "B": "miss", "Call them": "miss"}
    for best, expected in readings.items():
        receipt = api.report_outcome(job_id=api.decide(options=options)["job_id"], best=best)
        assert (receipt["outcome"], receipt["outside_options"]) == (expected, best == "Call them")
    assert api.table()["outside_options"] == 1


def test_an_accent_is_the_same_however_it_is_encoded(api):
    api.record(ref="label", confidence=0.7, choice="Caf\u00e9")
    api.record(ref="option", confidence=0.7, choice="A", options=["caf\u00e9", "cafe"])
    assert [api.report_outcome(ref=ref, best="CAFE\u0301")["outcome"] for ref in ("label", "option")] == ["hit", "hit"]


def test_best_is_refused_where_its_readings_differ(api):
    api.decide("Which vitamin?", ["B", "A"], ref="r")
    with pytest.raises(Refused, match="best is ambiguous"):
        api.report_outcome(ref="r", best="A")
    assert counts(api) == (0, 0, 1, 0)


def test_with_no_options_best_is_compared_with_the_choice(api):
    api.record(ref="r", confidence=0.7, choice="NA")
    assert api.report_outcome(ref="r", best=" na")["outcome"] == "hit"
    api.record(ref="none", confidence=0.7)
    with pytest.raises(Refused, match="names no choice"):
        api.report_outcome(ref="none", best="spam")


def test_outcomes_that_agree_do_not_conflict(api):
    api.decide(options=["x", "y", "z"], ref="r")
    sent = [{"correct": False}, {"best": "y"}, {"best": "B"}, {"correct": False}, {"best": "z"}]
    assert [send(api, **fields) for fields in sent] == ["stored", "stored", "duplicate", "duplicate", "conflict"]


@pytest.mark.parametrize("arrive", ["decide", "record"])
def test_an_outcome_that_comes_first_is_held_listed_and_then_joined(api, http, arrive):
    assert [send(api, best="drop"), send(api, best="drop"), send(api, best="keep")] == ["held", "duplicate", "conflict"]
    assert send(api, best="keep", correction=True) == "held"
    assert [(one["ref"], one["best"]) for one in http.get("/v1/outcomes/held").json()["held"]] == [
        ("r", "drop"),
        ("r", "keep"),
    ]
    assert http.get("/v1/decisions").json()["decisions"] == []

    own = {"confidence": 0.8, "choice": "keep"} if arrive == "record" else {"task": "Keep it?"}
    job_id = api.call(arrive, {"ref": "r", "options": ["keep", "drop"], **own})["job_id"]
    assert counts(api) == (1, 1, 0, 0)
    assert [entry["result"] for entry in api.get_result(job_id)["history"]] == ["miss", "hit"]
    assert http.get("/v1/outcomes/held").json()["held"] == []


def test_a_held_outcome_that_cannot_join_stays_listed_with_the_reason(api, http):
    send(api, best="A")
    api.decide("Which vitamin?", ["B", "A"], ref="r")
    assert counts(api) == (0, 0, 1, 0)
    [held] = http.get("/v1/outcomes/held").json()["held"]
    assert "ambiguous" in held["problem"]
    assert send(api, correct=True) == "stored"
    assert http.get("/v1/outcomes/held").json()["held"] == []


@pytest.mark.also_on_dashboard
def test_an_outcome_with_settles_at_is_pending_until_then(door, clock):
    job_id = door.decide(ref="r")["job_id"]
    assert send(door, correct=True, settles_at=clock.after(days=7)) == "stored"
    clock.advance(days=7, seconds=-1)
    assert counts(door) == (0, 0, 1, 0)
    clock.advance(seconds=1)
    assert counts(door) == (1, 1, 0, 0)
    assert door.get_result(job_id)["outcome"] == "hit"


def test_a_later_outcome_replaces_a_provisional_one_for_good(api, clock):
    api.decide(ref="r")
    merged = {"correct": True, "settles_at": clock.after(days=7)}
    assert [send(api, **merged), send(api, correct=False), send(api, **merged)] == ["stored", "stored", "duplicate"]
    clock.advance(days=8)
    assert counts(api) == (1, 0, 0, 0)


def test_each_refusal_alone_has_its_status(api, http):
    api.decide(ref="r")
    send(api, correct=True)
    staged_decisions = [
        ({"ref": "r", "correct": False}, 409, "conflict"),
        ({"job_id": "nope", "correct": True}, 404, "unknown_decision"),
        ({"ref": "r", "correct": "yes"}, 422, "invalid"),
    ]
    for body, status, code in staged_decisions:
        response = http.post("/v1/outcomes", json=body)
        assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_the_latest_outcome_can_be_asked_to_stand_in_any_order_of_arrival(api, http):
    events = [(True, "2026-01-01"), (True, "2026-01-03"), (False, "2026-01-02")]
    for ref, order in (("forward", events), ("backward", events[::-1]), ("sorted", sorted(events, key=lambda e: e[1]))):
        job_id = api.record(ref=ref, confidence=0.5)["job_id"]
        body = [{"ref": ref, "correct": correct, "occurred_at": day} for correct, day in order]
        for _ in range(2):
            assert http.post("/v1/outcomes?on_conflict=latest", json=body).status_code == 200
            assert api.get_result(job_id)["outcome"] == "hit"


def test_unmatched_outcomes_can_be_skipped_rather_than_held(http):
    body = [{"ref": "unknown", "correct": True}, {"job_id": "unknown", "correct": True}]
    assert http.post("/v1/outcomes?unmatched=skip", json=body).json()["skipped"] == 2
    assert http.get("/v1/outcomes/held").json()["held"] == []


def test_a_retracted_outcome_stays_in_the_history_and_counts_for_nothing(api, ledger, admin):
    job_id = api.decide(ref="r")["job_id"]
    send(api, correct=True)
    undo_review(ledger, admin, job_id)
    assert counts(api) == (0, 0, 1, 0)
    assert send(api, correct=False) == "stored"
    assert [entry["retracted_at"] is not None for entry in api.get_result(job_id)["history"]] == [True, False]


def test_best_is_matched_in_options_too_long_to_hold_for_a_whole_array(api, http, monkeypatch):
    monkeypatch.setattr("hitrate.ledger.batch._OPTION_CHARACTERS_HELD", 600)
    for ref, other in {"short": "drop", "long": "drop " * 100, "missed": "drop " * 100}.items():
        api.record(ref=ref, options=["keep", other], choice="keep", confidence=0.9)
    sent = [{"ref": "short", "best": "keep"}, {"ref": "long", "best": "keep"}, {"ref": "missed", "best": "drop " * 100}]
    results = http.post("/v1/outcomes", json=sent).json()["results"]
    assert [(one["outcome"], one["outside_options"]) for one in results] == [("hit", False)] * 2 + [("miss", False)]


def test_long_outcomes_shorten_a_page_of_decisions(http, monkeypatch):
    monkeypatch.setattr("hitrate.decisions.paging.PAGE_CHARACTERS", 1_000)
    refs = [f"r{place}" for place in range(30)]
    http.post("/v1/decisions", json=[{"ref": ref, "confidence": 0.9} for ref in refs]).raise_for_status()
    outcomes = [{"ref": ref, "correct": True, "note": "x" * 100} for ref in refs]
    http.post("/v1/outcomes", json=outcomes).raise_for_status()
    first = http.get("/v1/decisions").json()
    rest = http.get("/v1/decisions", params={"cursor": first["next_cursor"]}).json()
    assert (len(first["decisions"]), len(rest["decisions"]), rest["next_cursor"]) == (25, 5, None)


@pytest.mark.parametrize(("limit", "sizes"), [(100, [25, 5]), (10, [10, 10, 10]), (24, [24, 6])])
def test_held_outcomes_come_in_pages_that_long_text_shortens(http, monkeypatch, limit, sizes):
    monkeypatch.setattr("hitrate.decisions.paging.PAGE_CHARACTERS", 1_000)
    refs = [f"r{place}" for place in range(30)]
    http.post("/v1/outcomes", json=[{"ref": ref, "best": "x" * 100} for ref in refs]).raise_for_status()
    pages = [http.get("/v1/outcomes/held", params={"limit": limit}).json()]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(http.get("/v1/outcomes/held", params={"limit": limit, "cursor": cursor}).json())
    assert [len(page["held"]) for page in pages] == sizes
    assert [one["ref"] for page in pages for one in page["held"]] == refs


@pytest.mark.parametrize(
    ("choice", "best", "outcome"),
    [
        ("1", "1.0", "hit"),
        ("-2.00", "-2", "hit"),
        (1, 1.0, "hit"),
        ("0.5", 0.5, "hit"),
        (0, "0.0", "hit"),
        ("10", "1.0", "miss"),
        ("007", "7", "miss"),
        ("1.10", "1.1", "miss"),
        ("v1.0", "v1", "miss"),
    ],
)
def test_a_whole_number_is_the_same_label_with_or_without_its_point(api, choice, best, outcome):
    api.record(ref="label", choice=choice, confidence=0.8)
    api.record(ref="option", options=[choice, 99], choice=choice, confidence=0.8)
    assert [api.report_outcome(ref=ref, best=best)["outcome"] for ref in ("label", "option")] == [outcome] * 2


def test_numbers_name_options_through_every_door(door):
    assert door.record(ref="r", options=[0, 1, 2], choice=1.0, confidence=0.8)["option"] == "1"
    assert door.report_outcome(ref="r", best=1)["outcome"] == "hit"


def test_options_that_differ_only_by_a_point_are_told_apart(api):
    api.record(ref="r", options=["1", "1.0"], choice="1.0", confidence=0.8)
    receipt = api.report_outcome(ref="r", best="1")
    assert (receipt["outcome"], receipt["outside_options"]) == ("miss", False)


def test_an_own_id_or_text_is_never_taken_for_another_options_letter(api):
    groups = [{"id": group, "description": f"Group {group}"} for group in ("O", "A", "B", "AB")]
    api.record(ref="r", options=groups, choice="O", confidence=0.8)
    assert api.report_outcome(ref="r", best="A")["outcome"] == "miss"

    with pytest.raises(Refused, match="choice is ambiguous"):
        api.record(options=["B", "A"], choice="A", confidence=0.8)
    exported = [{"id": "A", "description": "B"}, {"id": "B", "description": "A"}]
    assert api.record(options=exported, choice="A", confidence=0.8)["option"] == "B"


def test_writes_read_no_text_of_the_histories_that_they_name(api, http, clock, monkeypatch):
    api.report_outcome(ref="r", best="y" * 1_000, note="first", settles_at=clock.after(days=1))
    read = []

    def spy(tx, rows):
        histories = find_histories_without_text(tx, rows)
        read.extend((entry.best, entry.note) for history in histories.values() for entry in history)
        return histories

    monkeypatch.setattr("hitrate.ledger.batch.find_histories_without_text", spy)
    job_id = api.record(ref="r", choice="x", confidence=0.8)["job_id"]
    assert read == [(None, None)]
    api.record(ref="r", choice="x", confidence=0.8)
    http.post("/v1/actions", json={"ref": "r", "taken": "approved"}).raise_for_status()
    clock.advance(days=2)
    assert counts(api) == (1, 0, 0, 0)
    assert read == [(None, None)]
    assert send(api, best="x", correction=True) == "stored"
    assert read == [(None, None)] * 2
    history = api.get_result(job_id)["history"]
    assert [(entry["best"], entry["note"]) for entry in history] == [("y" * 1_000, "first"), ("x", None)]
