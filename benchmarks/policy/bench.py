"""A real ledger on a throwaway database, with a clock that the benchmark moves."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory
from typing import Any

from hitrate.domain.access import SCOPES, Caller
from hitrate.domain.answers import Receipt
from hitrate.domain.errors import HitrateError
from hitrate.domain.limits import ARRAY_ITEMS
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger

Item = dict[str, Any]
ADMIN = Caller("default", "benchmark", frozenset(SCOPES))


@dataclass
class Bench:
    ledger: Ledger
    times: list[datetime]

    def send(self, use_case: Any, items: Sequence[Item]) -> list[Receipt]:
        receipts: list[Receipt] = []
        for start in range(0, len(items), ARRAY_ITEMS):
            for result in asyncio.run(use_case(self.ledger, ADMIN, items[start : start + ARRAY_ITEMS])):
                if isinstance(result, HitrateError):
                    raise result
                receipts.append(result)
        return receipts

    def wait(self, length: timedelta) -> None:
        """Let time pass, and update the policy."""
        self.times[0] += length
        bring_up_to_date(self.ledger, ADMIN.project)


@contextmanager
def open_bench(url: str | None = None) -> Iterator[Bench]:
    times = [datetime(2026, 1, 1, tzinfo=UTC)]
    with TemporaryDirectory() as folder:
        settings = load_settings({"HITRATE_DATABASE_URL": url or f"sqlite:///{folder}/policy.db"})
        with open_ledger(settings, clock=lambda: times[0]) as ledger:
            yield Bench(ledger, times)
