"""Declaring bin specs."""

from dataclasses import asdict

from hitrate.access.audit import audit
from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.errors import Conflict, Invalid
from hitrate.domain.specs import Spec, SpecRequest, Specs, SpecView
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.reports.verify_tallies import verify_spec
from hitrate.store import specs
from hitrate.store.database import Transaction
from hitrate.store.tallies import wait_for_writers


def list_specs(ledger: Ledger, caller: Caller) -> Specs:
    caller.require("read", "figures")
    with read_current(ledger, caller.project, "rows") as tx:
        return Specs(specs=[SpecView(**asdict(spec)) for spec in specs.read_specs(tx, caller.project).values()])


def declare_spec(ledger: Ledger, caller: Caller, request: SpecRequest) -> SpecView:
    """Store a new bin spec, and count the existing decisions into it. Declaring it again changes nothing.

    Writers pause only while the spec's row is committed. They tally for it from then on, and the
    earlier rows are counted afterwards, from a snapshot.
    """
    caller.require("admin")
    with read_current(ledger, caller.project, "rows") as tx:
        after_seq = specs.last_seq_with_outcome(tx, caller.project)
    new = Spec(request.name, tuple(request.edges), request.closed, ledger.clock(), after_seq, tallied=False)

    def insert(tx: Transaction) -> Spec:
        wait_for_writers(tx)
        declared = specs.read_specs(tx, caller.project)
        if (old := declared.get(new.name)) is not None:
            if (old.edges, old.closed) != (new.edges, new.closed):
                raise Conflict(f"The spec {new.name!r} has other bins, and a spec never changes. Use a new name.")
            return old
        if len(declared) >= limits.SPECS:
            raise Invalid(f"This project is at the limit of {limits.SPECS} specs.")
        specs.insert_spec(tx, caller.project, new)
        audit(tx, caller, "spec_declared", ledger.clock(), name=new.name, edges=new.edges, closed=new.closed)
        return new

    spec = ledger.store.write(insert)
    if not spec.tallied:
        verify_spec(ledger, caller.project, spec.name, repair=True)
    return SpecView(**asdict(spec))


def finish_declarations(ledger: Ledger) -> None:
    """Count the earlier rows for any spec whose declaration was cut short."""
    with ledger.store.reading() as tx:
        untallied = specs.list_untallied(tx)
    for project, name in untallied:
        verify_spec(ledger, project, name, repair=True)
