"""Lists of decisions whose cost is bounded, however large the ledger is."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, case, func, select, tuple_, union

from hitrate.decisions.search_models import EXCERPT_CHARACTERS, BrowseQuery, DecisionSummary, SortKey
from hitrate.domain.filters import Moment
from hitrate.domain.specs import Spec
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.selection import bin_index, in_series, matching
from hitrate.store.tables.decisions import decisions, details
from hitrate.store.time_order import MOMENT, within


@dataclass(frozen=True, slots=True)
class Search:
    project: str
    query: BrowseQuery
    spec: Spec
    series_ids: Collection[int] | None
    """`None` for the whole project, with the decisions that are running or failed and so have no series."""

    @property
    def after_seq(self) -> int:
        """The last seq that the bin's spec excludes."""
        return 0 if self.query.bin is None or self.query.exploratory else self.spec.after_seq


def read_window(
    tx: Transaction, search: Search, floor: Moment | None, top: Moment | None, after: SortKey | None, limit: int
) -> list[tuple[SortKey, DecisionSummary]]:
    """Return the first `limit` matches that follow `after`, among the decisions later than `floor` and up to `top`."""
    row = decisions.c
    sort_columns: list[ColumnElement[Any]] = [
        case((row.outcome == "miss", 1), else_=0),
        func.coalesce(row.score, -1.0),
        *MOMENT,
    ]
    keys = sort_columns if search.query.order == "misses" else sort_columns[-len(MOMENT) :]
    wanted = select(*sort_columns).where(*within(floor, top), *_conditions(tx, search))
    if after is not None:
        wanted = wanted.where(tuple_(*keys) < after[-len(keys) :])
    sort_keys = [SortKey(*key) for key in tx.execute(wanted.order_by(*(key.desc() for key in keys)).limit(limit))]

    texts = {"choice": func.coalesce(row.choice_label, row.choice, details.c.answer), "task": details.c.task}
    plain = {**row, "score": case((row.scale != "none", row.score)).label("score")}
    columns = [
        func.substr(texts[name], 1, EXCERPT_CHARACTERS + 1).label(name) if name in texts else plain[name]
        for name in DecisionSummary.model_fields
    ]
    found = select(row.seq, *columns).outerjoin_from(decisions, details, details.c.seq == row.seq)
    found = found.where(in_values(tx, row.seq, [key.seq for key in sort_keys]))
    lines = {line["seq"]: DecisionSummary.model_validate(dict(line)) for line in tx.execute(found).mappings()}
    return [(key, lines[key.seq]) for key in sort_keys]


def _conditions(tx: Transaction, search: Search) -> list[ColumnElement[bool]]:
    row, query, series_ids = decisions.c, search.query, search.series_ids
    status, outcome = (query.outcome, None) if query.outcome in ("running", "failed") else (None, query.outcome)
    conditions = matching(search.project, query, status, outcome)
    if series_ids is not None:
        conditions.append(in_series(tx, series_ids))
    if query.version is not None:
        conditions.append(row.version == query.version)
    if search.after_seq:
        conditions.append(row.seq > search.after_seq)
    if query.find is not None:
        keyed = (
            select(row.seq).where(key == query.find, row.project == search.project) for key in (row.ref, row.job_id)
        )
        conditions.append(row.seq.in_(tx.execute(union(*keyed)).scalars().all()))
    if query.bin is not None and query.scale != "none":
        conditions += [row.score.is_not(None), bin_index(search.spec) == query.bin]
    return conditions
