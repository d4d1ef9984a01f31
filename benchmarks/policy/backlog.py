"""How long a failing bin keeps auto while a server works through other categories' outcomes."""

import argparse
import time
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from benchmarks.policy.bench import ADMIN, Bench
from hitrate.alerts.models import AlertQuery
from hitrate.alerts.service import list_alerts
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.answers import Receipt
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.policy.change import put_policy
from hitrate.policy.rules import PolicyRequest
from hitrate.scheduler import run_scheduler
from hitrate.settings import load_settings
from hitrate.store.marks import list_pending_updates
from hitrate.wiring import open_ledger

_GIVE_UP_SECONDS = 150


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--categories", type=int, default=2_000)
    parser.add_argument("--proven", action="store_true", help="Prove the other categories too, and give each a miss.")
    parser.add_argument("--database", help="The URL of an empty database. Without it, a throwaway SQLite file.")


class _Traffic:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.sent = bench, 0

    def decide(self, categories: Sequence[str]) -> list[Receipt]:
        first, self.sent = self.sent, self.sent + len(categories)
        items = [
            {"ref": str(ref), "category": category, "judge": "j", "confidence": 0.95}
            for ref, category in enumerate(categories, first)
        ]
        return self.bench.send(record_decisions, items)

    def settle(self, categories: Sequence[str], *, correct: bool) -> None:
        reports = [{"ref": receipt.ref, "correct": correct} for receipt in self.decide(categories)]
        self.bench.send(record_outcomes, reports)


def run(arguments: argparse.Namespace) -> None:
    others = [f"other {number}" for number in range(arguments.categories)]
    with TemporaryDirectory() as folder:
        settings = load_settings({"HITRATE_DATABASE_URL": arguments.database or f"sqlite:///{folder}/policy.db"})
        with open_ledger(settings) as ledger:
            traffic = _Traffic(Bench(ledger, []))
            if arguments.proven:
                # Looser rules prove each of the others in 25 outcomes, which shortens the setup.
                put_policy(ledger, ADMIN, PolicyRequest(max_error=0.3, min_outcomes=20))
                for category in ("failing", "healthy"):
                    put_policy(ledger, ADMIN, PolicyRequest(category=category, max_error=0.05))
                traffic.settle(others * 25, correct=True)
            traffic.settle(["failing", "healthy"] * 500, correct=True)
            bring_up_to_date(ledger, ADMIN.project)
            with run_scheduler(ledger):
                traffic.settle(others * 4, correct=True)
                traffic.settle(others, correct=not arguments.proven)
                traffic.settle(["failing"] * 30, correct=False)
                _watch(ledger, traffic)


def _watch(ledger: Ledger, traffic: _Traffic) -> None:
    """Asks both series five times a second, and gives the healthy one hits, until the backlog is gone."""
    started, last_auto, alerted, withheld, asked = time.monotonic(), 0.0, None, 0, 0
    lost = AlertQuery(kind="auto_lost", category="failing")
    while (elapsed := time.monotonic() - started) < _GIVE_UP_SECONDS:
        failing, healthy = traffic.decide(["failing", "healthy"])
        traffic.bench.send(record_outcomes, [{"ref": healthy.ref, "correct": True}])
        last_auto = elapsed if failing.action == "auto" else last_auto
        withheld, asked = withheld + (healthy.action != "auto"), asked + 1
        if alerted is None and list_alerts(ledger, ADMIN, lost).alerts:
            alerted = time.monotonic() - started
        with ledger.store.reading() as tx:
            if alerted is not None and sum(pending.marked for pending in list_pending_updates(tx, ledger.clock())) <= 2:
                break
        time.sleep(0.2)
    alert = "never" if alerted is None else f"at {alerted:.1f} s"
    print(
        f"The failing bin last got auto at {last_auto:.1f} s, and auto_lost was raised {alert}. The healthy bin was "
        f"refused auto {withheld} times in {asked}. The watch on the backlog ended at {elapsed:.1f} s."
    )
