"""Checking the tallies against the rows, and repairing them."""

from hitrate.domain.specs import SpecCheck
from hitrate.domain.tallies import Tally, total
from hitrate.ledger.context import Ledger
from hitrate.store.hidden_projects import require_visible
from hitrate.store.recount import recount_cells
from hitrate.store.series import list_projects, list_series
from hitrate.store.specs import mark_tallied, read_specs
from hitrate.store.tallies import read_tallies, set_repairs


def verify(ledger: Ledger, project: str | None, *, repair: bool) -> list[SpecCheck]:
    """Recount every spec of one project, or of all. Writes go on meanwhile."""
    with ledger.store.reading() as tx:
        if project is not None:
            require_visible(tx, project)
        projects = list_projects(tx) if project is None else [project]
        wanted = [(project_name, name) for project_name in projects for name in read_specs(tx, project_name)]
    return [verify_spec(ledger, project_name, name, repair=repair) for project_name, name in wanted]


def verify_spec(ledger: Ledger, project: str, name: str, *, repair: bool) -> SpecCheck:
    """Recount one spec from the rows and compare it with the tallies. With `repair`, correct those that differ."""
    with ledger.store.reading() as tx:
        spec = read_specs(tx, project)[name]
        series_ids = list_series(tx, project).keys()
        found = recount_cells(tx, series_ids, spec)
        stored = read_tallies(tx, series_ids, name)
        written = read_tallies(tx, series_ids, name, repairs=False)

    counted = dict.fromkeys(stored, Tally()) | found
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
