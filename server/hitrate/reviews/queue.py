"""The review queue.

A reviewer is a token's name and a `seat`, such as a browser's session, since people may share a token.
A second opinion goes by the name alone, and is never asked of the name that gave the first.
"""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import get_args

from hitrate.decisions.outcomes import DEFAULT_RULES, retract_last, take_outcome
from hitrate.domain import limits
from hitrate.domain.access import OPERATOR, Caller
from hitrate.domain.digests import digest
from hitrate.domain.errors import Conflict
from hitrate.domain.rows import NO_OUTCOME, Action, Decision
from hitrate.grades.outcomes import apply_grades
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date, read_current
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write
from hitrate.policy.route import read_routers
from hitrate.reviews.queries import queue
from hitrate.reviews.queries.queue import QueueSearch
from hitrate.reviews.queries.regrades import find_regrades
from hitrate.reviews.queue_items import read_items
from hitrate.reviews.queue_models import (
    LEASE,
    SKIP,
    Left,
    Part,
    Queue,
    QueueFilter,
    QueueItem,
    QueueQuery,
    Reviewed,
    ReviewRequest,
    as_outcome,
)
from hitrate.reviews.regrades import find_staged, take_regrade, undo_regrade
from hitrate.reviews.typed_answers import check_typed
from hitrate.store.database import Transaction, lock
from hitrate.store.decisions import find_decisions
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs

PARTS: tuple[Part, ...] = get_args(Part)
_ACTIONS: dict[Part, tuple[Action, ...]] = {"elevated": ("review_elevated",), "rest": ("refuse", "review", "auto")}
_CANDIDATES = 8
_MOST_COUNTED = 1_000
_NO_LIMIT = 2**30


def list_queue(ledger: Ledger, caller: Caller, query: QueueQuery, *, regrades: bool = True) -> Queue:
    """List the unclaimed decisions that wait for review, in order.

    The list is shorter than its limit where the texts are long.
    """
    caller.require("read", "review")
    with read_current(ledger, caller.project) as tx:
        rows = _unclaimed(tx, caller, query, query.limit + 1, ledger.clock(), regrades=regrades)
        items = read_items(tx, rows[: query.limit])
    return Queue(items=items, more=len(rows) > len(items))


def stream_queue(ledger: Ledger, caller: Caller, query: QueueFilter) -> tuple[bool, Iterator[QueueItem]]:
    """Return whether any is a written answer, and all the unclaimed decisions that wait for a first outcome.

    Their texts are read a page at a time, so that no transaction stays open for a slow reader.
    """
    caller.require("read", "review")
    with read_current(ledger, caller.project) as tx:
        rows = _unclaimed(tx, caller, query, _NO_LIMIT, ledger.clock(), regrades=False)

    def items() -> Iterator[QueueItem]:
        start = 0
        while start < len(rows):
            with ledger.store.reading() as tx:
                page = read_items(tx, rows[start : start + limits.PAGE_ROWS])
            start += len(page)
            yield from page

    return any(row.stance is not None for row in rows), items()


def _unclaimed(
    tx: Transaction, caller: Caller, query: QueueFilter, limit: int, now: datetime, *, regrades: bool
) -> list[Decision]:
    parts = [part for part in _parts(caller, query) if regrades or part != "regrades"]
    series = list_series(tx, caller.project, query.category, query.judge, query.version)
    claimed = queue.read_leases(tx, caller.project, now).keys()
    # Every command has the one name, whoever runs it.
    name = None if caller.name == OPERATOR else caller.name
    return _waiting(tx, caller.project, QueueSearch(series.keys(), claimed, limit, name), parts, now)


def claim_review(ledger: Ledger, caller: Caller, query: QueueFilter, seat: str = "") -> QueueItem | None:
    """Claim the decision that this reviewer holds, or else the first that is free. Returns `None` when none is."""
    caller.require("outcomes", "review")
    caller.require("read", "review")
    project, reviewer, parts = caller.project, _reviewer(caller, seat), _parts(caller, query)
    bring_up_to_date(ledger, caller.project)

    def claim(tx: Transaction) -> Decision | None:
        lock(tx, "queue", project)
        now = ledger.clock()
        leases = queue.read_leases(tx, project, now)
        held = [seq for seq, holder in leases.items() if holder == reviewer]
        for seqs in (held, *([row.seq] for row in candidates if row.seq not in leases)):
            for row in queue.pending_among(tx, search, seqs) or queue.drawn(tx, search, project, seqs):
                if query.part is None or _is_in(row, query.part, needed):
                    queue.lease(tx, project, reviewer, row.seq, now, now + LEASE)
                    return row
        if held:
            queue.release_all(tx, reviewer)
        return None

    while True:
        # The search holds no lock, so the claim checks again what it found.
        with ledger.store.reading() as tx:
            series = list_series(tx, project, query.category, query.judge, query.version)
            search = QueueSearch(series.keys(), (), 1, caller.name)
            now = ledger.clock()
            needed = set(_needed_by_proofs(tx, project, search, now)) if query.part == "proofs" else set()
            passed = _skipped(tx, caller, seat, now) | queue.read_leases(tx, project, now).keys()
            candidates = _waiting(tx, project, replace(search, passed=passed, limit=_CANDIDATES), parts, now)
        if (row := ledger.store.write(claim)) is not None:
            with ledger.store.reading() as tx:
                return read_items(tx, [row])[0]
        if not candidates:
            return None


def count_left(ledger: Ledger, caller: Caller, query: QueueFilter, seat: str = "") -> Left:
    """Count what waits for this reviewer, with the decision that they hold and without those of others."""
    caller.require("read", "review")
    project, parts, now = caller.project, _parts(caller, query), ledger.clock()
    with ledger.store.reading() as tx:
        series = list_series(tx, project, query.category, query.judge, query.version)
        leases = queue.read_leases(tx, project, now)
        theirs = {seq for seq, holder in leases.items() if holder != _reviewer(caller, seat)}
        wanted = QueueSearch(series.keys(), _skipped(tx, caller, seat, now) | theirs, _MOST_COUNTED, caller.name)
        count = own = 0
        if "regrades" in parts:
            count = queue.count_drawn(tx, wanted, project)
            own = queue.count_drawn(tx, replace(wanted, reviewer_name=None), project) - count
        if query.part == "proofs":
            count = len(_waiting(tx, project, wanted, parts, now))
        elif query.part != "regrades":
            actions = [action for part in parts for action in _ACTIONS.get(part, ())]
            count += queue.count_pending(tx, wanted, actions, spot_checks="spot_checks" in parts)
        claimed = _count_among(tx, project, replace(wanted, passed=(), reviewer_name=None), query.part, theirs, now)
    return Left(decisions=min(count, _MOST_COUNTED), more=count >= _MOST_COUNTED, own=own, claimed=claimed)


def _count_among(
    tx: Transaction, project: str, wanted: QueueSearch, part: Part | None, seqs: Collection[int], now: datetime
) -> int:
    """Count those of `seqs` that match the search and wait for review, in one part of the queue or in any."""
    if not seqs:
        return 0
    rows = queue.pending_among(tx, wanted, seqs) + queue.drawn(tx, wanted, project, seqs)
    needed = set(_needed_by_proofs(tx, project, wanted, now)) if part == "proofs" else set()
    return sum(part is None or _is_in(row, part, needed) for row in rows)


def leave_review(ledger: Ledger, caller: Caller, seat: str) -> None:
    """Free the claim of a reviewer who signs out, and keep their skips under their name for their next seat."""

    def leave(tx: Transaction) -> None:
        lock(tx, "queue", caller.project)
        queue.release_all(tx, _reviewer(caller, seat))
        if seat:
            queue.hand_over_skips(tx, _reviewer(caller, seat), _reviewer(caller, ""))

    ledger.store.write(leave)


def answer_review(ledger: Ledger, caller: Caller, request: ReviewRequest, seat: str = "") -> Reviewed:
    """Store an outcome or, for a drawn decision, a regrade. Sending the same answer again changes nothing."""
    caller.require("outcomes", "review")

    def apply(batch: Batch) -> Reviewed:
        staged = _find_unless_claimed(batch, request.job_id, _reviewer(caller, seat))
        row = staged.row
        outcome = as_outcome(request, row, batch.options(staged))
        if request.best is not None and not request.confirmed:
            check_typed(batch, staged, outcome)
        if row.outcome not in NO_OUTCOME and (drawn := find_regrades(batch.tx, [row.seq]).get(row.seq)):
            if drawn.first_by == caller.name:
                raise Conflict("You gave this decision's outcome, so its second opinion must be someone else's.")
            kind, result = "regrade", str(take_regrade(batch, caller, staged, outcome).result)
        else:
            try:
                kind, result = "outcome", str(take_outcome(batch, caller, outcome, DEFAULT_RULES).outcome)
            except Conflict:
                if row.outcome in NO_OUTCOME:
                    raise
                raise Conflict("Another outcome came for this decision first, and it stands.") from None
        queue.release(batch.tx, _reviewer(caller, seat), row.seq)
        return Reviewed.model_validate({"job_id": row.job_id, "kind": kind, "result": result})

    return ledger.writer.run(Write(caller.project, apply, [request.job_id]))


def skip_review(ledger: Ledger, caller: Caller, job_id: str, seat: str = "") -> None:
    """Leave the decision to the other reviewers."""
    caller.require("outcomes", "review")
    reviewer = _reviewer(caller, seat)

    def apply(batch: Batch) -> None:
        seq = find_staged(batch, job_id, None).row.seq
        lock(batch.tx, "queue", caller.project)
        queue.skip(batch.tx, caller.project, reviewer, seq, batch.now, batch.now + SKIP)
        queue.release(batch.tx, reviewer, seq)

    ledger.writer.run(Write(caller.project, apply, [job_id]))


def undo_review(ledger: Ledger, caller: Caller, job_id: str, seat: str = "") -> None:
    """Take back a skip or an answer. The reviewer's next claim gives that decision again."""
    caller.require("outcomes", "review")
    reviewer = _reviewer(caller, seat)

    def apply(batch: Batch) -> None:
        staged = _find_unless_claimed(batch, job_id, reviewer)
        seq = staged.row.seq
        if not queue.unskip(batch.tx, reviewer, seq) and not undo_regrade(batch, caller, staged):
            # Or a second undo of a regrade would go on to take back the first outcome.
            if find_regrades(batch.tx, [seq]):
                raise Conflict("This decision has no regrade of yours to undo.")
            retract_last(batch, caller, staged)
            apply_grades(batch, [staged])
        queue.lease(batch.tx, caller.project, reviewer, seq, batch.now, batch.now + LEASE)

    ledger.writer.run(Write(caller.project, apply, [job_id]))


def _reviewer(caller: Caller, seat: str) -> int:
    return digest(caller.project, caller.name, seat)


def _find_unless_claimed(batch: Batch, job_id: str, reviewer: int) -> StagedDecision:
    staged = find_staged(batch, job_id, None)
    lock(batch.tx, "queue", batch.project)
    if queue.read_leases(batch.tx, batch.project, batch.now).get(staged.row.seq, reviewer) != reviewer:
        raise Conflict("Another reviewer has this decision now. Go on to the next.")
    return staged


def _skipped(tx: Transaction, caller: Caller, seat: str, now: datetime) -> set[int]:
    return queue.read_skips(tx, caller.project, {_reviewer(caller, seat), _reviewer(caller, "")}, now)


def _is_in(row: Decision, part: Part, needed_by_proofs: Container[str]) -> bool:
    """Tell whether a decision that waits for review belongs to a part of the queue."""
    if row.outcome not in NO_OUTCOME:
        return part == "regrades"
    if part == "proofs":
        return row.job_id in needed_by_proofs
    return part == "spot_checks" if row.spot_check else row.action in _ACTIONS.get(part, ())


def _parts(caller: Caller, query: QueueFilter) -> Sequence[Part]:
    if query.part not in (None, "regrades"):
        # The other parts go by the action, which gives the score away.
        caller.require("read")
    return PARTS if query.part is None else [query.part]


def _waiting(
    tx: Transaction, project: str, wanted: QueueSearch, parts: Sequence[Part], now: datetime
) -> list[Decision]:
    """Find the decisions that wait for review, part by part, up to the search's limit."""
    found: list[Decision] = []

    def rest() -> QueueSearch:
        return replace(wanted, passed=[*wanted.passed, *(row.seq for row in found)], limit=wanted.limit - len(found))

    for part in parts:
        if part == "spot_checks":
            found += queue.spot_checks(tx, rest())
        elif part == "proofs":
            needed = find_decisions(tx, project, "job_id", list(_needed_by_proofs(tx, project, wanted, now)))
            found += queue.pending_among(tx, rest(), [row.seq for row in needed])
        elif part == "regrades":
            found += queue.drawn(tx, rest(), project)
        for action in _ACTIONS.get(part, ()):
            found += queue.least_sure(tx, rest(), action)
        if len(found) == wanted.limit:
            break
    return found


def _needed_by_proofs(tx: Transaction, project: str, wanted: QueueSearch, now: datetime) -> Iterator[str]:
    """Yield the job id of each decision that a proof waits on.

    Every bin has a proof, but only that of a candidate for `auto` is worth a reviewer's time.
    """
    series = {key: name for key, name in list_series(tx, project).items() if key in wanted.series_ids and name.judge}
    routers = read_routers(tx, project, series, read_specs(tx, project), now, counted=False)
    for router in routers.by_series.values():
        for index in range(router.bins):
            job_id = router.bin(index).proof.waiting_on
            if job_id and (router.route_bin(index).calibrated or 0) > router.rules.thresholds.auto:
                yield job_id
