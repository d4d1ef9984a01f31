"""Reading the policy as it was set, with each level's own rules kept apart from those it inherits."""

from hitrate.domain.access import Caller
from hitrate.domain.errors import NotFound
from hitrate.ledger.context import Ledger
from hitrate.policy.queries.versions import find_policy, read_policy
from hitrate.policy.rules import Policy


def get_stored_policy(ledger: Ledger, caller: Caller, version: int | None = None) -> Policy:
    """Returns one version of the policy, or else the one in force."""
    caller.require("read")
    with ledger.store.reading() as tx:
        latest = read_policy(tx, caller.project)
        if version is None:
            return latest
        policy = find_policy(tx, caller.project, version) if 0 <= version <= latest.version else None
    if policy is None:
        raise NotFound(f"No such version of the policy. This project's run from 0 to {latest.version}.")
    return policy
