"""The decisions that proofs and calibrators read. Each query covers a bounded run of one series."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Double,
    Executable,
    Select,
    Subquery,
    and_,
    bindparam,
    case,
    exists,
    func,
    select,
)

from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.domain.spans import ENDLESS, Span
from hitrate.policy.calibrator import SAMPLE_OUTCOMES, Answered, Sampled
from hitrate.policy.state import ProofRow, Running
from hitrate.store.bulk import fetch_rows
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.tables.decisions import decisions, details, jobs
from hitrate.store.tables.regrades import regrades
from hitrate.store.time_order import MADE_AT

_row = decisions.c
_other = decisions.alias("other").c
_IN_SPAN = and_(_row.series_id == bindparam("series_id"), _row.seq.between(bindparam("first"), bindparam("last")))
_SETTLED = and_(_row.owed, (_row.outcome == "hit") | (_row.outcome == "miss"))
LIVE = and_(*(_row.source != source for source in HISTORICAL_SOURCES))
_SAME_QUESTION = and_(
    _other.question_digest == _row.question_digest, _other.series_id == _row.series_id, _other.provable
)
EDITED_NOT_UPHELD = case(
    (_row.edited, ~exists().where(regrades.c.seq == _row.seq, regrades.c.result == "hit")), else_=False
)
"""The decision was edited, and no regrade says that the original was right."""
_ASKED_BEFORE = select(_other.seq).where(_SAME_QUESTION, _other.seq < _row.seq).order_by(_other.seq.desc()).limit(1)
_ASKED_NEXT = select(_other.seq).where(_SAME_QUESTION, _other.seq > _row.seq).order_by(_other.seq).limit(1)
# In the order of the fields of ProofRow, which is built by position since a sweep may read millions.
PROOF_COLUMNS: list[ColumnElement[Any]] = [
    _row.seq,
    _row.job_id,
    _row.score,
    _row.outcome,
    MADE_AT,
    _row.outcome_at,
    _row.settles_as,
    _row.settles_at,
    EDITED_NOT_UPHELD,
    *_row["choice_key", "owed", "chance", "draw", "would_auto", "spot_check"],
]
_PROOF_ROW = select(
    *PROOF_COLUMNS,
    case((_row.question_digest.is_not(None), _ASKED_BEFORE.scalar_subquery())),
).where(_row.provable)
_PROOF_ROWS = _PROOF_ROW.where(_IN_SPAN).order_by(_row.seq)
_SURVEYED = select(
    _row.seq, _row.provable, _SETTLED.label("settled"), LIVE.label("live"), (_row.source == "decide").label("asked")
)


@cache
def _survey(to_the_end_on_postgres: bool) -> Executable:
    rows = _SURVEYED
    if to_the_end_on_postgres:
        # Given `series_id = x`, the planner may walk the primary key: past every row since, if the series has ended.
        in_series = _row.series_id.between(bindparam("series_id"), bindparam("series_id"))
        rows = rows.where(in_series, _row.seq >= bindparam("first")).order_by(_row.series_id, _row.seq)
    else:
        rows = rows.where(_IN_SPAN).order_by(_row.seq)
    return _counts(rows.limit(bindparam("most")).subquery())


def _counts(surveyed: Subquery) -> Select[*tuple[Any, ...]]:
    run = surveyed.c
    return select(
        func.count().label("decisions"),
        func.coalesce(func.max(run.seq), 0).label("last_seq"),
        func.count().filter(run.settled, run.live).label("live_outcomes"),
        func.count().filter(run.settled, ~run.live).label("historical_outcomes"),
        func.count().filter(run.asked).label("judged_here"),
        func.count().filter(run.provable).label("provable"),
    )


def _span(series_id: int, span: Span) -> dict[str, int]:
    return {"series_id": series_id, "first": span[0], "last": span[1]}


def prefer_series_index(tx: Transaction) -> None:
    """Has Postgres read spans by their series' index, and not walk past all other series' rows in the same pages."""
    if is_postgres(tx):
        tx.exec_driver_sql("SET LOCAL random_page_cost = 1")


class Survey(NamedTuple):
    """The counts of a run of decisions, including those that no proof reads."""

    decisions: int
    last_seq: int
    live_outcomes: int
    historical_outcomes: int
    judged_here: int
    """How many were made by a judge that this server called."""
    provable: int


def survey_span(tx: Transaction, series_id: int, span: Span, most: int) -> Survey:
    """Counts the first `most` decisions of the span, and their outcomes."""
    if to_the_end := span[1] == ENDLESS and is_postgres(tx):
        # With statistics from before an import, it would sort all the rest of the series to find the first few.
        tx.exec_driver_sql("SET LOCAL enable_sort = off")
    return Survey(**tx.execute(_survey(to_the_end), _span(series_id, span) | {"most": most}).mappings().one())


def read_proof_rows(tx: Transaction, series_id: int, span: Span) -> list[ProofRow]:
    """Reads the span's decisions that count towards a proof, oldest first."""
    return list(map(ProofRow._make, fetch_rows(tx, _PROOF_ROWS, _span(series_id, span))))


def read_whole_series(tx: Transaction, series_ids: Collection[int]) -> dict[int, tuple[Survey, list[ProofRow]]]:
    """Reads the survey and the proof rows of each series, in two statements. Ask only for short series."""
    # Listed one by one, so that Postgres sees that these series are small and scans no other.
    wanted = _row.series_id.in_(series_ids)
    surveyed = _SURVEYED.add_columns(_row.series_id).where(wanted).subquery()
    counts = _counts(surveyed).add_columns(surveyed.c.series_id).group_by(surveyed.c.series_id)
    found = {key: (Survey(*survey), list[ProofRow]()) for *survey, key in tx.execute(counts)}
    rows = _PROOF_ROW.add_columns(_row.series_id).where(wanted).order_by(_row.series_id, _row.seq)
    for *row, key in tx.execute(rows).all():
        if key in found and row[0] <= found[key][0].last_seq:
            found[key][1].append(ProofRow(*row))
    return found


def _latest(series_id: int, limit: int, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    # A range, since for `series_id = x` Postgres may walk the primary key past every other series' rows.
    in_series = _row.series_id.between(series_id, series_id)
    order = (_row.series_id.desc(), _row.seq.desc())
    return select(*columns).where(in_series).order_by(*order).limit(limit)


def latest_choice_keys(tx: Transaction, series_id: int, limit: int) -> list[int | None]:
    """Reads the choices of a series' latest decisions, newest first."""
    return list(tx.scalars(_latest(series_id, limit, _row.choice_key)))


class Reported(NamedTuple):
    made_at: datetime
    automated: bool
    owed: bool
    answered: bool


def latest_reported(tx: Transaction, series_id: int, limit: int) -> list[Reported]:
    """Reads whether each of a series' latest decisions has had an outcome, newest first."""
    query = _latest(series_id, limit, MADE_AT, _row.action == "auto", _row.owed, _row.entries > 0)
    return list(map(Reported._make, tx.execute(query).all()))


def later_askings(tx: Transaction, series_id: int, span: Span) -> list[int]:
    """Returns the seqs after the span at which its questions are next asked."""
    query = select(_ASKED_NEXT.scalar_subquery()).where(_IN_SPAN, _row.question_digest.is_not(None))
    return [seq for seq in tx.execute(query, _span(series_id, span)).scalars() if seq and seq > span[1]]


def running_decisions(tx: Transaction, project: str) -> dict[str, list[Running]]:
    """Returns the decisions that a judge is still making, by category."""
    running = _row.seq.in_(select(jobs.c.seq).where(jobs.c.project == project))
    by_category: dict[str, list[Running]] = defaultdict(list)
    for row in tx.execute(select(_row.category, _row.seq, _row.job_id, _row.received_at).where(running)):
        by_category[row.category].append(Running(seq=row.seq, job_id=row.job_id, made_at=row.received_at))
    return by_category


def _thinned(live: bool) -> list[ColumnElement[bool]]:
    # Scrambled, since plain `seq % stride` would fall in step with a file whose rows come in a cycle.
    kept = (_row.seq % 1_000_003 * 618_041 % 1_000_003) * bindparam("stride", 1) < 1_000_003
    return [_IN_SPAN, _SETTLED, LIVE if live else ~LIVE, kept]


@cache
def _sampled(postgres: bool, live: bool) -> Select[*tuple[Any, ...]]:
    seconds = func.date_part("epoch", MADE_AT) if postgres else func.julianday(MADE_AT, type_=Double) * 86_400
    # In the order of the fields of Sampled, which is built by position since each refit reads thousands.
    columns = (_row.score, _row.outcome == "hit", LIVE, seconds, _row.confidence, _row.seq, _row.option_count)
    return select(*columns, _row.chance, _row.choice_key).where(*_thinned(live))


def sampled_rows(tx: Transaction, series_id: int, span: Span, *, live: bool, stride: int = 1) -> list[Sampled]:
    """Reads about one in `stride` of the live, or else the historical, decisions that are a hit or a miss."""
    if span[1] == ENDLESS:
        span = span[0], survey_span(tx, series_id, span, SAMPLE_OUTCOMES).last_seq
    rows = fetch_rows(tx, _sampled(is_postgres(tx), live), _span(series_id, span) | {"stride": stride})
    return list(map(Sampled._make, rows))


def answered_rows(tx: Transaction, seqs: list[int]) -> list[Answered]:
    """Reads those of the decisions that have a probability for each option."""
    query = select(details.c.probabilities, _row.choice_index, _row.best_index, _row.outside_options)
    query = query.join_from(decisions, details, details.c.seq == _row.seq)
    rows = tx.execute(query.where(_row.seq.in_(seqs), details.c.probabilities.is_not(None)))
    return [Answered(**row) for row in rows.mappings()]
