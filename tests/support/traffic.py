"""Drives the real ledger with no server, so that only the test decides when the policy is updated."""

import asyncio
import itertools

from hitrate.decisions.actions import report_actions
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decision, record_decisions
from hitrate.domain.errors import HitrateError
from hitrate.domain.fields import parse
from hitrate.policy.change import put_policy, restart_proofs
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery, PolicyRequest, RestartRequest
from hitrate.policy.updater.worker import update_policy_state
from hitrate.store.tables.alerts import alerts

TO_PROVE = 118
"""Straight hits that prove the top decile under the default rules."""
TO_PROVE_ANY = 200
"""Enough straight hits to prove any decile."""
_numbers = itertools.count()


def _taken(call):
    results = asyncio.run(call)
    assert not [result for result in results if isinstance(result, HitrateError)]
    return results


class Traffic:
    def __init__(self, ledger, caller):
        self.ledger, self.caller = ledger, caller

    def record(self, count, **fields):
        """Returns the refs. A field may be a function of the decision's place."""
        fields = {"judge": "v1", "confidence": 0.95, **fields}
        refs = [f"r{next(_numbers)}" for _ in range(count)]
        items = [
            {"ref": ref, **{name: value(place) if callable(value) else value for name, value in fields.items()}}
            for place, ref in enumerate(refs)
        ]
        _taken(record_decisions(self.ledger, self.caller, items))
        return refs

    def report(self, refs, **outcome):
        _taken(record_outcomes(self.ledger, self.caller, [{"ref": ref, **outcome} for ref in refs]))

    def act(self, refs, taken):
        _taken(report_actions(self.ledger, self.caller, [{"ref": ref, "taken": taken} for ref in refs]))

    def settle(self, results, **fields):
        """Record a decision for each of `results`, and report it as right, wrong, or not at all for `None`."""
        refs = self.record(len(results), **fields)
        outcomes = [{"ref": ref, "correct": r} for ref, r in zip(refs, results, strict=True) if r is not None]
        _taken(record_outcomes(self.ledger, self.caller, outcomes))
        return refs

    def prove(self, **fields):
        refs = self.settle(
            [True] * (TO_PROVE if fields.get("separation", fields.get("confidence", 1)) >= 0.9 else TO_PROVE_ANY),
            **fields,
        )
        update_policy_state(self.ledger)
        return refs

    def ask(self, *, progress=True, **fields):
        """The answer to one more decision."""
        if progress:
            update_policy_state(self.ledger)
        fields = {"judge": "v1", **({} if "probabilities" in fields else {"confidence": 0.95}), **fields}
        return asyncio.run(record_decision(self.ledger, self.caller, fields))

    def policy(self, **query):
        return get_policy(self.ledger, self.caller, PolicyQuery(**query))

    def bin(self, index=9, **query):
        [series] = self.policy(**query).series
        return series.bins[index]

    def put(self, **rules):
        return put_policy(self.ledger, self.caller, parse(PolicyRequest, rules))

    def restart(self, **fields):
        return restart_proofs(self.ledger, self.caller, RestartRequest(**{"category": "default", **fields}))

    def alerts(self):
        """The kind and text of each alert about `auto`."""
        query = alerts.select().where(alerts.c.project == self.caller.project, alerts.c.kind.startswith("auto_"))
        with self.ledger.store.reading() as tx:
            return [(row.kind, row.text) for row in tx.execute(query.order_by(alerts.c.id))]

    def turns(self):
        return [kind for kind, _ in self.alerts()]


def every(period, count):
    """`count` results, of which the last of each `period` is a miss."""
    return [place % period != period - 1 for place in range(count)]
