"""SQL expressions for choosing and splitting decisions, the same on both databases."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    DateTime,
    Dialect,
    Double,
    Select,
    Text,
    TypeDecorator,
    UnaryExpression,
    case,
    cast,
    func,
    literal,
    literal_column,
    select,
)
from sqlalchemy.sql.operators import custom_op

from hitrate.domain.bins import METADATA_PREFIX, BinQuery
from hitrate.domain.filters import DecisionFilter, Moment
from hitrate.domain.spans import Span
from hitrate.domain.specs import Spec
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.tables.base import Json, Key
from hitrate.store.tables.decisions import decisions, details
from hitrate.store.time_order import within

WEIGHT = case(
    (decisions.c.owed, literal_column("1.0", Double) / decisions.c.chance), else_=literal_column("0.0", Double)
)
"""A decision's `weight_of`."""
METADATA_TEXT = cast(details.c.metadata, Key)
"""A decision's metadata in a form that can be compared."""
LABEL_MARK = "="
"""Starts the value of the split by choice where a row has a label and no key, as 0.1.0 stored them."""


class _Period(TypeDecorator[str]):
    """The start of a week or month, written out after grouping. `to_char` on each row would double the work."""

    impl = DateTime
    cache_ok = True

    def __init__(self, characters: int) -> None:
        super().__init__()
        self.characters = characters

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> str | None:
        return value.isoformat()[: self.characters] if value else None


def between(
    since: datetime | None, until: datetime | None, time: ColumnElement[Any] = decisions.c.decided_at
) -> list[ColumnElement[bool]]:
    """Return the conditions that `time` is at or after `since` and before `until`, for those that are given."""
    conditions = [] if since is None else [time >= since]
    return conditions if until is None else [*conditions, time < until]


def matching(project: str, query: DecisionFilter, status: str | None, outcome: str | None) -> list[ColumnElement[bool]]:
    """Choose the decisions that a list shows. Only one that is done has an outcome, even a pending one."""
    row = decisions.c
    wanted = query.model_dump(include={"category", "judge", "action", "trace"}) | {"status": status, "outcome": outcome}
    return [
        row.project == project,
        row.status != "awaited" if outcome is None else row.status == "done",
        *between(query.since, query.until),
        *(row[name] == value for name, value in wanted.items() if value is not None),
    ]


def in_series(tx: Transaction, series_ids: Collection[int]) -> ColumnElement[bool]:
    """Return the condition that a decision is in one of the series."""
    # A plain list lets the planner see how much of the table is wanted.
    column = decisions.c.series_id
    return column.in_(series_ids) if len(series_ids) <= 1000 else in_values(tx, column, series_ids)


def in_stored_order(
    tx: Transaction, series_ids: Collection[int], *conditions: ColumnElement[bool]
) -> list[ColumnElement[bool]]:
    """Choose the series' decisions that meet `conditions` on their time or seq, for a query that reads them all.

    SQLite would walk one series after another, and so load each page again for every series that has a row on it.
    """
    wanted = [in_series(tx, series_ids), *conditions]
    if is_postgres(tx) or len(series_ids) == 1:
        return wanted
    return [decisions.c.seq.in_(select(decisions.c.seq).where(*wanted).correlate(None))]


def metadata_value(tx: Transaction, key: str, document: ColumnElement[Any] = details.c.metadata) -> ColumnElement[Any]:
    """Return the expression for a metadata key's value: a string as it is, and any other value as its JSON.

    `document` may be the column's text.
    """
    if is_postgres(tx):
        return cast(document, Json).op("->>", return_type=Text)(literal(key, Text))
    return func.json_field_text(document, key, type_=Text)


def split_value(tx: Transaction, split: str) -> ColumnElement[Any]:
    """Return the expression for one of a query's `row_splits`, as text. A week is named by its Monday, in UTC."""
    if split.startswith(METADATA_PREFIX):
        return metadata_value(tx, split.removeprefix(METADATA_PREFIX))
    if split == "choice":
        label = literal_column(f"'{LABEL_MARK}'", Text) + decisions.c.choice_label
        return func.coalesce(cast(decisions.c.choice_key, Text), label)
    if split == "step":
        return cast(decisions.c.step, Text)
    time = decisions.c.decided_at
    if is_postgres(tx):
        # A fixed offset spares each row the rules of a time zone.
        in_utc = func.timezone(literal_column("INTERVAL '0'"), time)
        return func.date_trunc(split, in_utc, type_=_Period(len("YYYY-MM-DD" if split == "week" else "YYYY-MM")))
    if split == "week":
        # Back first, since the last week of 9999 ends past the dates that SQLite has.
        return func.date(func.substr(time, 1, 10), "-6 days", "weekday 1")
    return func.substr(time, 1, 7, type_=Text)


def bin_index(spec: Spec) -> ColumnElement[Any]:
    """Return `Spec.bin_of` as an SQL expression, which is a binary search over the edges."""

    def search(first: int, last: int) -> ColumnElement[Any]:
        if first == last:
            return literal_column(str(first))
        middle = (first + last + 1) // 2
        edge = spec.edges[middle]
        below = decisions.c.score < edge if spec.closed == "left" else decisions.c.score <= edge
        return case((below, search(first, middle - 1)), else_=search(middle, last))

    return search(0, len(spec.edges) - 2)


def pools_judges(query: BinQuery) -> bool:
    """Tell whether a table may hold several judges. It then leaves out members and shadows."""
    return query.judge is None and "judge" not in query.splits


def counted_once(query: BinQuery) -> list[ColumnElement[bool]]:
    """Leave out members and shadows, if the query pools judges."""
    return [decisions.c.parent.is_(None)] if pools_judges(query) else []


def splits_by_metadata(query: BinQuery) -> bool:
    return any(split.startswith(METADATA_PREFIX) for split in query.row_splits)


def select_decisions(
    tx: Transaction,
    series_ids: Collection[int],
    query: BinQuery,
    *columns: ColumnElement[Any],
    span: Span | None = None,
    after: Moment | None = None,
    whole_metadata: bool = False,
) -> Select[*tuple[Any, ...]]:
    """Select `columns` and then the value of each of the query's `row_splits`, for the decisions that it covers.

    `span` and `after` narrow them by seq and by moment. With `whole_metadata`, a split by metadata gives
    `METADATA_TEXT`, for the caller to take the key's value from.
    """
    values = [
        METADATA_TEXT if whole_metadata and split.startswith(METADATA_PREFIX) else split_value(tx, split)
        for split in query.row_splits
    ]
    splits = [value.label(f"split_{index}") for index, value in enumerate(values)]
    rows = select(*columns, *splits).select_from(decisions)
    joined = details.c.seq == decisions.c.seq
    if span is None:
        rows = rows.where(*in_stored_order(tx, series_ids, *between(query.since, query.until), *within(after)))
    else:
        time: ColumnElement[Any] = decisions.c.decided_at
        if is_postgres(tx):
            # Postgres does not carry a range across a join, and would read all the details for each span.
            joined &= details.c.seq.between(*span)
        else:
            # A unary plus keeps SQLite off the index of times, which it would walk whole for each span.
            time = UnaryExpression(time, operator=custom_op("+"), type_=time.type)
        in_span = in_stored_order(tx, series_ids, decisions.c.seq.between(*span))
        rows = rows.where(*in_span, *between(query.since, query.until, time), *within(after))
    if splits_by_metadata(query):
        rows = rows.outerjoin(details, joined)
    return rows.where(*counted_once(query))


def group_by_hashing(tx: Transaction) -> None:
    """Make Postgres group by hashing for the rest of the transaction.

    Its planner takes nearly every row for a bin or a week of its own, and would sort them all.
    """
    if is_postgres(tx):
        tx.exec_driver_sql("SET LOCAL enable_sort = off")
