"""Lists of decisions whose cost is bounded, however large the ledger is."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, RowMapping, case, func, or_, select, tuple_, union

from hitrate.decisions.search_models import (
    EXCERPT_CHARACTERS,
    BrowseQuery,
    DecisionSummary,
    SortKey,
    Unfinished,
    shown_action,
)
from hitrate.domain.filters import DecisionFilter, Moment, PeriodFilter
from hitrate.domain.rows import HISTORICAL_SOURCES, OutcomeRecord
from hitrate.domain.specs import Spec
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.outcomes import count_held, list_held
from hitrate.store.selection import bin_index, in_series, matching
from hitrate.store.tables.decisions import decisions, details
from hitrate.store.time_order import MOMENT, within

NOT_DONE = ("running", "failed", "taught")
# A shorter text is in many job ids by chance.
_SHORTEST_PART_OF_JOB_ID = 8


@dataclass(frozen=True, slots=True)
class Search:
    project: str
    query: BrowseQuery
    spec: Spec
    series_ids: Collection[int] | None
    """`None` for the whole project, with the decisions that are running or failed and so have no series."""
    exact: Collection[int]
    """The seqs whose ref or job_id is the query's `find`. If there are any, no others match."""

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
    lines = {line["seq"]: _summary(line) for line in tx.execute(found).mappings()}
    return [(key, lines[key.seq]) for key in sort_keys]


def _summary(row: RowMapping) -> DecisionSummary:
    action = shown_action(row["status"], row["source"], row["action"])
    outcome = row["outcome"] if row["status"] == "done" else None
    return DecisionSummary.model_validate({**row, "action": action, "outcome": outcome})


def count_window(tx: Transaction, search: Search, floor: Moment | None) -> dict[str, int]:
    """Count the matches that are later than `floor`, by their outcome or, if they are not done, their status."""
    row = decisions.c
    counts = select(row.status, row.outcome, func.count()).where(*within(floor), *_conditions(tx, search))
    totals: Counter[str] = Counter()
    for status, outcome, count in tx.execute(counts.group_by(row.status, row.outcome)):
        totals[outcome if status == "done" else status] += count
    return dict(totals.most_common())


def count_unfinished(tx: Transaction, project: str, query: PeriodFilter) -> Unfinished:
    """Count the running and failed decisions of the query's category and dates."""
    row, wanted = decisions.c, DecisionFilter(**query.model_dump(mode="json", include={"category", "since", "until"}))
    counts = select(row.status, func.count()).where(row.series_id.is_(None), *matching(project, wanted, None, None))
    return Unfinished.model_validate(dict(tx.execute(counts.group_by(row.status)).all()))


def find_exact(tx: Transaction, project: str, text: str) -> list[int]:
    """Return the seq of the decision whose ref or job_id is `text`, with or without the spaces around it."""
    row = decisions.c
    known = (row.project == project, row.status != "awaited")
    keyed = (select(row.seq).where(key.in_([text, text.strip()]), *known) for key in (row.ref, row.job_id))
    return list(tx.scalars(union(*keyed)))


def find_held(tx: Transaction, project: str, text: str, limit: int) -> tuple[int, list[tuple[str, OutcomeRecord]]]:
    """Count the held outcomes whose ref contains `text`, and return the oldest with their refs."""
    wanted = _contains(decisions.c.ref, text)
    return count_held(tx, project, wanted), list_held(tx, project, (0, 0), limit, wanted)


def _contains(column: ColumnElement[Any], text: str) -> ColumnElement[bool]:
    """Return the condition that `column` contains `text`, whatever the spaces and letter case of each."""
    # The databases' own ways to ignore case differ outside ASCII, so the pattern names each case of each letter.
    cases = (sorted({letter, letter.lower(), letter.upper()}) for letter in "".join(text.split()))
    return column.regexp_match(r"\s*".join(f"(?:{'|'.join(map(re.escape, each))})" for each in cases))


def _conditions(tx: Transaction, search: Search) -> list[ColumnElement[bool]]:
    row, query, series_ids = decisions.c, search.query, search.series_ids
    status, outcome = (query.outcome, None) if query.outcome in NOT_DONE else (None, query.outcome)
    plain = DecisionFilter(**query.model_dump(mode="json", include=set(DecisionFilter.model_fields) - {"action"}))
    conditions = matching(search.project, plain, status, outcome)
    if query.action is not None:
        historical = row.source.in_(HISTORICAL_SOURCES)
        routed = ~historical & (row.action == query.action)
        conditions += [row.status.in_(["done", "failed"]), historical if query.action == "historical" else routed]
    if query.spot_check:
        conditions.append(row.spot_check)
    if series_ids is not None:
        of_series = in_series(tx, series_ids)
        # A decision that is not done has a category and no series.
        conditions.append(of_series if query.scale or query.signal else of_series | row.series_id.is_(None))
    if query.version is not None:
        conditions.append(row.version == query.version)
    if search.after_seq:
        conditions.append(row.seq > search.after_seq)
    if search.exact:
        conditions.append(row.seq.in_(search.exact))
    elif query.find is not None:
        keys = (row.ref, row.job_id) if len(query.find.strip()) >= _SHORTEST_PART_OF_JOB_ID else (row.ref,)
        conditions.append(or_(*(_contains(key, query.find) for key in keys)))
    if query.bin is not None and query.scale != "none":
        conditions += [row.score.is_not(None), bin_index(search.spec) == query.bin]
    return conditions
