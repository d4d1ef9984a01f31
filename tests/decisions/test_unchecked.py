"""Decisions that owe no outcome, and spot checks. A decision's metadata says how it is drawn."""

import csv
import io

import pytest

from hitrate.files.export_models import ExportQuery
from hitrate.policy.route import route
from hitrate.reviews.queue import answer_review, claim_review, undo_review
from hitrate.reviews.queue_models import QueueFilter, ReviewRequest
from hitrate.transfer.export import export_csv
from tests.reviews.test_queue import waiting

UNCHECKED = {"owed": False, "chance": 0.1, "draw": 0.7}
SPOT_CHECK = {"spot_check": True, "would_auto": True, "chance": 0.1, "draw": 0.05}


@pytest.fixture(autouse=True)
def drawn_by_metadata(monkeypatch):
    def route_and_draw(batch, staged_decisions, specs):
        route(batch, staged_decisions, specs)
        for staged in staged_decisions:
            for name, value in (staged.details.metadata or {}).items():
                setattr(staged.row, name, value)

    monkeypatch.setattr("hitrate.grades.hooks.route", route_and_draw)


@pytest.mark.parametrize("database", ["sqlite"])
def test_every_door_says_what_is_owed_and_takes_an_outcome_anyway(door, clock):
    answer = door.decide(metadata=UNCHECKED)
    job_id = answer["job_id"]
    assert (answer["owed"], answer["spot_check"]) == (False, False)
    row = door.get_result(job_id)
    assert (row["outcome"], row["chance"], "draw" in row) == ("unchecked", 0.1, False)
    assert door.report_action(job_id=job_id, taken="auto_applied")["owed"] is False
    receipt = door.report_outcome(job_id=job_id, correct=True, settles_at=clock.after(days=1))
    assert (receipt["outcome"], receipt["owed"], receipt["spot_check"]) == ("unchecked", False, False)
    clock.advance(days=2)
    assert door.get_result(job_id)["outcome"] == "hit"
    assert door.record(confidence=0.9, metadata=SPOT_CHECK)["spot_check"] is True


def test_lists_and_the_export_tell_them_apart(books, http, ledger, admin):
    books.settle(["r3"], correct=False)
    plain, unchecked, spot_check, held = books.record(4, metadata=[None, UNCHECKED, SPOT_CHECK, UNCHECKED].__getitem__)

    def listed(**query):
        return {row["ref"] for row in http.get("/v1/decisions", params=query).json()["decisions"]}

    assert listed(outcome="unchecked") == {unchecked}
    assert listed(outcome="pending") == listed(owed=True) == {plain, spot_check}
    assert listed(owed=False, outcome="miss") == {held}
    assert listed(spot_check=True) == {spot_check}
    rows = {
        row["ref"]: row
        for row in csv.DictReader(io.StringIO(b"".join(export_csv(ledger, admin, ExportQuery())).decode()))
    }
    assert [rows[unchecked][name].lower() for name in ("outcome", "owed", "chance")] == ["unchecked", "false", "0.1"]
    assert "draw" not in rows[unchecked]


def test_the_queue_serves_spot_checks_first_and_blind_and_no_unchecked_row(books, ledger, admin):
    books.set_policy(pins=[{"lo": 0.7, "action": "review_elevated"}])
    [elevated], [plain] = books.record(confidence=0.75), books.record()
    books.record(metadata=UNCHECKED)
    spot_checks = books.record(2, confidence=0.99, metadata=SPOT_CHECK)
    assert waiting(books) == [*spot_checks, elevated, plain]
    assert (waiting(books, part="spot_checks"), waiting(books, part="rest")) == (spot_checks, [plain])
    item = claim_review(ledger, admin, QueueFilter())
    assert (item.ref, item.kind) == (spot_checks[0], "outcome")
    assert "spot" not in item.model_dump_json()


def test_a_retraction_leaves_a_row_unchecked_again(api, books, ledger, admin):
    job_id = api.decide(metadata=UNCHECKED)["job_id"]
    assert answer_review(ledger, admin, ReviewRequest(job_id=job_id, void=True)).result == "void"
    undo_review(ledger, admin, job_id)
    assert api.get_result(job_id)["outcome"] == "unchecked"
    assert claim_review(ledger, admin, QueueFilter()) is None
