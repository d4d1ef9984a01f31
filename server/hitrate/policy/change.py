"""Changing the policy, trying a change out, and restarting proofs."""

from collections.abc import Iterator
from dataclasses import replace

from hitrate.access.audit import audit
from hitrate.alerts.models import NewAlert
from hitrate.alerts.queries.alerts import add_alert
from hitrate.domain.access import Caller
from hitrate.domain.errors import Invalid, NotFound
from hitrate.domain.marks import Risk
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.policy.dry_run import dry_run
from hitrate.policy.models import PolicyView
from hitrate.policy.queries.versions import insert_policy, insert_restarts, read_policy
from hitrate.policy.read import get_policy
from hitrate.policy.rule_changes import apply_request
from hitrate.policy.rules import Policy, PolicyQuery, PolicyRequest, RestartRequest
from hitrate.policy.state import Restart
from hitrate.store.database import Transaction, lock
from hitrate.store.decisions import last_seq
from hitrate.store.marks import mark_series
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs


def put_policy(ledger: Ledger, caller: Caller, request: PolicyRequest) -> PolicyView:
    """Stores the changed rules as a new version, or only tries them out.

    A request that changes nothing makes no version. Its `expected_version` is checked under the policy's lock.
    """
    caller.require("admin")
    if request.dry_run:
        return dry_run(ledger, caller, request)
    project = caller.project

    def save(tx: Transaction) -> None:
        lock(tx, "policy", project)
        old = read_policy(tx, project)
        if (new := apply_request(old, request, read_specs(tx, project))) != old:
            new = replace(new, version=old.version + 1, created_at=ledger.clock(), token_name=caller.name)
            insert_policy(tx, project, new)
            names = sorted(request.model_fields_set - {"category", "dry_run", "expected_version"})
            audit(
                tx,
                caller,
                "policy_changed",
                ledger.clock(),
                version=new.version,
                category=request.category,
                rules=names,
            )
            mark_series(tx, list_series(tx, project, request.category))
            for alert in _pin_alerts(project, old, new, request.category):
                add_alert(tx, alert, ledger.clock())

    # A proof that has lapsed must be recorded as such before new rules work it out again.
    bring_up_to_date(ledger, project, "policy")
    ledger.store.write(save)
    return get_policy(ledger, caller, PolicyQuery(category=request.category))


def _pin_alerts(project: str, old: Policy, new: Policy, category: str | None) -> Iterator[NewAlert]:
    """Yields an alert if the new version has pins that give `auto` and the old one did not."""
    before, after = (
        [pin for pin in rules.pins if pin.action == "auto" and rules.allow_auto]
        for rules in (old.rules(category), new.rules(category))
    )
    if pins := [pin for pin in after if pin not in before]:
        bins = ", ".join(f"{pin.lo:g} to {pin.hi:g}" + (f" for {pin.judge}" if pin.judge else "") for pin in pins[:10])
        more = f" and {len(pins) - 10:,} more" if pins[10:] else ""
        text = (
            f"{new.token_name} pinned {bins}{more} to auto in {category or 'every category'}. "
            "Decisions there get auto with no proof, no spot checks and no guard on their choice."
        )
        judge = pins[0].judge if len({pin.judge for pin in pins}) == 1 else None
        yield NewAlert(project, "auto_pinned", f"auto_pinned {new.version}", category, judge, text)


def restart_proofs(ledger: Ledger, caller: Caller, request: RestartRequest) -> PolicyView:
    """Starts the chosen proofs again, so that they read only the decisions that come after."""
    caller.require("admin")

    def save(tx: Transaction) -> None:
        series = list_series(tx, caller.project, request.category, request.judge)
        if not series:
            judge = "" if request.judge is None else f" by the judge {request.judge!r}"
            raise NotFound(
                f"The category {request.category!r} has no decisions{judge}, so there is no proof to restart."
            )
        name = index = None
        if request.lo is not None:
            name = read_policy(tx, caller.project).rules(request.category).spec
            lower_edges = read_specs(tx, caller.project)[name].edges[:-1]
            if request.lo not in lower_edges:
                raise Invalid(f"lo must be the lower edge of a bin: {', '.join(f'{lo:g}' for lo in lower_edges)}.")
            index = lower_edges.index(request.lo)
        after_seq, now = last_seq(tx), ledger.clock()
        restarts = [
            Restart(
                series_id=key,
                spec=name,
                bin=index,
                after_seq=after_seq,
                reason="admin",
                token_name=caller.name,
                restarted_at=now,
            )
            for key in series
        ]
        insert_restarts(tx, restarts)
        audit(tx, caller, "proof_restarted", now, category=request.category, judge=request.judge, lo=request.lo)
        mark_series(tx, series, Risk(score=1, since=now, misses=1))

    ledger.store.write(save)
    return get_policy(ledger, caller, PolicyQuery(category=request.category, judge=request.judge))
