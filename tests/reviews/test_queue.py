import csv
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hitrate.decisions.erase import erase
from hitrate.decisions.read import get_decision, list_decisions
from hitrate.domain.answers import DecisionQuery
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import Conflict, Forbidden, Invalid, UnknownDecision
from hitrate.reviews.queue import answer_review, claim_review, count_left, list_queue, skip_review, undo_review
from hitrate.reviews.queue_models import QueueFilter, QueueQuery, ReviewRequest
from hitrate.reviews.regrade_models import DrawRequest
from hitrate.reviews.regrades import draw_regrades, get_regrade

ANY = QueueFilter()


@pytest.fixture
def second(admin):
    """Someone other than who reported the outcomes."""
    return replace(admin, name="second")


def waiting(books, **query):
    return [
        item.ref for item in list_queue(books.ledger, replace(books.caller, name="lister"), QueueQuery(**query)).items
    ]


def test_the_order_is_elevated_then_proofs_then_regrades_then_the_least_sure(books, ledger, admin):
    books.set_policy(pins=[{"lo": 0.7, "action": "review_elevated"}])
    books.record(60, confidence=0.99, correct=True)
    [regrade] = [item.ref for item in draw_regrades(ledger, admin, DrawRequest(count=1)).items]
    awaited, sure = books.record(2, confidence=0.99)
    [middling] = books.record(confidence=0.6, category="other")
    [doubtful] = books.record(confidence=0.55, category="third")
    [elevated] = books.record(confidence=0.75, category="other")

    assert waiting(books) == [elevated, awaited, regrade, doubtful, middling, sure]
    assert waiting(books, limit=4) == [elevated, awaited, regrade, doubtful]
    assert waiting(books, category="other") == [elevated, middling]
    assert waiting(books, part="regrades") == [regrade]


def test_only_decisions_that_a_reviewer_could_answer_wait(books, ledger, admin, clock):
    books.record(correct=True)
    books.record(choice=None, options=None)
    books.settle(books.record(), correct=True, settles_at=clock.after(days=7))
    [by_ref] = books.record(task=None, options=None, choice="billing")
    [erased] = books.record()
    erase(ledger, admin, ErasureRequest(ref=erased))
    assert waiting(books) == [by_ref, erased]


def test_an_erased_decision_with_no_ref_does_not_wait(api, http):
    api.decide()
    kept = api.decide("Another?")
    [gone, _] = http.get("/v1/queue").json()["items"]
    http.post("/v1/erasures", json={"job_id": gone["job_id"]})
    assert [item["job_id"] for item in http.get("/v1/queue").json()["items"]] == [kept["job_id"]]


def test_a_reviewer_is_given_nothing_of_the_answer(books, ledger, admin):
    books.record(confidence=0.8125, rationale="Because", metadata={"picked": "keep"})
    item = claim_review(ledger, admin, ANY)
    question = {"job_id", "ref", "kind", "category", "decided_at", "task", "options", "free_text"}
    assert set(item.model_dump(exclude_none=True)) == question


def test_reviewers_at_once_never_share_a_decision(books, open_replica, admin):
    refs = books.record(12)
    replicas = [open_replica(), open_replica()]

    def review(seat):
        ledger, done = replicas[seat % 2], []
        while item := claim_review(ledger, admin, ANY, str(seat)):
            answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, option=0), str(seat))
            done.append(item.ref)
        return done

    with ThreadPoolExecutor(4) as pool:
        assert sorted(ref for done in pool.map(review, range(4)) for ref in done) == sorted(refs)


def test_a_claim_holds_until_it_lapses(books, ledger, admin, clock):
    books.record()
    item = claim_review(ledger, admin, ANY, "ann")
    assert claim_review(ledger, admin, ANY, "ann") == item
    assert (claim_review(ledger, admin, ANY, "bob"), waiting(books)) == (None, [])
    clock.advance(minutes=11)
    assert claim_review(ledger, admin, ANY, "bob") == item
    with pytest.raises(Conflict, match="Another reviewer"):
        answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, option=0), "ann")


def test_a_skip_leaves_the_decision_to_others_and_can_be_undone(books, ledger, admin):
    first, second = books.record(2)
    item = claim_review(ledger, admin, ANY, "ann")
    skip_review(ledger, admin, item.job_id, "ann")
    assert claim_review(ledger, admin, ANY, "ann").ref == second
    assert waiting(books) == [first]
    undo_review(ledger, admin, item.job_id, "ann")
    assert claim_review(ledger, admin, ANY, "ann").ref == first
    assert waiting(books) == [second]


def test_an_answer_is_an_outcome_and_undo_brings_the_decision_back(books, ledger, admin):
    books.record(2)
    item = claim_review(ledger, admin, ANY)
    wrong = ReviewRequest(job_id=item.job_id, option=1)
    assert [answer_review(ledger, admin, wrong).result for _ in range(2)] == ["miss", "miss"]
    assert claim_review(ledger, admin, ANY) != item
    with pytest.raises(Conflict):
        undo_review(ledger, replace(admin, name="someone else"), item.job_id)

    undo_review(ledger, admin, item.job_id)
    assert claim_review(ledger, admin, ANY) == item
    answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, option=0))
    view = get_decision(ledger, admin, item.job_id)
    assert (view.outcome, [entry.retracted_at is not None for entry in view.history]) == ("hit", [True, False])


def test_an_outcome_that_came_first_stands(books, ledger, admin):
    refs = books.record()
    item = claim_review(ledger, admin, ANY)
    books.settle(refs, correct=True)
    with pytest.raises(Conflict, match="came for this decision first"):
        answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, option=1))
    assert claim_review(ledger, admin, ANY) is None


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("options", [["B", "A"], ["B", "x", "y"], ["same", "same", "other"]])
def test_an_option_is_picked_by_its_place_however_it_is_spelt(books, ledger, admin, options):
    books.record(2, options=options, choice=None, probabilities=[1.0, 0.0, 0.0][: len(options)])
    first, second = list_queue(ledger, admin, QueueQuery()).items
    assert answer_review(ledger, admin, ReviewRequest(job_id=first.job_id, option=0)).result == "hit"
    with pytest.raises(Invalid, match="option is 5"):
        answer_review(ledger, admin, ReviewRequest(job_id=second.job_id, option=5))
    assert answer_review(ledger, admin, ReviewRequest(job_id=second.job_id, option=1)).result == "miss"


def test_a_drawn_decision_is_answered_as_a_regrade(books, ledger, admin, second):
    books.record(correct=True)
    [drawn] = draw_regrades(ledger, admin, DrawRequest()).items
    assert (claim_review(ledger, admin, ANY), count_left(ledger, admin, ANY).own) == (None, 1)
    with pytest.raises(Conflict, match="someone else's"):
        answer_review(ledger, admin, ReviewRequest(job_id=drawn.job_id, option=0))
    admin = second
    item = claim_review(ledger, admin, ANY)
    reviewed = answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, option=1))
    assert (item.kind, reviewed.kind, reviewed.result) == ("regrade", "regrade", "miss")
    assert claim_review(ledger, admin, ANY) is None

    undo_review(ledger, admin, item.job_id)
    with pytest.raises(Conflict):
        undo_review(ledger, admin, item.job_id)
    assert (get_regrade(ledger, admin, item.job_id), claim_review(ledger, admin, ANY)) == (None, item)
    assert get_decision(ledger, admin, item.job_id).outcome == "hit"


def test_a_part_holds_only_its_own_even_against_a_claim(books, ledger, admin, second):
    books.set_policy(pins=[{"lo": 0.7, "action": "review_elevated"}])
    books.record(correct=True)
    [drawn] = draw_regrades(ledger, admin, DrawRequest()).items
    ordinary, [elevated] = books.record(2), books.record(confidence=0.75)
    for part, ref, left in (
        ("rest", ordinary[0], 2),
        ("regrades", drawn.ref, 1),
        ("elevated", elevated, 1),
        (None, elevated, 4),
        ("spot_checks", None, 0),
    ):
        item = claim_review(ledger, second, QueueFilter(part=part))
        assert (item and item.ref, count_left(ledger, second, QueueFilter(part=part)).decisions) == (ref, left)
    assert len(waiting(books)) == 4
    with pytest.raises(Forbidden):
        claim_review(ledger, replace(admin, scopes=frozenset(["review"])), QueueFilter(part="elevated"))


def test_a_draw_takes_only_what_can_be_served(books, api, ledger, admin, second):
    books.record(choice=None, options=None, correct=True)
    api.report_outcome(job_id=api.record(choice="spam", confidence=0.5)["job_id"], correct=True)
    refs = books.record(correct=True) + books.record(choice=None, options=None, answer="Paris", correct=True)
    assert draw_regrades(ledger, admin, DrawRequest()).drawn == 2
    assert [item.ref for item in list_queue(ledger, second, QueueQuery()).items] == refs


def test_an_answer_that_owes_nothing_waits_only_with_a_reference_that_is_unsure(books, ledger, admin, monkeypatch):
    monkeypatch.setattr("hitrate.meaning.reference.match_reference", lambda *_, **__: "unsure")
    books.set_policy(sample=0.0001)
    books.record(3, choice=None, options=None, answer="Paris")
    unsure, *_ = [view.ref for view in list_decisions(ledger, admin, DecisionQuery(owed=False)).decisions]
    books.settle([unsure], best="The capital")
    [item] = [item for item in list_queue(ledger, admin, QueueQuery()).items if item.reference]
    assert (item.ref, item.answer, item.reference) == (unsure, "Paris", "The capital")
    assert answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, correct=True)).result == "hit"


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_csv_of_written_answers_imports_back(books, ledger, admin, cli, tmp_path):
    books.record(choice=None, options=None, answer="Paris")
    [row] = csv.DictReader(io.StringIO(cli("queue", "--csv").out.removeprefix("\ufeff"), newline=""))
    assert row["answer_to_review"] == "Paris"
    with open(tmp_path / "done.csv", "w", newline="") as file:
        csv.writer(file).writerows([row, (row | {"correct": "false"}).values()])
    assert cli("import", "done.csv").status == 0
    assert get_decision(ledger, admin, row["job_id"]).outcome == "miss"


def test_scopes_and_projects_hold(books, ledger, admin):
    books.record()
    [item] = list_queue(ledger, admin, QueueQuery()).items
    answer = ReviewRequest(job_id=item.job_id, option=0)
    stranger, agent = replace(admin, project="other"), replace(admin, scopes=frozenset(["decide", "read"]))
    assert claim_review(ledger, stranger, ANY) is None
    with pytest.raises(UnknownDecision):
        answer_review(ledger, stranger, answer)
    with pytest.raises(Forbidden):
        answer_review(ledger, agent, answer)
    with pytest.raises(Forbidden):
        claim_review(ledger, replace(admin, scopes=frozenset(["outcomes"])), ANY)


def test_the_csv_is_safe_and_imports_back(books, ledger, admin, cli, tmp_path):
    books.record(correct=True)
    draw_regrades(ledger, admin, DrawRequest())
    refs = books.record(3, ref=lambda place: f"={place}", task='=cmd|"é"\nsecond line', options=["-1", "+1"])

    rows = list(csv.DictReader(io.StringIO(cli("queue", "--csv").out.removeprefix("\ufeff"), newline="")))
    assert [(row["ref"], row["best"]) for row in rows] == [(f"'{ref}", "") for ref in refs]
    assert (rows[0]["task"], rows[0]["options"]) == ('\'=cmd|"é"\nsecond line', "A: -1\nB: +1")
    rows[0]["best"], rows[1]["best"] = "a", "+1"
    with open(tmp_path / "done.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)

    assert cli("import", "done.csv").status == 0
    views = list_decisions(ledger, admin, DecisionQuery(order="oldest")).decisions
    assert [view.outcome for view in views[1:]] == ["hit", "miss", "pending"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_list_keeps_text_from_steering_the_terminal(books, cli):
    books.record(task="Clear \x1b[2J [bold]this")
    assert "Clear \\x1b[2J [bold]this" in cli("queue").out
