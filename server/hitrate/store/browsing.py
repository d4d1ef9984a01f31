"""Lists of decisions whose cost is bounded, however large the ledger is."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, case, func, select, tuple_, union

from hitrate.domain.browsing import EXCERPT_CHARACTERS, BrowseQuery, Line, Place
from hitrate.domain.specs import Spec
from hitrate.store.bulk import among
from hitrate.store.database import Transaction
from hitrate.store.selection import between, bin_index, in_series
from hitrate.store.tables.decisions import decisions, details
from hitrate.store.tables.tallies import series

_LAST_SEQ = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Search:
    project: str
    query: BrowseQuery
    spec: Spec
    series_ids: Collection[int] | None
    """`None` for the whole project, with the decisions that are running or failed and so have no series."""


def seq_before_latest(tx: Transaction, series_ids: Collection[int], count: int, top: int = _LAST_SEQ) -> int:
    """A seq after which the series have about `count` decisions up to `top`, at most. 0 if that is all of them."""
    own = select(decisions.c.seq).where(decisions.c.series_id == series.c.id, decisions.c.seq <= top)
    share = max(1, count // max(1, len(series_ids)))
    cut = own.order_by(decisions.c.seq.desc()).offset(share).limit(1).scalar_subquery()
    return tx.execute(select(func.max(cut)).where(among(tx, series.c.id, series_ids))).scalar() or 0


def read_stretch(
    tx: Transaction, search: Search, floor: int, top: int, after: Place | None, limit: int
) -> list[tuple[Place, Line]]:
    """The first `limit` that follow `after`, of the decisions above `floor` and up to `top`."""
    row = decisions.c
    place: list[ColumnElement[Any]] = [
        case((row.outcome == "miss", 1), else_=0),
        func.coalesce(row.score, -1.0),
        row.seq,
    ]
    keys = place if search.query.order == "misses" else place[-1:]
    wanted = select(*place).where(row.seq > floor, row.seq <= top, *_conditions(tx, search))
    if after is not None:
        wanted = wanted.where(tuple_(*keys) < after[-len(keys) :])
    places = [Place(*one) for one in tx.execute(wanted.order_by(*(key.desc() for key in keys)).limit(limit))]

    texts = {"choice": func.coalesce(row.choice_label, row.choice), "task": details.c.task}
    columns = [
        func.substr(texts[name], 1, EXCERPT_CHARACTERS + 1).label(name) if name in texts else row[name]
        for name in Line.model_fields
    ]
    found = select(row.seq, *columns).outerjoin_from(decisions, details, details.c.seq == row.seq)
    found = found.where(among(tx, row.seq, [one.seq for one in places]))
    lines = {one["seq"]: Line.model_validate(dict(one)) for one in tx.execute(found).mappings()}
    return [(one, lines[one.seq]) for one in places]


def _conditions(tx: Transaction, search: Search) -> list[ColumnElement[bool]]:
    row, query, series_ids = decisions.c, search.query, search.series_ids
    conditions = [row.project == search.project, row.status != "awaited", *between(query.since, query.until)]
    if series_ids is not None:
        conditions.append(in_series(tx, series_ids))
    else:
        conditions += [row[name] == value for name in ("category", "judge") if (value := getattr(query, name))]
    if query.find is not None:
        keyed = (
            select(row.seq).where(key == query.find, row.project == search.project) for key in (row.ref, row.job_id)
        )
        conditions.append(row.seq.in_(tx.execute(union(*keyed)).scalars().all()))
    if query.bin is not None:
        conditions += [row.score.is_not(None), bin_index(search.spec) == query.bin]
    if query.outcome in ("running", "failed"):
        conditions.append(row.status == query.outcome)
    elif query.outcome is not None:
        conditions += [row.outcome == query.outcome, row.status == "done"]
    return conditions + [row[name] == value for name in ("action", "trace") if (value := getattr(query, name))]
