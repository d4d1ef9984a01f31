"""Gives each table and bin the hit rate that is expected of its decisions with no outcome."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from hitrate.domain.bins import BinQuery, Table
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally
from hitrate.policy.stats.expected import Waiting, expected_of
from hitrate.policy.stats.router import Router
from hitrate.reports.queries.waiting import read_waiting_scores
from hitrate.reports.stats.bin_tables import TableKey
from hitrate.store.database import Transaction

Placed = tuple[TableKey, int, Waiting]
"""Some waiting decisions, with their table and the place of their bin."""
Counts = Iterable[tuple[TableKey, Cell, Tally]]


def waiting_by_tallies(counts: Counts, routers: Mapping[int, Router], spec: Spec, query: BinQuery) -> Iterator[Placed]:
    """Read no rows, and take each waiting decision to have its bin's typical score."""
    for key, cell, tally in counts:
        if (waiting := tally.pending + tally.unchecked) and (query.exploratory or not cell.excluded):
            router = routers[cell.series_id]
            same_bins = router.spec.edges == spec.edges
            score = router.typical_score(cell.bin) if same_bins else sum(spec.bins[cell.bin]) / 2
            yield key, cell.bin, Waiting(router.fit, score, waiting)


def waiting_by_rows(
    tx: Transaction,
    counts: Counts,
    routers: Mapping[int, Router],
    spec: Spec,
    query: BinQuery,
    key_of: Callable[[int, tuple[str | None, ...]], TableKey],
) -> Iterator[Placed]:
    """Read the scores of the waiting decisions, in the series that have some and are calibrated."""
    waiting = {cell.series_id for _, cell, tally in counts if tally.pending or tally.unchecked}
    fits = {series_id: fit for series_id in waiting if (fit := routers[series_id].fit)}
    for found in read_waiting_scores(tx, fits.keys(), spec, query):
        group = Waiting(fits[found.series_id], found.mean_score, found.decisions)
        yield key_of(found.series_id, found.split), found.bin, group


def set_expected(tables: Mapping[TableKey, Table], waiting: Iterable[Placed]) -> None:
    by_table: dict[TableKey, dict[int, list[Waiting]]] = defaultdict(lambda: defaultdict(list))
    for key, place, group in waiting:
        by_table[key][0 if key.scale == "none" else place].append(group)
    for key, by_bin in by_table.items():
        table = tables[key]
        table.expected_hit_rate, table.expected_n = expected_of(chain.from_iterable(by_bin.values()))
        for place, groups in by_bin.items():
            table.bins[place].expected_hit_rate = expected_of(groups).hit_rate
