"""Time `decide` beside its embedding, as the learned judge's examples grow.

The examples are the file's own vectors with a little noise, since embedding 130,000 texts would take most of the run.
Times are the server's processor time and the clock's, for one caller. Needs Linux.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import SecretStr

from benchmarks.learned.setup import BANKING77, Message, learned_server, read_messages
from hitrate.domain.access import DEFAULT_PROJECT, Caller
from hitrate.domain.choices import key_of_choice
from hitrate.domain.decisions import placeholder
from hitrate.domain.examples import Example
from hitrate.domain.rows import Details
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.learning.stats.vectors import Floats, encode, rounded
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.settings import Settings
from hitrate.wiring import open_ledger

_EMBEDDED, _TIMED, _AT_ONCE = 1_000, 200, 1_000
_CALLER = Caller(DEFAULT_PROJECT, "benchmark", frozenset())


def main(path: Path, sizes: Sequence[int]) -> None:
    messages, options = read_messages(path)
    taught, asked = messages[:_EMBEDDED], messages[-_TIMED:]
    print(
        "| Examples | Embedding | `decide`, processor | Ratio | `decide`, median | First after a start | Peak memory |"
    )
    print("| ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/ledger.db"
        with open_ledger(Settings(database_url=SecretStr(url))) as ledger:
            judge = ledger.judges.get("learned")
            assert isinstance(judge, LearnedJudge)
            vectors, stored = judge.embedder.embed([message.task for message in taught]), 0
            for size in sorted(sizes):
                _add_examples(ledger, judge, taught, vectors, range(stored, size))
                stored = size
                print(f"| {size:,} | {_measure(url, judge, asked, options)} |", flush=True)


def _add_examples(
    ledger: Ledger, judge: LearnedJudge, messages: Sequence[Message], vectors: Floats, numbers: range
) -> None:
    random = np.random.default_rng(numbers.start)

    def add(some: range, batch: Batch) -> None:
        for number in some:
            task, best = messages[number % len(messages)]
            vector = vectors[number % len(messages)] + 0.02 * random.standard_normal(vectors.shape[1:], np.float32)
            row = placeholder(_CALLER, f"example {number}", batch.now)
            row.status, row.best_label = "taught", best
            text = encode(rounded(vector / np.linalg.norm(vector)))
            batch.add(row, Details(task=task)).example = Example(judge.model, text, answer_key=key_of_choice(best))

    for start in range(0, len(numbers), _AT_ONCE):
        ledger.writer.run(Write(DEFAULT_PROJECT, partial(add, numbers[start : start + _AT_ONCE])))


def _measure(url: str, judge: LearnedJudge, messages: Sequence[Message], options: list[str]) -> str:
    with learned_server(url) as server:

        def decide(task: str) -> float:
            started = time.perf_counter()
            answer = server.http.post("/v1/decide", json={"task": task, "options": options}).raise_for_status().json()
            assert answer["status"] == "done"
            return time.perf_counter() - started

        first, before, waits, embedding = decide("Hello"), _processor_seconds(server.process.pid), [], 0.0
        for message in messages:
            waits.append(decide(message.task))
            started = time.thread_time()
            judge.embedder.embed([message.task])
            embedding += (time.thread_time() - started) / len(messages)
        used = (_processor_seconds(server.process.pid) - before) / len(messages)
        return (
            f"{embedding * 1e3:.1f} ms | {used * 1e3:.1f} ms | {used / embedding:.1f} | "
            f"{statistics.median(waits) * 1e3:.1f} ms | {first:.1f} s | {server.megabytes(peak=True):.0f} MB"
        )


def _processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learned.speed", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=BANKING77, help="CSV with the columns task and best")
    parser.add_argument("--examples", type=int, nargs="+", default=[13_000, 130_000])
    arguments = parser.parse_args()
    main(arguments.file, arguments.examples)
