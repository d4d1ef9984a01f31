"""A local model as a judge sees it: loaded on first use, and doing one thing at a time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hitrate.domain.errors import JudgeFailed, JudgeUnavailable
from hitrate.judges.chat import Ask, Completion
from hitrate.judges.local import files

if TYPE_CHECKING:
    from hitrate.judges.local.engine import Engine


class LocalModel:
    has_logprobs = True
    least_max_tokens = 1

    def __init__(self, source: str, device: str | None = None, dtype: str | None = None) -> None:
        self._source = source
        self._device = device
        self._dtype = dtype
        self._engine: Engine | None = None
        # One pass already uses every core, and the engine keeps a cache between passes.
        self._lock = threading.Lock()

    def check(self) -> None:
        if self._engine is None:
            files.check_installed()
            files.own_folder(self._source)

    def complete(self, ask: Ask) -> Completion:
        with self.engine() as engine:
            return engine.complete(ask)

    def read_letters(self, asks: Sequence[Ask], count: int) -> list[Completion]:
        with self.engine() as engine:
            return engine.read_letters(asks, count)

    def close(self) -> None:
        self._engine = None

    @contextmanager
    def engine(self) -> Iterator["Engine"]:
        with self._lock:
            engine = self._engine = self._engine or self._load()
            try:
                yield engine
            except (RuntimeError, MemoryError) as error:
                raise JudgeFailed(
                    f"local:{self._source} failed while running ({type(error).__name__}). It may be out of memory."
                ) from error

    def _load(self) -> "Engine":
        folder = files.locate(self._source)
        try:
            from hitrate.judges.local.engine import Engine

            return Engine(f"local:{self._source}", folder, self._device, self._dtype)
        except JudgeUnavailable:
            raise
        except Exception as error:  # Loading runs four libraries, each with errors of its own.
            reason = str(error).strip().partition("\n")[0]
            raise JudgeUnavailable(f"local:{self._source} could not be loaded: {reason}") from error
