"""Which projects a ledger holds. A project has no row of its own: it exists once something is stored in it."""

from sqlalchemy import select, union

from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import list_hidden
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.policy import policies
from hitrate.store.tables.tallies import series, specs
from hitrate.store.tables.tokens import tokens


def list_used_projects(tx: Transaction) -> list[str]:
    """The projects that have a token, a spec, a policy, a decision or a held outcome."""
    # A row with a series is found through that series, which spares a scan of every decision.
    # The placeholder that keeps seqs for a restore is under '', which is no project's name.
    unscored = select(decisions.c.project).where(decisions.c.series_id.is_(None), decisions.c.project != "")
    named = (select(table.c.project) for table in (tokens, specs, policies, series))
    return sorted(set(tx.scalars(union(unscored, *named))) - set(list_hidden(tx)))
