"""Keeps each answer as it comes, since a run can take an hour or cost money."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from benchmarks.judges.figures import Trial
from benchmarks.judges.pairs import Pair

_LINE = TypeAdapter(tuple[str, Trial])


class KeptTrials:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        lines = path.read_bytes().splitlines() if path and path.exists() else []
        self._trials = dict(map(_LINE.validate_json, lines))

    def get(self, recipe: str, pair: Pair, run: Callable[[Pair], Trial]) -> Trial:
        """`recipe` holds the judge's fingerprint, so a changed judge is asked afresh."""
        key = hashlib.sha256(f"{recipe} {pair.model_dump_json()}".encode()).hexdigest()
        if key not in self._trials:
            self._trials[key] = run(pair)
            if self._path:
                with self._path.open("ab") as file:
                    file.write(_LINE.dump_json((key, self._trials[key])) + b"\n")
        return self._trials[key]
