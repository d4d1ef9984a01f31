"""Checking the tallies against the rows, and repairing them."""

from collections import defaultdict

from hitrate.domain.bins import BinQuery
from hitrate.domain.specs import SpecCheck
from hitrate.domain.tallies import Cell, Tally, total
from hitrate.ledger.context import Ledger
from hitrate.store.recount import recount
from hitrate.store.series import list_projects, list_series
from hitrate.store.specs import mark_tallied, read_specs
from hitrate.store.tallies import read_tallies, set_repairs


def verify(ledger: Ledger, project: str | None, *, repair: bool) -> list[SpecCheck]:
    """Recount every spec of one project, or of all. Writes go on meanwhile."""
    with ledger.store.reading() as tx:
        projects = list_projects(tx) if project is None else [project]
        wanted = [(one, name) for one in projects for name in read_specs(tx, one)]
    return [verify_spec(ledger, one, name, repair=repair) for one, name in wanted]


def verify_spec(ledger: Ledger, project: str, name: str, *, repair: bool) -> SpecCheck:
    parts: dict[Cell, list[Tally]] = defaultdict(list)
    with ledger.store.reading() as tx:
        spec = read_specs(tx, project)[name]
        series_ids = list_series(tx, project).keys()
        for cell, _, tally in recount(tx, series_ids, spec, BinQuery()):
            parts[cell].append(tally)
        stored = read_tallies(tx, series_ids, name)
        written = read_tallies(tx, series_ids, name, repairs=False)

    counted = {cell: total(parts[cell]) for cell in parts.keys() | stored.keys()}
    wrong = sum(tally != stored.get(cell, Tally()) for cell, tally in counted.items())
    if repair and (wrong or not spec.tallied):
        repairs = {cell: tally.minus(written.get(cell, Tally())) for cell, tally in counted.items()}
        with ledger.store.writing() as tx:
            set_repairs(tx, series_ids, name, repairs)
            mark_tallied(tx, project, name)
    return SpecCheck(
        project=project,
        spec=name,
        decisions=total(counted.values()).decisions,
        # Reads don't use the tallies of a spec until they are whole.
        wrong_bins=wrong if spec.tallied else 0,
        repaired=repair and wrong > 0,
    )
