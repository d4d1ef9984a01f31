"""What every use case works with."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.judges.registry import Judges
from hitrate.ledger.judge_jobs import JobRunner
from hitrate.ledger.writer import Writer
from hitrate.settings import Settings
from hitrate.store.database import Store

Clock = Callable[[], datetime]


@dataclass(slots=True)
class Ledger:
    settings: Settings
    store: Store
    revision: str
    judges: Judges
    clock: Clock
    writer: Writer
    jobs: JobRunner
    update_policy: Callable[["Ledger", str, bool], None]
    """Brings a project's proofs up to date, waiting longer if the flag is set. Use it through `read_current`."""
    wait_seconds: float = limits.WAIT_SECONDS
    """How long `decide` waits for the judge before it answers `running`."""
    callers: dict[str, tuple[Caller, float]] = field(default_factory=dict)
    """By the hash of a secret: its caller, and the monotonic time until which that may be believed."""
    runs_scheduler: bool = False
    """Whether this process runs the scheduled tasks, as a server does and a command does not."""
    policy_lock: threading.Lock = field(default_factory=threading.Lock)
    """Held for each step of a policy update, so that this process's threads do not repeat one another's work."""
    policy_rests_until: float = 0
    """The monotonic time until which the scheduler updates only the series that could lose a proof."""
