"""The one way to read a project as it is now: with due outcomes settled, and the policy updated."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.store.database import Transaction
from hitrate.store.decisions import due_to_settle

Freshness = Literal["rows", "tables", "policy"]
"""What a read shows. `rows` needs nothing of the policy, `tables` shows its actions, and `policy` is about it.

On a server, `tables` waits only a moment for the policy to read the latest writes, and `policy` some seconds.
"""
_SETTLED_AT_ONCE = 5_000


@contextmanager
def read_current(ledger: Ledger, project: str, fresh: Freshness = "tables") -> Iterator[Transaction]:
    """Open a snapshot that shows every write so far, and all that the passing of time has changed."""
    bring_up_to_date(ledger, project, fresh)
    with ledger.store.reading() as tx:
        yield tx


def bring_up_to_date(ledger: Ledger, project: str, fresh: Freshness = "tables") -> None:
    """Do the work that `read_current` does before it opens its snapshot."""
    settle_due(ledger)
    if fresh != "rows":
        ledger.update_policy(ledger, project, fresh == "policy")


def settle_due(ledger: Ledger) -> None:
    """Make final every provisional outcome whose `settles_at` has come."""
    while True:
        with ledger.store.reading() as tx:
            due = due_to_settle(tx, ledger.clock(), _SETTLED_AT_ONCE)
        for project in {project for project, _ in due}:
            job_ids = [job_id for due_project, job_id in due if due_project == project]
            ledger.writer.run(Write(project, _settle_on_load, job_ids))
        if len(due) < _SETTLED_AT_ONCE:
            return


def _settle_on_load(_batch: Batch) -> None:
    """Change nothing, since a batch settles every due decision as it loads it."""
