"""Gives each table and bin the hit rate that is expected of its decisions with no outcome."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from hitrate.domain.bins import BinQuery, Table
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally
from hitrate.policy.stats.expected import Waiting, chances_of, mean_chance
from hitrate.policy.stats.router import Router
from hitrate.reports.models.waiting import WaitingScores
from hitrate.reports.stats.bin_tables import TableKey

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
    waiting: Iterable[WaitingScores],
    routers: Mapping[int, Router],
    key_of: Callable[[int, tuple[str | None, ...]], TableKey],
) -> Iterator[Placed]:
    """Take the waiting decisions at their own scores, in the series that are calibrated."""
    fits = {series_id: router.fit for series_id, router in routers.items()}
    for series_id, index, split, mean_score, decisions in waiting:
        if fit := fits[series_id]:
            yield key_of(series_id, split), index, Waiting(fit, mean_score, decisions)


def set_expected(tables: Mapping[TableKey, Table], waiting: Iterable[Placed]) -> None:
    by_table: dict[TableKey, dict[int, list[Waiting]]] = defaultdict(lambda: defaultdict(list))
    for key, place, group in waiting:
        by_table[key][0 if key.scale == "none" else place].append(group)
    for key, by_bin in by_table.items():
        table = tables[key]
        chances = {place: chances_of(groups) for place, groups in by_bin.items()}
        table.expected_hit_rate, table.expected_n = mean_chance(list(chain.from_iterable(chances.values())))
        for place, of_bin in chances.items():
            table.bins[place].expected_hit_rate = mean_chance(of_bin).hit_rate
