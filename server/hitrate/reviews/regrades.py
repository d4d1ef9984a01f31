"""Second opinions. A regrade never changes an outcome, but a proof reads it where the choice was edited."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from random import Random, SystemRandom
from typing import Any

from hitrate.domain.access import Caller
from hitrate.domain.errors import Conflict, UnknownDecision
from hitrate.domain.fields import parse
from hitrate.domain.intervals import wilson_interval
from hitrate.domain.outcomes import current_entry, new_entry, resolve
from hitrate.domain.requests import OutcomeRequest
from hitrate.domain.rows import Decision
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write
from hitrate.reviews.queries import regrades
from hitrate.reviews.queries.regrades import RegradeCount
from hitrate.reviews.queue_items import read_items
from hitrate.reviews.queue_models import Drawn
from hitrate.reviews.regrade_models import (
    DrawRequest,
    GraderDisagreement,
    PeriodDisagreement,
    Regrade,
    RegradeQuery,
    RegradeRequest,
    Regrades,
    RegradeView,
)
from hitrate.store.decisions import find_decisions
from hitrate.store.marks import mark_decisions
from hitrate.store.series import list_series

_DISAGREEMENTS_SHOWN = 50


def draw_regrades(ledger: Ledger, caller: Caller, request: DrawRequest, random: Random | None = None) -> Drawn:
    """Put a random sample into the review queue, and return it blind. It is short if too few are left to draw.

    Where the texts are long, the reply holds only the first, and `more` says that the queue has the rest.
    """
    caller.require("admin")
    with read_current(ledger, caller.project, "rows") as tx:
        series = list_series(tx, caller.project, request.category, request.judge)
        sample = regrades.sample_settled(tx, series.keys(), request.since, request.count, random or SystemRandom())

    def apply(batch: Batch) -> list[Decision]:
        taken = regrades.find_regrades(batch.tx, [row.seq for row in sample])
        staged_decisions = [batch.by_job_id[row.job_id] for row in sample if row.seq not in taken]
        staged_decisions = [staged for staged in staged_decisions if staged.row.outcome in ("hit", "miss")]
        regrades.save_regrades(batch.tx, [_unanswered(staged, batch.now) for staged in staged_decisions])
        return [staged.row for staged in staged_decisions]

    rows = ledger.writer.run(Write(caller.project, apply, [row.job_id for row in sample]))
    with ledger.store.reading() as tx:
        items = read_items(tx, rows)
    return Drawn(items=items, more=len(rows) > len(items), drawn=len(rows))


def regrade(ledger: Ledger, caller: Caller, request: RegradeRequest) -> RegradeView:
    """Store a second opinion on a drawn decision, or on any other hit or miss.

    Sending the same one again changes nothing.
    """
    caller.require("outcomes")
    opinion = parse(OutcomeRequest, request.model_dump())

    def apply(batch: Batch) -> RegradeView:
        staged = find_staged(batch, request.job_id, request.ref)
        return _view(staged.row, take_regrade(batch, caller, staged, opinion))

    job_ids, refs = ([request.job_id], []) if request.job_id else ([], [request.ref or ""])
    return ledger.writer.run(Write(caller.project, apply, job_ids, refs))


def retract_regrade(ledger: Ledger, caller: Caller, job_id: str) -> None:
    """Take back the caller's regrade of a decision."""
    caller.require("outcomes")

    def apply(batch: Batch) -> None:
        if not undo_regrade(batch, caller, find_staged(batch, job_id, None)):
            raise Conflict("This decision has no regrade of yours to undo.")

    ledger.writer.run(Write(caller.project, apply, [job_id]))


def find_staged(batch: Batch, job_id: str | None, ref: str | None) -> StagedDecision:
    """Find a decision in the batch, or raise `UnknownDecision`. A placeholder for a held outcome does not count."""
    staged = batch.find(job_id, ref)
    if staged is None or staged.row.status == "awaited":
        raise UnknownDecision(job_id or ref or "")
    return staged


def take_regrade(batch: Batch, caller: Caller, staged: StagedDecision, opinion: OutcomeRequest) -> Regrade:
    """Store `opinion` as the decision's regrade, or raise `Conflict` if it has a different one."""
    row = staged.row
    known = regrades.find_regrades(batch.tx, [row.seq]).get(row.seq)
    if known is None and row.outcome not in ("hit", "miss"):
        raise Conflict(
            f"Only a hit or a miss can be regraded, and this one is {row.outcome}. Report its outcome first."
        )
    entry = new_entry(row, opinion, caller.name, batch.now)
    resolve(entry, row, batch.options(staged))
    if known is not None and known.result is not None:
        if known.result != entry.result:
            raise Conflict(f"This decision has another regrade, which only the token {known.token_name!r} can undo.")
        return known
    new = known or _unanswered(staged, None)
    new.result, new.best_index, new.token_name, new.received_at = entry.result, entry.best_index, caller.name, batch.now
    regrades.save_regrades(batch.tx, [new])
    mark_decisions(batch.tx, [row], batch.now)
    return new


def undo_regrade(batch: Batch, caller: Caller, staged: StagedDecision) -> bool:
    """Remove the caller's regrade, and return whether there was one. A drawn decision goes back to the queue."""
    known = regrades.find_regrades(batch.tx, [staged.row.seq]).get(staged.row.seq)
    if known is None or known.token_name != caller.name:
        return False
    if known.drawn_at is None:
        regrades.delete_regrades(batch.tx, [known.seq])
    else:
        blank = replace(known, result=None, best_index=None, token_name=None, received_at=None)
        regrades.save_regrades(batch.tx, [blank])
    mark_decisions(batch.tx, [staged.row], batch.now)
    return True


def get_regrade(ledger: Ledger, caller: Caller, job_id: str) -> RegradeView | None:
    """Return a decision's second opinion, if it has had one."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        for row in find_decisions(tx, caller.project, "job_id", [job_id]):
            known = regrades.find_regrades(tx, [row.seq]).get(row.seq)
            return _view(row, known) if known and known.result else None
    raise UnknownDecision(job_id)


def summarise_regrades(ledger: Ledger, caller: Caller, query: RegradeQuery) -> Regrades:
    """Report how often second opinions disagree with the first: in all, by period and by first grader."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        series_ids = list_series(tx, caller.project, query.category, query.judge).keys()
        counts = regrades.count_regrades(tx, caller.project, series_ids)
        latest = regrades.list_disagreements(tx, caller.project, series_ids, _DISAGREEMENTS_SHOWN)
    compared = [count for count in counts if count.drawn and count.result in ("hit", "miss")]
    periods: dict[date, list[RegradeCount]] = defaultdict(list)
    graders: dict[str, list[RegradeCount]] = defaultdict(list)
    for count in compared:
        start = count.day - timedelta(count.day.weekday()) if query.by == "week" else count.day.replace(day=1)
        periods[start].append(count)
        graders[count.first_by].append(count)
    return Regrades(
        **_disagreement(compared),
        waiting=sum(count.n for count in counts if count.result is None),
        void=sum(count.n for count in counts if count.drawn and count.result == "void"),
        chosen=sum(count.n for count in counts if not count.drawn),
        periods=[PeriodDisagreement(start=start, **_disagreement(periods[start])) for start in sorted(periods)],
        graders=[GraderDisagreement(first_by=name, **_disagreement(graders[name])) for name in sorted(graders)],
        disagreements=latest,
    )


def _disagreement(counts: Sequence[RegradeCount]) -> dict[str, Any]:
    n = sum(count.n for count in counts)
    lenient = sum(count.n for count in counts if (count.first_result, count.result) == ("hit", "miss"))
    strict = sum(count.n for count in counts if (count.first_result, count.result) == ("miss", "hit"))
    low, high = wilson_interval(lenient + strict, n)
    rate = (lenient + strict) / n if n else None
    return {"n": n, "too_lenient": lenient, "too_strict": strict, "rate": rate, "ci_low": low, "ci_high": high}


def _unanswered(staged: StagedDecision, drawn_at: datetime | None) -> Regrade:
    first = current_entry(staged.history)
    assert first is not None
    assert first.result is not None
    given_at = first.occurred_at or first.received_at
    return Regrade(staged.row.seq, staged.row.project, drawn_at, first.result, first.token_name, given_at)


def _view(row: Decision, known: Regrade) -> RegradeView:
    return RegradeView.model_validate(asdict(row) | asdict(known) | {"drawn": known.drawn_at is not None})
