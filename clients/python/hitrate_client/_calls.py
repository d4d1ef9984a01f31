"""What the clients can do, each written once as a flow."""

import time
import uuid
from collections.abc import Iterable, Mapping
from typing import Any, Unpack
from urllib.parse import quote

from hitrate_client import types
from hitrate_client._batches import send_batch, writing
from hitrate_client._errors import HitrateError, RejectedItems
from hitrate_client._frames import Frame, present, rows_of
from hitrate_client._replies import decision_of
from hitrate_client._wire import Flow, Patience, Send, call, encode

_POLL_SECONDS = 30


def decide(patience: Patience, /, **question: Unpack[types.DecideRequest]) -> Flow[types.Answer]:
    """Ask the judge and wait for its answer. Act alone only if `action` is `auto`."""
    return _run_job(patience, "/v1/decide", question)


def answer(patience: Patience, /, **question: Unpack[types.AnswerRequest]) -> Flow[types.Answer]:
    """Have the server's language model write an answer, scored by its agreement with samples, and wait for it."""
    return _run_job(patience, "/v1/answer", question)


def _run_job(patience: Patience, path: str, question: Mapping[str, Any]) -> Flow[types.Answer]:
    deadline = time.monotonic() + patience.max_wait_seconds
    body = with_ref(present(question))
    with writing([body]):
        answer: types.Answer = yield from _write(patience, path, body)
        job_id = answer["job_id"]
        while answer["status"] == "running":
            if (left := deadline - time.monotonic()) <= 0:
                message = f"The judge is still at work. Collect the answer with get_result({job_id!r})."
                raise HitrateError("still_running", message, job_id=job_id)
            answer = yield from get_result(patience, job_id, wait_seconds=min(left, _POLL_SECONDS))
        if error := answer["error"]:
            raise HitrateError(error["code"], error["message"], job_id=job_id)
    return answer


def record(patience: Patience, /, **decision: Unpack[types.RecordRequest]) -> Flow[types.Answer]:
    """Store a decision made elsewhere."""
    return _write(patience, "/v1/decisions", with_ref(present(decision)))


def record_reply(
    patience: Patience, reply: object, /, *, started: float | None = None, **decision: Unpack[types.RecordRequest]
) -> Flow[types.Answer]:
    """Store a reply of the OpenAI or Anthropic SDK. `started` is `time.monotonic()` before the call."""
    return _write(patience, "/v1/decisions", with_ref(present(decision_of(reply, started, decision))))


def record_many(patience: Patience, /, decisions: Iterable[types.RecordRequest] | Frame) -> Flow[types.Receipts]:
    """Store any number of decisions, or a data frame of them. Raises `RejectedItems` if any is rejected."""
    return send_batch(patience, "/v1/decisions", [with_ref(decision) for decision in rows_of(decisions)])


def get_result(patience: Patience, /, job_id: str, *, wait_seconds: float = 0) -> Flow[types.DecisionView]:
    """One decision with its history, whatever its status."""
    if not job_id.strip("."):
        # A URL would read this as the folder, and list every decision.
        raise ValueError("job_id must be the id that decide or record returned.")
    return _read(patience, f"/v1/decisions/{quote(job_id, safe='')}", {"wait_seconds": wait_seconds})


def list_decisions(patience: Patience, /, **query: Unpack[types.DecisionsQuery]) -> Flow[types.DecisionPage]:
    """One page of decisions. Pass its `next_cursor` as `cursor` until that is `None`."""
    return _read(patience, "/v1/decisions", query)


def report_action(patience: Patience, /, **action: Unpack[types.ActionRequest]) -> Flow[types.Receipt]:
    """Say what was done with a decision."""
    return _write(patience, "/v1/actions", present(action))


def report_actions(patience: Patience, /, actions: Iterable[types.ActionRequest] | Frame) -> Flow[types.Receipts]:
    """Say what was done with any number of decisions. Raises `RejectedItems` if any is rejected."""
    return send_batch(patience, "/v1/actions", rows_of(actions))


def report_outcome(patience: Patience, /, **outcome: Unpack[types.OutcomeRequest]) -> Flow[types.Receipt]:
    """Report what happened after a decision."""
    return _write(patience, "/v1/outcomes", with_id(present(outcome)))


def report_outcomes(
    patience: Patience, /, outcomes: Iterable[types.OutcomeRequest] | Frame, **rules: Unpack[types.PostOutcomesQuery]
) -> Flow[types.Receipts]:
    """Report any number of outcomes, or a data frame of them. Raises `RejectedItems` if any is rejected."""
    return send_batch(patience, "/v1/outcomes", [with_id(outcome) for outcome in rows_of(outcomes)], rules)


def report_outcomes_csv(
    patience: Patience, /, csv: bytes | str, **rules: Unpack[types.PostOutcomesQuery]
) -> Flow[types.CsvReceipts]:
    """Report the outcomes in a CSV, in one request. Raises `RejectedItems` if any row is rejected."""
    body = csv.encode() if isinstance(csv, str) else csv
    receipts: types.CsvReceipts = yield from call(patience, Send("POST", "/v1/outcomes", rules, body, "text/csv"))
    if receipts["rejected"]:
        raise RejectedItems(receipts)
    return receipts


def list_held_outcomes(patience: Patience, /, **query: Unpack[types.OutcomesHeldQuery]) -> Flow[types.HeldPage]:
    """One page of the outcomes that are waiting for their decisions."""
    return _read(patience, "/v1/outcomes/held", query)


def report_grade(patience: Patience, /, **grade: Unpack[types.GradeRequest]) -> Flow[types.Receipt]:
    """Report one grader's view of a decision, such as a thumb, some stars or a model's verdict."""
    return _write(patience, "/v1/grades", with_id(present(grade)))


def report_grades(
    patience: Patience, /, grades: Iterable[types.GradeRequest] | Frame, **rules: Unpack[types.PostGradesQuery]
) -> Flow[types.Receipts]:
    """Report any number of grades, or a data frame of them. Raises `RejectedItems` if any is rejected."""
    return send_batch(patience, "/v1/grades", [with_id(grade) for grade in rows_of(grades)], rules)


def list_queue(patience: Patience, /, **query: Unpack[types.QueueQuery]) -> Flow[types.Queue]:
    """The decisions that wait for a reviewer, without the judge's choice or score."""
    return _read(patience, "/v1/queue", query)


def regrade(patience: Patience, /, **opinion: Unpack[types.RegradeRequest]) -> Flow[types.RegradeView]:
    """Give a second opinion on a hit or a miss. Its outcome stays as it is."""
    return _write(patience, "/v1/regrades", opinion)


def summarise_regrades(patience: Patience, /, **query: Unpack[types.RegradesQuery]) -> Flow[types.Regrades]:
    """How often a second opinion disagrees with the first."""
    return _read(patience, "/v1/regrades", query)


def bin_table(patience: Patience, /, **query: Unpack[types.BinsQuery]) -> Flow[types.BinTable]:
    """Hit rates by bin."""
    return _read(patience, "/v1/bins", query)


def report(patience: Patience, /, **query: Unpack[types.ReportQuery]) -> Flow[types.Report]:
    """The bin tables with a verdict, calibration and ranking."""
    return _read(patience, "/v1/report", query)


def check(patience: Patience, /, **query: Unpack[types.CheckQuery]) -> Flow[types.Check]:
    """Whether the record meets thresholds. A check that fails is a reply, not an error."""
    return _read(patience, "/v1/check", query)


def list_alerts(patience: Patience, /, **query: Unpack[types.AlertsQuery]) -> Flow[types.Alerts]:
    """The project's alerts."""
    return _read(patience, "/v1/alerts", query)


def get_policy(patience: Patience, /, **query: Unpack[types.PolicyQuery]) -> Flow[types.PolicyView]:
    """The rules in force, and where each bin stands."""
    return _read(patience, "/v1/policy", query)


def set_policy(patience: Patience, /, **changes: Unpack[types.PolicyRequest]) -> Flow[types.PolicyView]:
    """Change the rules that are named. `None` goes back to the inherited value."""
    return _write(patience, "/v1/policy", changes, "PUT")


def list_specs(patience: Patience, /) -> Flow[types.Specs]:
    """The project's bin specs."""
    return _read(patience, "/v1/specs", {})


def declare_spec(patience: Patience, /, **spec: Unpack[types.SpecRequest]) -> Flow[types.SpecView]:
    """Declare a bin spec."""
    return _write(patience, "/v1/specs", spec)


def erase(patience: Patience, /, **erasure: Unpack[types.ErasureRequest]) -> Flow[types.Erasure]:
    """Blank the text of the matching decisions for good."""
    return _write(patience, "/v1/erasures", erasure)


def with_ref(decision: Mapping[str, Any]) -> Mapping[str, Any]:
    """With a ref, a request whose reply was lost can be sent again without storing the decision twice."""
    return decision if decision.get("ref") is not None else {**decision, "ref": str(uuid.uuid4())}


def with_id(report: Mapping[str, Any]) -> Mapping[str, Any]:
    """With an id, the server can tell a retry from a new correction that says what an older one did."""
    return report if report.get("id") is not None else {**report, "id": str(uuid.uuid4())}


def _read(patience: Patience, path: str, query: Mapping[str, Any]) -> Flow[Any]:
    return call(patience, Send("GET", path, query))


def _write(patience: Patience, path: str, body: Mapping[str, Any], method: str = "POST") -> Flow[Any]:
    with writing([body]):
        return (yield from call(patience, Send(method, path, body=encode(body))))
