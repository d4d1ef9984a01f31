"""Sending load, and the items that it is made of."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed.ledgers import CATEGORIES, JUDGES
from benchmarks.speed.servers import Server

CONNECTIONS = 32
ARRAY_ITEMS = 1_000
_ARRAY_CONNECTIONS = 4
_draw = random.Random(1).random


class Run(NamedTuple):
    items: int
    seconds: float
    p99_ms: float | None = None

    @property
    def rate(self) -> float:
        return self.items / self.seconds


def decision(number: int) -> dict[str, object]:
    return {
        "ref": f"item-{number}",
        "category": f"topic-{number % CATEGORIES}",
        "judge": f"model-{number % JUDGES}",
        "choice": "keep",
        "confidence": 1 - _draw() ** 2,
    }


def outcome(number: int) -> dict[str, object]:
    return {"ref": f"item-{number}", "correct": _draw() < 0.7}


def arrays_of(item: Callable[[int], object], numbers: range) -> list[list[object]]:
    return [list(map(item, numbers[at : at + ARRAY_ITEMS])) for at in range(0, len(numbers), ARRAY_ITEMS)]


def post_arrays(server: Server, path: str, bodies: Sequence[object]) -> Run:
    encoded = [json.dumps(body).encode() for body in bodies]
    started = time.perf_counter()
    with ThreadPoolExecutor(_ARRAY_CONNECTIONS) as pool:
        for _ in pool.map(lambda body: server.http.post(path, content=body).raise_for_status().close(), encoded):
            pass
    return Run(len(bodies) * ARRAY_ITEMS, time.perf_counter() - started)


def post_singly(
    server: Server, path: str, body: object, first: int, seconds: int, headers: Mapping[str, str] | None = None
) -> Run:
    """`body` is a pattern, which load.lua explains."""
    flags = [f"-H{name}: {value}" for name, value in {**server.headers, **(headers or {})}.items()]
    flags += ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "--timeout=30", f"-s{Path(__file__).with_suffix('.lua')}"]
    output = subprocess.check_output(["wrk", *flags, server.url + path, "--", json.dumps(body), str(first)], text=True)
    answered, failed, microseconds, p99 = map(int, output.splitlines()[-1].split())
    if failed or not answered:
        sys.exit(f"Requests to {path} failed.\n{output}")
    return Run(answered, microseconds / 1e6, p99 / 1000)


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    """The median, and the range."""
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"
