"""Send a labelled file through a server, and report an outcome only where one is owed."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.learned.setup import BANKING77, Message, learned_server, read_messages


class Result(NamedTuple):
    hit: bool
    automated: bool
    separation: float


def run(path: Path, limit: int | None, callers: int) -> list[Result]:
    messages, options = read_messages(path)
    results = []
    with (
        tempfile.TemporaryDirectory() as folder,
        learned_server(f"sqlite:///{folder}/ledger.db") as server,
        ThreadPoolExecutor(callers) as pool,
    ):
        for number, result in enumerate(pool.map(partial(_decide, server.http, options), messages[:limit]), 1):
            results.append(result)
            if number % 1_000 == 0:
                print(_row(f"{number - 999:,} to {number:,}", results[-1_000:]), file=sys.stderr)
    return results


def _decide(http: httpx.Client, options: list[str], message: Message) -> Result:
    question = {"task": message.task, "options": options, "rationale": False}
    answer = http.post("/v1/decide", json=question).raise_for_status().json()
    if answer["owed"]:
        http.post("/v1/outcomes", json={"job_id": answer["job_id"], "best": message.best}).raise_for_status()
    return Result(answer["option"] == message.best, answer["action"] == "auto", answer["separation"])


def report(results: Sequence[Result]) -> None:
    print("| Decisions | Number | Right | Automated | Wrong among the automated |\n| --- | ---: | ---: | ---: | ---: |")
    print(_row("The first 100", results[:100]))
    for quarter in range(4):
        print(_row(f"Quarter {quarter + 1}", results[len(results) * quarter // 4 : len(results) * (quarter + 1) // 4]))
    print(_row("All", results))
    for low, high in pairwise([0, 0.5, 0.9, 0.95, 0.99, 1]):
        band = [result for result in results if low <= result.separation < high or result.separation == high == 1]
        print(_row(f"Separation {low} to {high}", band))
    first = next((number for number, result in enumerate(results, 1) if result.automated), None)
    print("\nNothing was automated." if first is None else f"\nThe first `auto` was decision {first:,}.")


def _row(name: str, results: Sequence[Result]) -> str:
    right, automated = _share([r.hit for r in results]), _share([r.automated for r in results])
    wrong = _share([not result.hit for result in results if result.automated])
    return f"| {name} | {len(results):,} | {right} | {automated} | {wrong} |"


def _share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%}" if flags else "–"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learned", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=BANKING77, help="CSV with the columns task and best")
    parser.add_argument("--limit", type=int, help="stop after this many rows")
    parser.add_argument("--callers", type=int, default=8, help="how many decisions are under way at once")
    arguments = parser.parse_args()
    report(run(arguments.file, arguments.limit, arguments.callers))
