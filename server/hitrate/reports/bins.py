"""The bin table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery, BinTable, ShortBinTable, Table
from hitrate.domain.errors import TooManyTables, UnknownSpec
from hitrate.domain.rows import Series
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally, WeightedTally
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.policy.route import read_routers
from hitrate.policy.stats.router import Router
from hitrate.reports.expected import set_expected, waiting_by_rows, waiting_by_tallies
from hitrate.reports.figures_scope import require_tables
from hitrate.reports.models.waiting import WaitingScores
from hitrate.reports.queries.choices import name_choices
from hitrate.reports.stats.bin_tables import TableKey, build_table, group_tallies, table_key
from hitrate.store.database import Transaction
from hitrate.store.items import has_members_or_shadows
from hitrate.store.selection import pools_judges
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.tallies import read_tallies

SHORT_CHARACTERS = 50_000
"""How much JSON an agent is handed at most, unless one table alone is longer."""


@dataclass(frozen=True, slots=True)
class Scope:
    """What a query covers, and which table each of its decisions goes in."""

    project: str
    query: BinQuery
    specs: dict[str, Spec]
    series: dict[int, Series]
    choice_names: Mapping[str | None, str]
    leaves_rows_out: bool = field(default=False, kw_only=True)
    """Whether the tallies hold members or shadows that the query's tables must not count."""

    @property
    def spec(self) -> Spec:
        return self.specs[self.query.spec]

    @property
    def is_tallied(self) -> bool:
        """Whether the stored tallies can answer the query."""
        query = self.query
        whole = query.since is None and query.until is None and not self.leaves_rows_out
        return self.spec.tallied and not query.row_splits and whole

    def key_of(self, series_id: int, split: tuple[str | None, ...]) -> TableKey:
        """Return the key of a table, given the values of the row splits as the database gives them."""
        if self.choice_names:
            named = zip(self.query.row_splits, split, strict=True)
            split = tuple(self.choice_names.get(value) if name == "choice" else value for name, value in named)
        return table_key(self.series[series_id], split, self.query)


@dataclass(frozen=True, slots=True)
class Counted(Scope):
    """The tables of one query, with the tallies that they came from."""

    tables: dict[TableKey, Table]
    tallies: dict[TableKey, list[Tally | WeightedTally]]
    """For each table, the tally of each bin that holds a decision."""


def bin_table(ledger: Ledger, caller: Caller, query: BinQuery) -> BinTable:
    """Return the hit rate in each bin, in a table for each group that the query asks for."""
    require_tables(caller, query)
    with read_current(ledger, caller.project) as tx:
        counted = count_tables(tx, caller.project, query, ledger.clock())
    return BinTable(spec=counted.spec.name, exploratory=query.exploratory, tables=list(counted.tables.values()))


def short_bin_table(ledger: Ledger, caller: Caller, query: BinQuery) -> ShortBinTable:
    """Give the tables with the most decisions, in their usual order, as far as they fit `SHORT_CHARACTERS`."""
    whole = bin_table(ledger, caller, query)
    largest_first = sorted(enumerate(whole.tables), key=lambda pair: pair[1].void - pair[1].decisions)
    kept: list[int] = []
    characters = 0
    for place, table in largest_first:
        characters += len(table.model_dump_json())
        if kept and characters > SHORT_CHARACTERS:
            break
        kept.append(place)
    left_out = len(whole.tables) - len(kept)
    advice = (
        f"This leaves out {left_out:,} of {len(whole.tables):,} tables, those with the fewest decisions. Call "
        'bin_table with a category or a judge, or pool tables with by: "category" or "none". '
        "GET /v1/bins gives them all."
    )
    return ShortBinTable(
        spec=whole.spec,
        exploratory=whole.exploratory,
        tables=[whole.tables[place] for place in sorted(kept)],
        left_out=left_out,
        advice=advice if left_out else None,
    )


def count_tables(tx: Transaction, project: str, query: BinQuery, now: datetime) -> Counted:
    """Build the query's tables from the tallies where they can answer, and else from the rows.

    Both give the same figures.
    """
    scope = read_scope(tx, project, query)
    if scope.is_tallied:
        return build_tables(tx, scope, stored_tallies(tx, scope), (), now)
    # Imported here so that a server that reads only the tallies never loads NumPy.
    from hitrate.reports.queries.counts import count_rows

    counts = count_rows(tx, scope.series, scope.spec, query)
    return build_tables(tx, scope, counts.tallies(), counts.waiting(), now)


def read_scope(tx: Transaction, project: str, query: BinQuery) -> Scope:
    specs = read_specs(tx, project)
    if query.spec not in specs:
        raise UnknownSpec(query.spec, list(specs))
    series = list_series(tx, project, query.category, query.judge, query.version)
    choice_names = name_choices(tx, series.keys(), query) if "choice" in query.splits else {}
    leaves_rows_out = pools_judges(query) and has_members_or_shadows(tx, series.keys())
    return Scope(project, query, specs, series, choice_names, leaves_rows_out=leaves_rows_out)


def stored_tallies(tx: Transaction, scope: Scope) -> list[tuple[Cell, tuple[str | None, ...], Tally]]:
    return [(cell, (), tally) for cell, tally in read_tallies(tx, scope.series.keys(), scope.spec.name).items()]


def build_tables(
    tx: Transaction,
    scope: Scope,
    found: Iterable[tuple[Cell, tuple[str | None, ...], Tally]],
    waiting: Iterable[WaitingScores],
    now: datetime,
) -> Counted:
    """Build the tables from cells, each with the values of the row splits and a tally.

    `waiting` is read only if the query has row splits.
    """
    query, spec, key_of = scope.query, scope.spec, cache(scope.key_of)
    counts = [(key_of(cell.series_id, split), cell, tally) for cell, split, tally in found]
    if query.row_splits and len({key for key, _, _ in counts}) > limits.TABLES:
        raise TooManyTables
    groups = group_tallies(counts, spec, query)
    tables = {key: build_table(key, grouped, spec, query) for key, grouped in groups.items()}
    filled = {key: [tally for tally in grouped.bins if tally.decisions] for key, grouped in groups.items()}
    counted = Counted(scope.project, query, scope.specs, scope.series, scope.choice_names, tables, filled)
    routers = read_routers(tx, scope.project, scope.series, scope.specs, now, counted=False)
    _set_actions(counted, counts, routers.by_series)
    # Not by `is_tallied`, since a table must not change when it is given a period that holds all its decisions.
    if query.row_splits:
        set_expected(tables, waiting_by_rows(waiting, routers.by_series, key_of))
    else:
        set_expected(tables, waiting_by_tallies(counts, routers.by_series, spec, query))
    return counted


def _set_actions(
    counted: Counted, counts: Iterable[tuple[TableKey, Cell, Tally]], routers: Mapping[int, Router]
) -> None:
    """Give each bin the policy's action.

    A bin may pool several series, or span several of the policy's bins. Unless all agree, it shows `review`.
    """
    members: dict[TableKey, set[int]] = defaultdict(set)
    for key, cell, _ in counts:
        members[key].add(cell.series_id)
    actions = {key: router.actions_in(counted.spec) for key, router in routers.items()}
    for key, table in counted.tables.items():
        by_bin = list(zip(*map(actions.__getitem__, members[key]), strict=True))
        # The one bin of a table with no score is the policy's top one.
        for bin, series_actions in zip(table.bins, by_bin[-len(table.bins) :], strict=True):
            found = set().union(*series_actions)
            bin.action = found.pop() if len(found) == 1 else "review"
