"""The review queue. Its page is given only a `QueueItem`, so it has no choice or score to give away."""

from typing import Literal

from fastapi import APIRouter, Response

from hitrate.decisions.search import list_names
from hitrate.domain import limits
from hitrate.domain.answers import ResultRequest
from hitrate.domain.errors import Conflict, Invalid
from hitrate.domain.fields import Name, parse
from hitrate.doors.errors import status_of
from hitrate.doors.web.responses import csv_file, page, see_other
from hitrate.doors.web.templating import link
from hitrate.doors.web.visits import Form, Visit, Visitor
from hitrate.reviews import queue, regrades
from hitrate.reviews.queue_csv import queue_csv
from hitrate.reviews.queue_models import QueueFilter, QueueQuery, ReviewRequest
from hitrate.reviews.regrade_models import DrawRequest, RegradeQuery

router = APIRouter()


class ReviewQuery(QueueFilter):
    last: Name | None = None
    """The decision that undo would bring back."""
    did: Literal["answer", "skip"] = "answer"

    @property
    def filter(self) -> QueueFilter:
        return QueueFilter(category=self.category, judge=self.judge, part=self.part)


@router.get("/review")
def show_next(visit: Visitor) -> Response:
    return _review_page(visit, visit.query(ReviewQuery))


@router.post("/review")
def review(visit: Visitor, form: Form) -> Response:
    query = visit.query(ReviewQuery)
    job_id = parse(ResultRequest, {"job_id": form.get("job_id")}).job_id
    try:
        did = _act(visit, job_id, form)
    except (Conflict, Invalid) as error:
        return _review_page(visit, query, error.message, status_of(error))
    return see_other(link("/review", query.filter, did=did, last=did and job_id))


@router.get("/review.csv")
def download_queue(visit: Visitor) -> Response:
    wanted = QueueQuery(**dict(visit.query(QueueFilter)), limit=limits.PAGE_ROWS)
    return csv_file("queue", queue_csv(queue.list_queue(visit.ledger, visit.caller, wanted, regrades=False).items))


@router.get("/regrades")
def show_regrades(visit: Visitor) -> Response:
    query = visit.query(RegradeQuery)
    found = regrades.summarise_regrades(visit.ledger, visit.caller, query)
    return page(visit, "regrades", query=query, regrades=found, names=list_names(visit.ledger, visit.caller))


@router.post("/regrades")
def draw(visit: Visitor, form: Form) -> Response:
    wanted = parse(DrawRequest, {name: value for name, value in form.items() if value})
    regrades.draw_regrades(visit.ledger, visit.caller, wanted)
    return see_other(link("/review", category=wanted.category, judge=wanted.judge, part="regrades"))


def _act(visit: Visit, job_id: str, form: dict[str, str]) -> str | None:
    """Answer, skip or undo, as the form says. Returns what an undo would then take back."""
    if "undo" in form:
        queue.undo_review(visit.ledger, visit.caller, job_id, visit.ticket)
        return None
    if "skip" in form:
        queue.skip_review(visit.ledger, visit.caller, job_id, visit.ticket)
        return "skip"
    queue.answer_review(visit.ledger, visit.caller, parse(ReviewRequest, form | {"void": "void" in form}), visit.ticket)
    return "answer"


def _review_page(visit: Visit, query: ReviewQuery, problem: str | None = None, status: int = 200) -> Response:
    item = queue.claim_review(visit.ledger, visit.caller, query.filter, visit.ticket)
    names = list_names(visit.ledger, visit.caller)
    return page(visit, "review", status, query=query, item=item, problem=problem, names=names)
