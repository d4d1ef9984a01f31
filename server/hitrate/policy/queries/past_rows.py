"""The latest decisions of a series, for a dry run or a forecast."""

from sqlalchemy import select

from hitrate.policy.queries.proof_rows import LIVE, PROOF_COLUMNS
from hitrate.policy.state import PastRow, ProofRow
from hitrate.policy.ties import is_tie
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import decisions, details

_row = decisions.c


def past_rows(tx: Transaction, series_id: int, limit: int) -> list[PastRow]:
    """Reads the decisions of a series that were made last, in the order in which the server took them."""
    scores = (_row.confidence, _row.separation, _row.option_count, details.c.probabilities)
    query = select(*PROOF_COLUMNS, _row.question_digest, LIVE, _row.action, _row.received_at, *scores)
    query = query.outerjoin_from(decisions, details, details.c.seq == _row.seq).where(_row.series_id == series_id)
    rows = []
    for row in tx.execute(query.order_by(_row.decided_at.desc(), _row.seq.desc()).limit(limit)).all():
        *proof_row, digest, live, action, received_at, confidence, separation, count, chances = row
        tie = is_tie(confidence=confidence, separation=separation, option_count=count, probabilities=chances)
        rows.append(PastRow(ProofRow(*proof_row), digest, live, action, tie, received_at))
    return sorted(rows, key=lambda past: past.row.seq)


def live_rows_up_to(tx: Transaction, series_id: int, last_seq: int, limit: int) -> list[tuple[ProofRow, int | None]]:
    """Reads the live ones among a series' last `limit` decisions up to a seq, each with its question's digest."""
    # A range, since for `series_id = x` Postgres may walk the primary key past every other series' rows.
    query = select(*PROOF_COLUMNS, _row.question_digest, LIVE).where(_row.series_id.between(series_id, series_id))
    query = query.where(_row.seq <= last_seq).order_by(_row.series_id.desc(), _row.seq.desc()).limit(limit)
    return [(ProofRow(*row), digest) for *row, digest, live in tx.execute(query).all() if live]
