"""Each read and each page on a large ledger, against the join that would otherwise give the bin table."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

from benchmarks.speed.ledgers import DAYS
from benchmarks.speed.load import decision, spread
from benchmarks.speed.servers import Database, Server

_JOIN = """
    SELECT category, judge, floor(score * 10) AS bin, count(*), count(correct), count(*) FILTER (WHERE correct),
        avg(confidence)
    FROM decisions LEFT JOIN outcomes USING (seq) GROUP BY category, judge, bin
"""
_HALFWAY = (datetime.now(UTC) - timedelta(DAYS / 2)).date()
_JUDGE = "/judge?category=topic-1&judge=model-1"
_PATHS = (
    f"/v1/bins?since={_HALFWAY}",
    "/v1/bins?by=month",
    "/v1/bins?by=metadata.region",
    "/v1/report",
    f"/v1/report?since={_HALFWAY}",
    "/v1/report?by=month",
    "/v1/report?by=week",
    "/v1/report?by=metadata.region",
    "/v1/decisions",
    "/v1/decisions?category=unknown",
    "/v1/decisions?trace=unknown",
    "/v1/decisions?order=highest_score",
    "/v1/actions",
    "/v1/policy",
    "/v1/queue",
    "/",
    _JUDGE,
    f"{_JUDGE}&every_row=true",
    "/decisions",
    "/decisions?order=misses",
    "/decisions?trace=unknown",
    "/review",
    "/regrades",
    "/held",
    "/alerts",
    "/settings",
    "/settings/specs",
)
_GLANCES = 100


def _milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def _get(server: Server, path: str) -> None:
    server.http.get(path).raise_for_status()


def time_bins(server: Server) -> float:
    return median(_milliseconds(partial(_get, server, "/v1/bins")) for _ in range(_GLANCES))


def compare_with_the_join(server: Server, database: Database, runs: int, only: str) -> None:
    # The first report of a process loads NumPy.
    _get(server, "/v1/report?category=unknown")
    paths = [path for path in _PATHS if only in path]
    found: dict[str, list[float]] = {name: [] for name in ("the join", "/v1/bins", *paths)}
    for _ in range(runs):
        found["the join"].append(_milliseconds(partial(database.rows, _JOIN)))
        found["/v1/bins"].append(time_bins(server))
        for path in paths:
            found[path].append(_milliseconds(partial(_get, server, path)))
    join = median(found["the join"])
    for name, times in found.items():
        print(f"  {name:56} {spread(times, ',.1f'):>32} ms, {median(times) / join:.4f} of the join's time")
    print(f"  The server's memory peaked at {server.megabytes(peak=True):,.0f} MB")


def write_meanwhile(server: Server) -> None:
    """Record decisions one after another during each slow task."""
    spec = {"name": secrets.token_hex(4), "edges": [0, 0.5, 0.9, 1]}
    tasks: dict[str, Callable[[], object]] = {
        "a pause": partial(time.sleep, 1),
        "a report": partial(_get, server, "/v1/report"),
        "declaring a spec": lambda: server.http.post("/v1/specs", json=spec).raise_for_status(),
    }

    def record() -> None:
        server.http.post("/v1/decisions", json=decision(secrets.randbits(60))).raise_for_status()

    with ThreadPoolExecutor(1) as pool:
        for name, task in tasks.items():
            running, times = pool.submit(_milliseconds, task), [_milliseconds(record)]
            while not running.done():
                times.append(_milliseconds(record))
            print(f"  During {name} ({running.result():,.0f} ms), {len(times):,} writes took {spread(times, '.1f')} ms")
