"""Builds a ledger from the settings, and closes it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime

from hitrate.decisions.text_rules import adopt_text_rules
from hitrate.grades.hooks import grade_and_route, grade_and_update
from hitrate.judges.registry import Judges
from hitrate.learning.ledger_learning import LedgerLearning
from hitrate.ledger.context import Clock, Ledger
from hitrate.ledger.judge_jobs import JobRunner
from hitrate.ledger.judge_memory import JudgeMemory
from hitrate.ledger.writer import Writer
from hitrate.settings import Settings
from hitrate.store.database import Store
from hitrate.store.migrate import migrate


def system_clock() -> datetime:
    return datetime.now(UTC)


@contextmanager
def open_ledger(settings: Settings, *, judges: Judges | None = None, clock: Clock = system_clock) -> Iterator[Ledger]:
    """Open the database and bring its schema up to date. On the way out, running jobs get time to finish."""
    with ExitStack() as stack:
        judges = stack.enter_context(closing(judges or Judges(settings.judges)))
        store = stack.enter_context(closing(Store(settings.database_url.get_secret_value())))
        revision = migrate(store)
        judges.remember_in(JudgeMemory(store))
        judges.learn_in(LedgerLearning(store))
        adopt_text_rules(store, settings.categories)
        writer = stack.enter_context(closing(Writer(store, grade_and_route, clock)))
        jobs = stack.enter_context(closing(JobRunner(store, writer, judges, settings, clock, grade_and_route)))
        yield Ledger(
            settings=settings,
            store=store,
            revision=revision,
            judges=judges,
            clock=clock,
            writer=writer,
            jobs=jobs,
            update_policy=grade_and_update,
        )
