"""By default each fault strikes once. FAULTS=120 makes the long form, and SEED another order."""

import os
import time
from collections import defaultdict
from contextlib import ExitStack
from random import Random
from statistics import median

import pytest

from hitrate.reports.verify_tallies import verify
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger
from tests.resilience.audit import audit, jobs_are_done
from tests.resilience.clients import SECRET, traffic
from tests.resilience.rig import Rig
from tests.support.common import eventually, require
from tests.support.postgres import find_binaries

SEED = int(os.environ.get("SEED", "1"))


def schedule(faults, random):
    count = int(os.environ.get("FAULTS", len(faults)))
    return random.sample([faults[place % len(faults)] for place in range(count)], count)


def wait_for_requests(memory, count):
    enough = memory.counts["requests acknowledged"] + count
    eventually(lambda: memory.counts["requests acknowledged"] >= enough, 120)


@pytest.mark.slow
def test_no_acknowledged_write_is_lost_or_doubled(database, judge_variables):
    require(database == "sqlite" or find_binaries(), "the Postgres server (initdb)")
    random, recoveries = Random(SEED), defaultdict(list)
    with ExitStack() as stack:
        rig = Rig(stack, database, judge_variables)
        with traffic([f"http://127.0.0.1:{front.port}" for front in rig.fronts], SEED) as memory:
            for number, fault in enumerate(schedule(rig.faults, random)):
                wait_for_requests(memory, random.randint(5, 15))
                fault(random, memory)
                ended = time.monotonic()
                rig.wait_for_recovery(memory, f"after-{number}")
                recoveries[fault.__name__].append(time.monotonic() - ended)
        rig.wait_for_recovery(memory, "last")
        ledger = stack.enter_context(open_ledger(load_settings({"HITRATE_DATABASE_URL": rig.url})))
        eventually(lambda: jobs_are_done(ledger), 90)
        problems = audit(ledger, memory)
        logs = "".join(server.output() for server in rig.servers)

        print(f"\n{database}, seed {SEED}; " + ("a tmpfs" if rig.disk.is_mount() else "no tmpfs could be mounted"))
        for name, seconds in sorted(recoveries.items()):
            print(f"{len(seconds):7} {name}: recovered in {median(seconds):.1f} s, at worst {max(seconds):.1f} s")
        totals = {"writes acknowledged": len(memory.acknowledged), "jobs taken over": logs.count("Taking over job")}
        for name, count in (totals | memory.counts | {"problems": len(problems)}).items():
            print(f"{count:7} {name}")

    assert problems == []
    assert memory.counts["resent after an acknowledgement"] > 0
    assert SECRET not in logs
    assert [line for line in logs.splitlines() if "Traceback" in line] == []


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_audit_finds_each_kind_of_damage(ledger, url):
    with traffic([url], SEED) as memory:
        wait_for_requests(memory, 40)
    assert audit(ledger, memory) == []
    entry = "token_name, received_at, correct, void, note, correction, result, outside_options"
    damages = {
        "changed": "UPDATE decisions SET job_id = job_id || 'x'",
        "miscounted": "UPDATE tallies SET hits = hits + 1",
        "doubled": f"INSERT INTO outcomes (seq, position, {entry}) SELECT seq, 9, {entry} FROM outcomes LIMIT 1",
        "lost": "DELETE FROM actions",
        "never sent": "UPDATE outcomes SET note = 'made up'",
    }
    for kind, statement in damages.items():
        assert not any(problem.startswith(kind) for problem in audit(ledger, memory))
        ledger.store.write(lambda tx: tx.exec_driver_sql(statement))  # noqa: B023
        assert any(problem.startswith(kind) for problem in audit(ledger, memory))
    verify(ledger, None, repair=True)
