import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import insert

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
