"""The scores of the decisions whose outcomes have not come."""

from collections.abc import Collection

from sqlalchemy import Integer, cast, func

from hitrate.domain.bins import BinQuery
from hitrate.domain.filters import Moment
from hitrate.domain.rows import NO_OUTCOME
from hitrate.domain.specs import Spec
from hitrate.reports.models.waiting import SCORE_STEPS, WaitingScores
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.selection import bin_index, group_by_hashing, select_decisions
from hitrate.store.tables.decisions import decisions


def read_waiting_scores(
    tx: Transaction,
    series_ids: Collection[int],
    spec: Spec,
    query: BinQuery,
    after: Moment | None = None,
) -> list[WaitingScores]:
    """Group the query's decisions that have no outcome, by series, bin, the row splits and score.

    `SplitTallies` makes the same groups from arrays.
    """
    if not series_ids:
        return []
    row = decisions.c
    scaled = row.score * SCORE_STEPS
    # A cast truncates in SQLite and rounds in Postgres.
    step = cast(func.floor(scaled) if is_postgres(tx) else scaled, Integer).label("step")
    rows = select_decisions(
        tx, series_ids, query, row.score, step, row.series_id, bin_index(spec).label("bin"), after=after
    )
    counted = row.seq > (0 if query.exploratory else spec.after_seq)
    waiting = rows.where(row.outcome.in_(NO_OUTCOME), *([counted] if spec.after_seq else [])).subquery()
    score, *keys = waiting.c
    group_by_hashing(tx)
    groups = waiting.select().with_only_columns(func.avg(score), func.count(), *keys).group_by(*keys)
    return [
        WaitingScores(series_id, index, tuple(split), mean_score, count)
        for mean_score, count, _, series_id, index, *split in tx.execute(groups)
    ]
