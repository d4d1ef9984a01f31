from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hitrate.domain.decisions import placeholder
from hitrate.domain.rows import Details
from hitrate.store.bulk import one_round_trip
from hitrate.store.decisions import find_decisions, find_details, insert_decisions, insert_details
from hitrate.store.tallies import join_writers

AWKWARD = "%s ? ' \" \\ \\u0000 \n \U0001f3af"


@pytest.mark.parametrize("count", [1, 3, 150])
def test_a_few_rows_and_many_are_stored_to_the_last_bit(ledger, admin, count):
    seqs = range(1, count + 1)
    row = placeholder(admin, "", datetime(1, 1, 2, 3, 4, 5, 6, UTC))
    row = replace(row, request_digest=-(2**63), confidence=5e-324, score=0.1 + 0.2)
    rows = [replace(row, seq=n, job_id=str(n), ref=f"{AWKWARD}{n}", step=n % 2 or None) for n in seqs]
    details = [Details(n, AWKWARD, metadata={"z": 10**30, AWKWARD: [1.0, None]}, error={"code": "\0"}) for n in seqs]
    with ledger.store.writing() as tx, one_round_trip(tx):
        insert_decisions(tx, rows)
        insert_details(tx, admin.project, details)
    with ledger.store.reading() as tx:
        found = find_decisions(tx, admin.project, "job_id", [one.job_id for one in rows])
        assert {one.seq: one for one in found} == {one.seq: one for one in rows}
        assert find_details(tx, seqs) == {one.seq: one for one in details}


@pytest.mark.parametrize("database", ["postgres"])
def test_a_ref_is_found_by_key_in_a_project_that_the_statistics_do_not_know(ledger, admin):
    def rows(project, seqs):
        row = replace(placeholder(admin, "", datetime.now(UTC)), project=project)
        return [replace(row, seq=n, job_id=str(n), ref=str(n)) for n in seqs]

    with ledger.store.writing() as tx:
        insert_decisions(tx, rows("old", range(1, 3_000)))
        tx.exec_driver_sql("ANALYZE decisions")
        insert_decisions(tx, rows("new", range(3_000, 4_000)))
        join_writers(tx)
        read = "SELECT pg_stat_get_xact_tuples_returned('uq_decisions_ref_project'::regclass)"
        before = tx.exec_driver_sql(read).scalar_one()
        assert len(find_decisions(tx, "new", "ref", ["3001", "3002"], locked=True)) == 2
        assert tx.exec_driver_sql(read).scalar_one() - before == 2


def test_writes_held_by_a_transaction_that_fails_never_reach_the_next(ledger):
    def fail():
        with ledger.store.writing() as tx, one_round_trip(tx):
            insert_details(tx, "default", [Details(1, "lost")])
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    with ledger.store.writing() as tx:
        insert_details(tx, "default", [Details(2, "kept")])
    with ledger.store.reading() as tx:
        assert find_details(tx, [1, 2]) == {2: Details(2, "kept")}
