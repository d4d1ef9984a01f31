"""Searching decisions for the dashboard. No index orders them by score, so they are sorted a window at a time."""

from collections.abc import Collection, Mapping

from hitrate.decisions.queries.search import Search, read_window
from hitrate.decisions.search_models import BrowseQuery, Cursor, DecisionSummary, Names, SearchPage, SortKey
from hitrate.domain.access import Caller
from hitrate.domain.errors import Invalid, UnknownSpec
from hitrate.domain.filters import Moment
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.store.database import Transaction
from hitrate.store.decisions import last_seq
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.time_order import moment_before_latest

WINDOW = 200_000
_WINDOWS_A_PAGE = 3


def list_names(ledger: Ledger, caller: Caller) -> Names:
    """Return the categories, judges and specs that the project's filters can be set to."""
    caller.require("read", "figures", "review")
    with ledger.store.reading() as tx:
        specs, all_series = read_specs(tx, caller.project), list_series(tx, caller.project).values()
    return Names(
        categories=sorted({series.category for series in all_series}),
        judges=sorted({series.judge for series in all_series if series.judge}),
        specs=list(specs),
    )


def browse(ledger: Ledger, caller: Caller, query: BrowseQuery) -> SearchPage:
    """Return a page of the decisions that match the query, from the latest window back."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        specs, series = read_specs(tx, caller.project), list_series(tx, caller.project)
        if (spec := specs.get(query.spec)) is None:
            raise UnknownSpec(query.spec, list(specs))
        if query.bin is not None and query.bin >= len(spec.bins):
            raise Invalid(f"bin must be from 0 to {len(spec.bins) - 1} in this spec.")
        search = Search(caller.project, query, spec, _series_ids(series, query))
        lines, cursor, in_windows = _page(tx, search)
    return SearchPage(
        lines=lines,
        next_cursor=None if cursor is None else str(cursor),
        in_windows=in_windows,
        edges=None if query.bin is None else spec.bins[query.bin],
    )


def _series_ids(by_id: Mapping[int, Series], query: BrowseQuery) -> Collection[int] | None:
    sent = query.model_dump(include=set(Series._fields))
    if query.outcome in ("running", "failed") or not any(sent.values()):
        return None
    exact = ("judge", "signal", "version") if query.scale else ()
    wanted = {name: value for name, value in sent.items() if value is not None or name in exact}
    return [series_id for series_id, series in by_id.items() if wanted.items() <= series._asdict().items()]


def _page(tx: Transaction, search: Search) -> tuple[list[DecisionSummary], Cursor | None, bool]:
    query = search.query
    cursor = Cursor.read(query.cursor) if query.cursor else Cursor()
    top, after = Moment(*cursor.top) if cursor.top else None, SortKey(*cursor.after) if cursor.after else None
    lines: list[DecisionSummary] = []
    for _ in range(_WINDOWS_A_PAGE):
        floor, room = _floor(tx, search, top), query.limit - len(lines)
        in_windows = floor is not None or top is not None
        found = read_window(tx, search, floor, top, after, room + 1)
        lines += [line for _, line in found[:room]]
        if len(found) > room:
            return lines, Cursor(top=top, after=found[room - 1][0] if room else after), in_windows
        if floor is None:
            return lines, None, in_windows
        top, after = floor, None
    return lines, Cursor(top=top), True


def _floor(tx: Transaction, search: Search, top: Moment | None) -> Moment | None:
    """Return where the window that ends at `top` begins, or `None` if it holds all that is left.

    The window of a few series reaches further back, past the rows of the others.
    """
    if search.query.find is not None or last_seq(tx) - search.after_seq <= WINDOW:
        return None
    of_ledger = moment_before_latest(tx, None, WINDOW, top)
    if of_ledger is None or search.series_ids is None:
        return of_ledger
    of_series = moment_before_latest(tx, search.series_ids, WINDOW, top)
    return None if of_series is None else min(of_ledger, of_series)
