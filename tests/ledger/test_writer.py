import asyncio
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import insert

from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.decisions import placeholder
from hitrate.ledger.writer import Write
from hitrate.store.hidden_projects import BeingRestored
from hitrate.store.tables.restores import restores
from hitrate.store.tallies import wait_for_writers

_WAITING = (
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


@pytest.mark.parametrize("database", ["postgres"])
def test_a_write_that_waited_for_a_restore_to_begin_is_refused(ledger):
    with ThreadPoolExecutor(1) as pool:
        with ledger.store.writing() as tx:
            wait_for_writers(tx)
            restore = {"project": "moved", "owner": "o", "sha256": "", "first_seq": 1, "last_seq": 1, "finished": False}
            tx.execute(insert(restores).values(restore))
            write = pool.submit(ledger.writer.run, Write("moved", lambda _: "written"))
            while not write.done() and not tx.exec_driver_sql(_WAITING).scalar_one():
                time.sleep(0.01)
        with pytest.raises(BeingRestored):
            write.result()
    assert ledger.writer.run(Write("default", lambda _: "written")) == "written"


@pytest.mark.parametrize("database", ["postgres"])
def test_a_large_write_that_may_overlap_holds_up_no_other(ledger):
    others_done, refs = threading.Event(), [f"r{n}" for n in range(500)]
    large = ledger.writer.submit(Write("default", lambda _: others_done.wait(60), refs=refs, may_overlap=True))
    assert ledger.writer.submit(Write("default", lambda _: "written")).result(30) == "written"
    others_done.set()
    assert large.result()


def test_large_arrays_of_outcomes_that_come_at_once_are_each_stored_once(ledger, admin):
    decisions = [{"ref": f"r{n}", "confidence": 0.9} for n in range(400)]
    outcomes = [{"ref": f"r{n}", "correct": True} for n in range(600)]

    async def send():
        await record_decisions(ledger, admin, decisions)
        return await asyncio.gather(*(record_outcomes(ledger, admin, outcomes[::step]) for step in (1, -1, 1)))

    statuses = Counter(receipt.status for receipts in asyncio.run(send()) for receipt in receipts)
    assert statuses == {"stored": 400, "held": 200, "duplicate": 1_200}


@pytest.mark.parametrize("database", ["postgres"])
def test_a_large_write_that_keeps_losing_its_refs_to_small_ones_gets_its_turn(ledger, admin):
    refs, rivals = [f"r{n}" for n in range(500)], []

    def hold(wanted, batch):
        for ref in set(wanted) - batch.by_ref.keys():
            batch.add(placeholder(admin, ref, batch.now))

    def lose_a_ref(batch):
        wanted = [refs[len(rivals)]]
        rivals.append(rival := ledger.writer.submit(Write(admin.project, partial(hold, wanted), refs=wanted)))
        while not rival.done() and not batch.tx.exec_driver_sql(_WAITING).scalar_one():
            time.sleep(0.01)
        hold(refs, batch)
        return "written"

    assert ledger.writer.run(Write(admin.project, lose_a_ref, refs=refs)) == "written"
    assert [rival.result() for rival in rivals] == [None] * 3
