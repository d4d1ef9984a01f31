"""Any run of writes leaves the ledger as it leaves a plain model. EXAMPLES=200 looks further."""

import asyncio
import itertools
import os
from collections import Counter
from dataclasses import replace
from datetime import timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hitrate.decisions.erase import erase
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.read import list_decisions, list_held_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.answers import DecisionQuery, Page
from hitrate.domain.bins import BinQuery
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import Conflict, HitrateError
from hitrate.domain.specs import SpecRequest
from hitrate.reports.bins import bin_table
from hitrate.reports.specs import declare_spec
from tests.resilience.model import Model, Report

SAYINGS = {
    "right": {"correct": True},
    "wrong": {"correct": False},
    "void": {"void": True},
    "A": {"best": "A"},
    "B": {"best": "b"},
    "C": {"best": " C "},
    "other": {"best": "none of those"},
}
QUESTION = {"task": "Which?", "options": ["keep", "drop", "wait"], "choice": "A"}
refs = st.sampled_from("abcde")
# Most are edges of some spec.
records = st.tuples(refs, st.sampled_from("xy"), st.sampled_from([0.0, 0.3, 0.5, 0.7, 0.75, 1.0]))
reports = st.tuples(refs, st.sampled_from(list(SAYINGS)), st.booleans(), st.sampled_from([None, None, 0, 1, 3]))


def status_of(result):
    return result.code if isinstance(result, HitrateError) else result.status


class LedgerAndModel(RuleBasedStateMachine):
    def __init__(self, ledger, caller):
        super().__init__()
        self.ledger, self.caller, self.clock = ledger, caller, ledger.clock
        self.model, self.sent, self.job_ids = Model(), [], {}

    @rule(items=st.lists(records, min_size=1, max_size=3))
    def record(self, items):
        self.sent.append((self._record, items))
        self._record(items)

    @rule(items=st.lists(reports, min_size=1, max_size=4), by_job_id=st.booleans())
    def report(self, items, by_job_id):
        now = self.clock()
        items = [(ref, says, fix, None if days is None else now + timedelta(days)) for ref, says, fix, days in items]
        self.sent.append((self._report, items))
        self._report(items, by_job_id)

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def resend(self, data):
        send, items = self.sent[data.draw(st.integers(0, len(self.sent) - 1))]
        send(items)

    @rule()
    def wait_a_day(self):
        self.clock.advance(days=1)

    @rule(
        name=st.sampled_from(["one", "two"]),
        edges=st.sampled_from([[0, 0.5, 1], [0, 0.3, 0.75, 1]]),
        closed=st.sampled_from(["left", "right"]),
    )
    def declare(self, name, edges, closed):
        try:
            taken = bool(declare_spec(self.ledger, self.caller, SpecRequest(name=name, edges=edges, closed=closed)))
        except Conflict:
            taken = False
        assert taken == self.model.declare(name, edges, closed, self.clock())

    @precondition(lambda self: self.model.decided)
    @rule(data=st.data())
    def erase_one(self, data):
        ref = data.draw(st.sampled_from(list(self.model.decided)))
        erase(self.ledger, self.caller, ErasureRequest(ref=ref))
        self.model.rows[ref].has_text = False

    @invariant()
    def the_rows_agree(self):
        listed = list_decisions(self.ledger, self.caller, DecisionQuery(order="oldest")).decisions
        assert [(v.ref, v.job_id, v.outcome, bool(v.task), [e.result for e in v.history]) for v in listed] == [
            (ref, self.job_ids[ref], row.outcome(self.clock()), row.has_text, [row.result(r.says) for r in row.history])
            for ref, row in sorted(self.model.decided.items(), key=lambda pair: pair[1].place)
        ]
        held = Counter(entry.ref for entry in list_held_outcomes(self.ledger, self.caller, Page(limit=1000)).held)
        assert held == {ref: len(row.history) for ref, row in self.model.rows.items() if row.place is None}

    @invariant()
    def the_tables_agree(self):
        for spec in self.model.specs:
            counts = Counter()
            for table in bin_table(self.ledger, self.caller, BinQuery(spec=spec)).tables:
                counts[table.category, None, "void"] = table.void
                counts[table.category, None, "excluded"] = table.excluded
                for one in table.bins:
                    shown = {"hit": one.hits, "miss": one.n - one.hits, "pending": one.pending}
                    counts.update({(table.category, one.lo, outcome): count for outcome, count in shown.items()})
            assert +counts == self.model.table(spec, self.clock())

    def _record(self, items):
        values = [QUESTION | {"ref": ref, "category": category, "confidence": score} for ref, category, score in items]
        results = asyncio.run(record_decisions(self.ledger, self.caller, values))
        assert list(map(status_of, results)) == [self.model.record(*item) for item in items]
        for result in results:
            if not isinstance(result, HitrateError):
                assert self.job_ids.setdefault(result.ref, result.job_id) == result.job_id

    def _report(self, items, by_job_id=False):
        values = [
            ({"job_id": self.job_ids[ref]} if by_job_id and ref in self.job_ids else {"ref": ref})
            | {"correction": correction, "settles_at": settles_at, **SAYINGS[says]}
            for ref, says, correction, settles_at in items
        ]
        results = asyncio.run(record_outcomes(self.ledger, self.caller, values))
        assert list(map(status_of, results)) == [self.model.report(ref, Report(*rest)) for ref, *rest in items]


def test_the_ledger_behaves_as_the_model_does(ledger, admin):
    projects = (f"p{number}" for number in itertools.count())
    run_state_machine_as_test(
        lambda: LedgerAndModel(ledger, replace(admin, project=next(projects))),
        settings=settings(
            max_examples=int(os.environ.get("EXAMPLES", "8")),
            stateful_step_count=25,
            suppress_health_check=list(HealthCheck),
        ),
    )
