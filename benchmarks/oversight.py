"""Whether the review queue and the watchers slow down as the ledger grows, and what the queue's index costs a write.

python -m benchmarks.oversight [--database-url EMPTY_POSTGRES_DATABASE]
"""

import argparse
import asyncio
import itertools
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.access import SCOPES, Caller
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.reviews.queue import claim_review, list_queue
from hitrate.reviews.queue_models import QueueFilter, QueueQuery
from hitrate.reviews.regrade_models import DrawRequest
from hitrate.reviews.regrades import draw_regrades
from hitrate.settings import load_settings
from hitrate.store.series import list_projects
from hitrate.store.tables.decisions import decisions
from hitrate.watchers.outcomes import watch_held_outcomes, watch_outcomes
from hitrate.watchers.traffic import watch_traffic
from hitrate.wiring import open_ledger

CALLER = Caller("default", "benchmark", frozenset(SCOPES))
FIRST_ROWS, CATEGORIES, ARRAY = 4_000, 20, 500
_numbers, _random = itertools.count(), Random(0)


def write(ledger: Ledger, count: int, settled: int) -> None:
    question = {"task": "Keep it?", "options": ["keep", "drop"], "choice": "A", "judge": "benchmark"}
    refs = [f"r{next(_numbers)}" for _ in range(count)]
    rows = [
        {"ref": ref, "category": f"c{_random.randrange(CATEGORIES)}", "confidence": _random.random(), **question}
        for ref in refs
    ]
    asyncio.run(record_decisions(ledger, CALLER, rows))
    asyncio.run(record_outcomes(ledger, CALLER, [{"ref": ref, "correct": True} for ref in refs[:settled]]))


def double(ledger: Ledger) -> None:
    """Copies the rows beneath the ledger, which is many times faster than writing them. Nothing timed needs more."""
    last = "(SELECT max(seq) FROM decisions)"
    fresh = {"seq": f"seq + {last}", "job_id": f"'j' || (seq + {last})", "ref": f"'c' || (seq + {last})"}
    names = decisions.c.keys()
    copies = ", ".join(fresh.get(name, name) for name in names)
    with ledger.store.writing() as tx:
        history = "seq, position, token_name, received_at, correct, void, correction, result, outside_options"
        tx.exec_driver_sql(
            f"INSERT INTO outcomes ({history}) SELECT {history.replace('seq', fresh['seq'])} FROM outcomes"
        )
        tx.exec_driver_sql(f"INSERT INTO decisions ({', '.join(names)}) SELECT {copies} FROM decisions")


def watch(ledger: Ledger) -> None:
    for chore in (watch_traffic, watch_outcomes, watch_held_outcomes):
        chore(ledger)


def seconds(ledger: Ledger, work: Callable[[], object]) -> float:
    """SQLite works in this process, so its processor time can be measured, which other load does not move."""
    clock = time.perf_counter if ledger.store.is_postgres else time.process_time
    began = clock()
    work()
    return clock() - began


def time_reads(ledger: Ledger, rows: int) -> dict[str, float]:
    bring_up_to_date(ledger, CALLER.project)
    for _ in range(2 + rows // 250_000):
        watch(ledger)
    reads: dict[str, Callable[[], object]] = {
        "claim": lambda: claim_review(ledger, CALLER, QueueFilter(part="rest"), str(next(_numbers))),
        "list 100": lambda: list_queue(ledger, CALLER, QueueQuery()),
        "draw 5 regrades": lambda: draw_regrades(ledger, CALLER, DrawRequest(count=5)),
        "idle pass of the watchers": lambda: watch(ledger),
    }
    return {name: min(seconds(ledger, read) for _ in range(9)) for name, read in reads.items()}


def index_cost(ledger: Ledger) -> float:
    [index] = [index for index in decisions.indexes if index.name == "ix_decisions_reviewable"]
    ratios = []
    for _ in range(15):
        times = []
        for change in (index.drop, index.create):
            ledger.store.write(change)
            times.append(seconds(ledger, lambda: write(ledger, ARRAY, ARRAY)))
        ratios.append(times[1] / times[0])
    return median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url", help="an empty database; by default, a temporary SQLite file")
    parser.add_argument("--doublings", type=int, default=6, help="6 makes about a million decisions")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        url = arguments.database_url or f"sqlite:///{Path(folder, 'ledger.db')}"
        with open_ledger(load_settings({"HITRATE_DATABASE_URL": url})) as ledger:
            with ledger.store.reading() as tx:
                if list_projects(tx):
                    parser.error("The database holds decisions. Name an empty one.")
            print(f"Decisions and their outcomes take {index_cost(ledger):.2f} times as long with the queue's index")
            write(ledger, FIRST_ROWS, 0)
            rows = next(_numbers)
            small = time_reads(ledger, rows)
            for _ in range(arguments.doublings):
                double(ledger)
            large = time_reads(ledger, rows << arguments.doublings)
    print(f"From {rows:,} decisions to {rows << arguments.doublings:,}, {FIRST_ROWS / rows:.0%} of them pending:")
    for name, before in small.items():
        print(f"  {name}: {before * 1000:.1f} ms, then {large[name] * 1000:.1f} ms ({large[name] / before:.2f} times)")


if __name__ == "__main__":
    main()
