"""Writing in the background, so that a slow or absent ledger never holds up the caller."""

import logging
import os
import threading
import time
import weakref
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from multiprocessing.util import Finalize
from typing import Any, Self, Unpack

from hitrate_client import types
from hitrate_client._batches import PART_ITEMS, send_part, split
from hitrate_client._calls import with_id, with_ref
from hitrate_client._clients import Client, blocking
from hitrate_client._errors import HitrateError
from hitrate_client._frames import present
from hitrate_client._replies import decision_of
from hitrate_client._wire import PASSING_STATUSES, encode

log = logging.getLogger("hitrate_client")

_DECISIONS, _OUTCOMES, _GRADES = _PATHS = ("/v1/decisions", "/v1/outcomes", "/v1/grades")
_WARNING_SECONDS = 60
_send_part = blocking(send_part)
_RECORDERS: "weakref.WeakSet[Recorder]" = weakref.WeakSet()


@dataclass(frozen=True, slots=True)
class RecorderCounts:
    """What became of the items that a recorder was given in this process."""

    sent: int
    waiting: int
    dropped: int
    """Those that it gave up on: `buffer_full`, `unsendable`, `closed` or `unsent_at_close`."""
    rejected: int
    """Those that the server refused."""
    reasons: Mapping[str, int]
    """The dropped and the rejected, by their code."""


class Recorder:
    """Sends decisions, outcomes and grades in batches from a thread of its own. No write waits or raises."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        max_items: int = 10_000,
        max_bytes: int = 32 * 1024 * 1024,
        interval_seconds: float = 1,
        exit_seconds: float = 5,
        **client_options: Any,
    ) -> None:
        """`exit_seconds` is the longest that closing or the program's exit waits. Other options are `Client`'s."""
        self._connect: Callable[[], Client] = lambda: Client(url, token, **client_options)
        # Bad settings raise here, at the program's start.
        self._connect().close()
        self._max_items, self._max_bytes = max_items, max_bytes
        self._interval_seconds, self._exit_seconds = interval_seconds, exit_seconds
        self._closed = False
        self._reset()
        _RECORDERS.add(self)

    def record(self, **decision: Unpack[types.RecordRequest]) -> str:
        """Queue a decision, and return the ref by which an outcome or a grade can name it."""
        return self._record(lambda: decision)

    def record_reply(
        self, reply: object, /, *, started: float | None = None, **decision: Unpack[types.RecordRequest]
    ) -> str:
        """Queue a reply of the OpenAI or Anthropic SDK, as `Client.record_reply` stores one, and return its ref."""
        return self._record(lambda: decision_of(reply, started, decision))

    def report_outcome(self, **outcome: Unpack[types.OutcomeRequest]) -> None:
        """Queue an outcome."""
        self._add(_OUTCOMES, lambda: with_id(present(outcome)))

    def report_grade(self, **grade: Unpack[types.GradeRequest]) -> None:
        """Queue a grade."""
        self._add(_GRADES, lambda: with_id(present(grade)))

    @property
    def counts(self) -> RecorderCounts:
        with self._changed:
            dropped, rejected = self._dropped, self._rejected
            return RecorderCounts(
                self._sent, self._waiting, dropped.total(), rejected.total(), dict(dropped + rejected)
            )

    def flush(self, timeout_seconds: float = 5) -> bool:
        """Send now, and return whether the server answered in time for all that was waiting."""
        with self._changed:
            targets = {path: self._done[path] + len(queue) for path, queue in self._queues.items()}
            self._flushes += 1
            self._changed.notify_all()
            try:
                return self._changed.wait_for(lambda: self._done >= Counter(targets), timeout_seconds)
            finally:
                self._flushes -= 1

    def close(self) -> None:
        """Flush for at most `exit_seconds`, stop, and log the totals if anything was lost."""
        if self._closed:
            return
        self.flush(self._exit_seconds)
        with self._changed:
            self._closed = True
            self._dropped += Counter(unsent_at_close=self._waiting)
            for queue in self._queues.values():
                queue.clear()
            self._changed.notify_all()
        if (counts := self.counts).reasons:
            lost = (counts.sent, counts.dropped, counts.rejected, counts.reasons)
            log.warning("hitrate's recorder sent %d items, dropped %d and had %d rejected: %s", *lost)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _reset(self) -> None:
        """Start empty. After a fork, what was waiting is the parent's to send, and its thread and locks are gone."""
        self._changed = threading.Condition()
        self._queues: dict[str, deque[bytes]] = {path: deque() for path in _PATHS}
        self._done: Counter[str] = Counter()
        self._dropped: Counter[str] = Counter()
        self._rejected: Counter[str] = Counter()
        self._warned_at: dict[str, float] = {}
        self._sent = self._bytes = self._flushes = 0
        self._started = False

    @property
    def _waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    def _record(self, read: Callable[[], Mapping[str, Any]]) -> str:
        item = self._add(_DECISIONS, lambda: with_ref(present(read())))
        return str((item or with_ref({}))["ref"])

    def _add(self, path: str, build: Callable[[], Mapping[str, Any]]) -> Mapping[str, Any] | None:
        item = None
        try:
            # Encoded now, since the caller may go on to change what it passed.
            refusal = self._queue(path, encode(item := build()))
        except Exception as error:
            refusal = ("unsendable", str(error))
        if refusal:
            with self._changed:
                self._dropped[refusal[0]] += 1
            self._warn("dropped an item", *refusal)
        return item

    def _queue(self, path: str, body: bytes) -> tuple[str, str] | None:
        with self._changed:
            if self._closed:
                return "closed", "It was written after the recorder closed."
            if self._waiting >= self._max_items or self._bytes + len(body) > self._max_bytes:
                return "buffer_full", "The buffer is at max_items or max_bytes."
            if not self._started:
                threading.Thread(target=self._run, name="hitrate-recorder", daemon=True).start()
                # Unlike atexit's, this also runs when a process of multiprocessing ends.
                Finalize(None, self.close, exitpriority=0)
                self._started = True
            self._queues[path].append(body)
            self._bytes += len(body)
            if self._is_due():
                self._changed.notify_all()
        return None

    def _is_due(self) -> bool:
        filling = self._waiting >= min(PART_ITEMS, self._max_items / 2) or self._bytes >= self._max_bytes / 2
        return self._closed or filling or bool(self._flushes and self._waiting)

    def _run(self) -> None:
        with self._connect() as client:
            while not self._closed:
                with self._changed:
                    self._changed.wait_for(self._is_due, self._interval_seconds)
                if not all(self._send(client, path) for path in _PATHS):
                    with self._changed:
                        self._changed.wait_for(lambda: self._closed, min(self._interval_seconds, 1))

    def _send(self, client: Client, path: str) -> bool:
        """Send the oldest part of one queue. Return false if it is kept to be sent again."""
        with self._changed:
            part = next(split([*islice(self._queues[path], PART_ITEMS)]), None)
        if part is None:
            return True
        try:
            problems = [(e["code"], e["message"]) for one in _send_part(client, path, part) if (e := one["error"])]
        except HitrateError as error:
            if error.status is None or error.status in PASSING_STATUSES:
                self._warn("will try again", error.code, error.message)
                return False
            problems = [(error.code, error.message)] * len(part)
        except Exception as error:
            # The thread must outlive whatever a proxy or a transport does.
            problems = [("bad_response", type(error).__name__)] * len(part)
        for code, message in dict(problems).items():
            self._warn("had an item rejected", code, message)
        with self._changed:
            if not self._closed:
                self._bytes -= sum(len(self._queues[path].popleft()) for _ in part)
                self._done[path] += len(part)
                self._sent += len(part) - len(problems)
                self._rejected.update(code for code, _ in problems)
                self._changed.notify_all()
        return True

    def _warn(self, event: str, code: str, message: str) -> None:
        now = time.monotonic()
        if now >= self._warned_at.get(code, -_WARNING_SECONDS) + _WARNING_SECONDS:
            self._warned_at[code] = now
            log.warning("hitrate's recorder %s (%s): %s", event, code, message)


def _reset_recorders() -> None:
    for recorder in _RECORDERS:
        recorder._reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_recorders)
