"""The review queue. Its page is given only a `QueueItem`, so it has no choice or score to give away."""

from typing import Literal, NamedTuple

from fastapi import APIRouter, Response

from hitrate.decisions.search import list_names
from hitrate.domain.answers import ResultRequest
from hitrate.domain.errors import Conflict, Invalid
from hitrate.domain.fields import parse
from hitrate.doors.errors import status_of
from hitrate.doors.web.responses import csv_of_view, page, see_other
from hitrate.doors.web.review_keys import review_keys
from hitrate.doors.web.templating import link, parameters
from hitrate.doors.web.visits import Form, Visit, Visitor, over_https
from hitrate.reviews import queue, regrades
from hitrate.reviews.queue_csv import queue_table
from hitrate.reviews.queue_models import LEASE, QueueFilter, ReviewRequest
from hitrate.reviews.regrade_models import DrawRequest, RegradeQuery
from hitrate.reviews.typed_answers import UnknownAnswer

router = APIRouter()

# A cookie and not the address, since Back would bring an old address, and undo would take back an older answer.
_LAST_COOKIE = "hitrate_last_review"


class LastAct(NamedTuple):
    """What undo would take back."""

    did: Literal["answer", "skip"]
    job_id: str


class RegradesPageQuery(RegradeQuery):
    drew: int | None = None
    """How many the draw that led here took."""
    asked: int | None = None


@router.get("/review")
def show_next(visit: Visitor) -> Response:
    return _review_page(visit)


@router.post("/review")
def review(visit: Visitor, form: Form) -> Response:
    query = visit.query(QueueFilter)
    job_id = parse(ResultRequest, {"job_id": form.get("job_id")}).job_id
    try:
        last = _act(visit, job_id, form)
    except UnknownAnswer as unknown:
        return _review_page(visit, unknown=unknown, typed_for=job_id)
    except (Conflict, Invalid) as error:
        return _review_page(visit, status_of(error), error.message)
    response = see_other(link("/review", query))
    kept = f"{_session_mark(visit)}.{last.did}.{last.job_id}" if last else ""
    response.set_cookie(_LAST_COOKIE, kept, path="/review", httponly=True, secure=over_https(visit.request))
    return response


@router.get("/review.csv")
def download_queue(visit: Visitor) -> Response:
    query = visit.query(QueueFilter)
    free_text, items = queue.stream_queue(visit.ledger, visit.caller, query)
    # An import would read a column called judge or version as a field of a decision.
    filters = {f"filter_{name}": value for name, value in parameters(query).items()}
    return csv_of_view("queue", filters, *queue_table(free_text, items))


@router.get("/regrades")
def show_regrades(visit: Visitor) -> Response:
    asked = visit.query(RegradesPageQuery)
    query = RegradeQuery(category=asked.category, judge=asked.judge, by=asked.by)
    found = regrades.summarise_regrades(visit.ledger, visit.caller, query)
    return page(
        visit, "regrades", query=query, draw=asked, regrades=found, names=list_names(visit.ledger, visit.caller)
    )


@router.post("/regrades")
def draw(visit: Visitor, form: Form) -> Response:
    wanted = parse(DrawRequest, {name: value for name, value in form.items() if value})
    drew = regrades.draw_regrades(visit.ledger, visit.caller, wanted).drawn
    return see_other(link("/regrades", category=wanted.category, judge=wanted.judge, drew=drew, asked=wanted.count))


def _act(visit: Visit, job_id: str, form: dict[str, str]) -> LastAct | None:
    """Answer, skip or undo, as the form says. Returns what an undo would then take back."""
    if "undo" in form:
        if (last := _last_act(visit)) is None or last.job_id != job_id:
            raise Conflict("That page was out of date, so nothing was undone. Undo takes back only your latest step.")
        queue.undo_review(visit.ledger, visit.caller, job_id, visit.ticket)
        return None
    if "skip" in form:
        queue.skip_review(visit.ledger, visit.caller, job_id, visit.ticket)
        return LastAct("skip", job_id)
    flags = {name: form[name] == "true" for name in ("void", "correct", "confirmed") if name in form}
    queue.answer_review(visit.ledger, visit.caller, parse(ReviewRequest, form | flags), visit.ticket)
    return LastAct("answer", job_id)


def _session_mark(visit: Visit) -> str:
    return visit.form_key[:8]


def _last_act(visit: Visit) -> LastAct | None:
    match visit.request.cookies.get(_LAST_COOKIE, "").split(".", 2):
        case [mark, did, job_id] if mark == _session_mark(visit):
            return LastAct("skip" if did == "skip" else "answer", job_id)
    return None


def _review_page(
    visit: Visit,
    status: int = 200,
    problem: str | None = None,
    unknown: UnknownAnswer | None = None,
    typed_for: str | None = None,
) -> Response:
    query = visit.query(QueueFilter)
    item = queue.claim_review(visit.ledger, visit.caller, query, visit.ticket)
    if unknown and (item is None or item.job_id != typed_for):
        unknown, problem = None, "Your answer was not saved, and that decision no longer waits for you."
    return page(
        visit,
        "review",
        status,
        query=query,
        item=item,
        keys=review_keys(item.options or ()) if item else None,
        left=queue.count_left(visit.ledger, visit.caller, query, visit.ticket),
        claim_minutes=LEASE.seconds // 60,
        last=_last_act(visit),
        problem=problem,
        unknown=unknown,
        names=list_names(visit.ledger, visit.caller),
    )
