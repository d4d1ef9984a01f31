"""Searching decisions for the dashboard. No index orders them by score, so they are sorted a window at a time."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, replace

from hitrate.decisions.queries.search import NOT_DONE, Search, count_window, find_exact, find_held, read_window
from hitrate.decisions.search_models import (
    BrowseQuery,
    Cursor,
    DecisionSummary,
    HeldMatches,
    Names,
    SearchPage,
    SortKey,
)
from hitrate.domain.access import Caller
from hitrate.domain.answers import HeldOutcome
from hitrate.domain.errors import Invalid, UnknownSpec
from hitrate.domain.filters import Moment
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.store.database import Transaction
from hitrate.store.decisions import last_seq
from hitrate.store.outcomes import count_held
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.time_order import moment_before_latest, start_of_latest

WINDOW = 200_000
_WINDOWS_A_PAGE = 3
_DOWNLOADED_AT_ONCE = 10_000
_HELD_SHOWN = 20


def list_names(ledger: Ledger, caller: Caller) -> Names:
    """Return the categories, judges and specs that the project's filters can be set to."""
    caller.require("read", "figures", "review")
    with ledger.store.reading() as tx:
        specs, all_series = read_specs(tx, caller.project), list_series(tx, caller.project).values()
    return Names(
        categories=sorted({series.category for series in all_series}),
        judges=sorted({series.judge for series in all_series if series.judge}),
        versions=sorted({series.version for series in all_series if series.version}),
        specs=list(specs),
    )


def browse(ledger: Ledger, caller: Caller, query: BrowseQuery) -> SearchPage:
    """Return a page of the decisions that match the query, from the latest window back."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        search = _search_of(tx, caller.project, query)
        lines, cursor, in_windows = _page(tx, search)
        totals = count_window(tx, search, _floor(tx, search, None))
    return SearchPage(
        lines=lines,
        totals=totals,
        exact=bool(search.exact),
        next_cursor=None if cursor is None else str(cursor),
        in_windows=in_windows,
        edges=None if query.bin is None else search.spec.bins[query.bin],
    )


def browse_all(ledger: Ledger, caller: Caller, query: BrowseQuery) -> Iterator[DecisionSummary]:
    """Return every decision that matches the query, to be read a part at a time. A bad query is refused at once."""
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        search = _search_of(tx, caller.project, query)

    def read() -> Iterator[DecisionSummary]:
        cursor: Cursor | None = Cursor()
        while cursor is not None:
            part = query.model_copy(update={"limit": _DOWNLOADED_AT_ONCE, "cursor": str(cursor)})
            with ledger.store.reading() as tx:
                lines, cursor, _ = _page(tx, replace(search, query=part))
            yield from lines

    return read()


def search_held(ledger: Ledger, caller: Caller, text: str) -> HeldMatches:
    """Find the held outcomes whose ref contains `text`."""
    caller.require("read", "outcomes")
    with ledger.store.reading() as tx:
        total, found = find_held(tx, caller.project, text, _HELD_SHOWN)
    return HeldMatches(total=total, held=[HeldOutcome(ref=ref, **asdict(entry)) for ref, entry in found])


def total_held(ledger: Ledger, caller: Caller) -> int:
    caller.require("read", "outcomes")
    with ledger.store.reading() as tx:
        return count_held(tx, caller.project)


def _search_of(tx: Transaction, project: str, query: BrowseQuery) -> Search:
    specs, series = read_specs(tx, project), list_series(tx, project)
    if (spec := specs.get(query.spec)) is None:
        raise UnknownSpec(query.spec, list(specs))
    if query.bin is not None and query.bin >= len(spec.bins):
        raise Invalid(f"bin must be from 0 to {len(spec.bins) - 1} in this spec.")
    exact = [] if query.find is None or query.partial else find_exact(tx, project, query.find)
    return Search(project, query, spec, _series_ids(series, query), exact)


def _series_ids(by_id: Mapping[int, Series], query: BrowseQuery) -> Collection[int] | None:
    sent = query.model_dump(include=set(Series._fields))
    if query.outcome in NOT_DONE or not any(sent.values()):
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
    if search.exact or last_seq(tx) - search.after_seq <= WINDOW:
        return None
    if search.series_ids is None:
        return moment_before_latest(tx, None, WINDOW, top)
    return start_of_latest(tx, search.series_ids, WINDOW, top)
