"""Group commit: the writes that arrive during one transaction share the next.

There is no timer, so a lone write waits for nothing. On Postgres, some large writes take transactions of their own,
so that Python works on one while the database works on another.
"""

import asyncio
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Any, Generic, TypeVar

from hitrate.domain import limits
from hitrate.domain.errors import BadSettings, DatabaseUnavailable, HitrateError, Overloaded, TryLater
from hitrate.ledger.batch import Batch
from hitrate.ledger.flush import Route, flush
from hitrate.store.database import Store, Transaction
from hitrate.store.hidden_projects import BeingRestored
from hitrate.store.tallies import join_writers, wait_for_writers

T = TypeVar("T")

_BATCH_ITEMS = limits.ARRAY_ITEMS
_QUEUED_ITEMS = 10 * limits.ARRAY_ITEMS
_LARGE_ITEMS = 500
_OVERLAPPING_COMMITS = 2
_RACES_LOST = 2
_PATIENCE_SECONDS = 30
_FAILURE_SECONDS = 5


@dataclass(slots=True)
class Write(Generic[T]):
    """One request's change to a project, to be applied to a batch."""

    project: str
    apply: Callable[[Batch], T]
    """Runs again if the batch does. It may raise a `HitrateError` only before it has changed anything."""
    job_ids: Sequence[str] = ()
    refs: Sequence[str] = ()
    """With `job_ids`, every decision that `apply` will look for."""
    may_overlap: bool = False
    """Whether, if it is large, it may be committed beside other writes and out of turn.

    Live decisions may not, since the watchers would pass over those that commit after later ones.
    """

    @property
    def size(self) -> int:
        return max(1, len(self.job_ids), len(self.refs))


class Writer:
    """Commits writes, gathering those that are queued into one transaction on its own thread."""

    def __init__(self, store: Store, route: Route, clock: Callable[[], datetime]) -> None:
        self._store, self._route, self._clock = store, route, clock
        self._queue: deque[tuple[Write[Any], Future[Any]]] = deque()
        self._queued_items = 0
        self._closed = False
        self._refusing_until = 0.0
        self._committing_since: float | None = None
        self._wake = threading.Condition()
        self._thread = threading.Thread(target=self._drain, name="writer", daemon=True)
        self._thread.start()
        self._overlapping = ThreadPoolExecutor(_OVERLAPPING_COMMITS, "writer")

    def run(self, write: Write[T]) -> T:
        """Commit the write in a transaction of its own, on this thread, and return its result."""
        [result] = self._commit([write])
        if isinstance(result, HitrateError):
            raise result
        return result  # type: ignore[no-any-return]

    def submit(self, write: Write[T]) -> Future[T]:
        """Queue the write for the next commit. The future is done only when that commit is durable."""
        future: Future[T] = Future()
        with self._wake:
            if self._closed or self._queued_items + write.size > _QUEUED_ITEMS:
                raise Overloaded("The server has more writes waiting than it can take.")
            self._queued_items += write.size
            if write.may_overlap and write.size >= _LARGE_ITEMS and self._store.is_postgres:
                self._overlapping.submit(self._commit_alone, write, future)
            else:
                self._queue.append((write, future))
                self._wake.notify()
        return future

    async def commit(self, write: Write[T]) -> T:
        """Queue the write, and return its result once it is durable."""
        # Lets the other requests that have arrived get this far, or the first would start a commit of its own.
        await asyncio.sleep(0)
        return await committed(self.submit(write))

    def check(self) -> None:
        """Raise if writes are being refused.

        A failure counts only briefly, since a server that is not ready gets no write that could show it has recovered.
        """
        now, since = time.monotonic(), self._committing_since
        if now < self._refusing_until or (since is not None and now - since > _PATIENCE_SECONDS):
            raise DatabaseUnavailable("The database is not taking writes.", _FAILURE_SECONDS)
        if self._closed or self._queued_items >= _QUEUED_ITEMS:
            raise Overloaded("The server has more writes waiting than it can take.")

    def close(self) -> None:
        """Commit what is queued, and stop."""
        with self._wake:
            self._closed = True
            self._wake.notify()
        self._thread.join(_PATIENCE_SECONDS)
        self._overlapping.shutdown()

    def _commit_alone(self, write: Write[Any], future: Future[Any]) -> None:
        with self._wake:
            self._queued_items -= write.size
        if future.set_running_or_notify_cancel():
            self._commit_group([(write, future)])

    def _drain(self) -> None:
        while group := self._next_group():
            self._committing_since = time.monotonic()
            self._commit_group([(write, future) for write, future in group if future.set_running_or_notify_cancel()])
            self._committing_since = None

    def _next_group(self) -> list[tuple[Write[Any], Future[Any]]]:
        group: list[tuple[Write[Any], Future[Any]]] = []
        items = 0
        with self._wake:
            self._wake.wait_for(lambda: self._queue or self._closed)
            while self._queue and items < _BATCH_ITEMS:
                group.append(self._queue.popleft())
                items += group[-1][0].size
            self._queued_items -= items
        return group

    def _commit_group(self, group: list[tuple[Write[Any], Future[Any]]]) -> None:
        try:
            results = self._commit([write for write, _ in group])
            self._refusing_until = 0.0
        except Exception as error:
            if isinstance(error, DatabaseUnavailable | BadSettings):
                self._refusing_until = time.monotonic() + _FAILURE_SECONDS
            if len(group) > 1 and not isinstance(error, TryLater):
                # One write's bug must not fail those that happened to share its transaction.
                for queued in group:
                    self._commit_group([queued])
                return
            results = [error] * len(group)
        for (_, future), result in zip(group, results, strict=True):
            if isinstance(result, Exception):
                future.set_exception(result)
            else:
                future.set_result(result)

    def _commit(self, writes: Sequence[Write[Any]]) -> list[Any]:
        by_project: dict[str, list[Write[Any]]] = defaultdict(list)
        for write in writes:
            by_project[write.project].append(write)
        attempts, is_large = count(), sum(write.size for write in writes) >= _LARGE_ITEMS

        def work(tx: Transaction) -> list[Any]:
            if is_large and next(attempts) >= _RACES_LOST:
                # Small writes would keep taking one of its many new refs first.
                wait_for_writers(tx)
            joined, now = join_writers(tx), self._clock()
            results: dict[int, Any] = {}
            for project, project_writes in sorted(by_project.items()):
                if project in joined.hidden_projects:
                    results |= {id(write): BeingRestored(project) for write in project_writes}
                    continue
                job_ids = {job_id for write in project_writes for job_id in write.job_ids}
                batch = Batch(tx, project, now, job_ids, {ref for write in project_writes for ref in write.refs})
                for write in project_writes:
                    try:
                        results[id(write)] = write.apply(batch)
                    except HitrateError as error:
                        results[id(write)] = error
                flush(batch, joined.slot, self._route)
            return [results[id(write)] for write in writes]

        return self._store.write(work)


async def committed(future: Future[T]) -> T:
    """Wait for the result of a submitted write, and raise `DatabaseUnavailable` if it takes too long."""
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            return await asyncio.wrap_future(future)
    except TimeoutError:
        raise DatabaseUnavailable("The database did not confirm the write in time.", 5) from None
