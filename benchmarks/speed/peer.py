"""Arize Phoenix at the same work: a decision is a span, and an outcome is an annotation of it."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import partial

from benchmarks.speed.load import Run, arrays_of, decision, outcome, post_arrays, post_singly, spread
from benchmarks.speed.servers import Server
from benchmarks.speed.writes import DECISION_ARRAYS, ONE_OUTCOME, OUTCOME_ARRAYS, Runs, Target

_ANNOTATE = "/v1/span_annotations?sync=true"
_ROWS_A_SECOND = 500
_IDLE_SECONDS = 3


def _span(number: int) -> dict[str, object]:
    now = datetime.now(UTC).isoformat()
    return {
        "name": "decision",
        "context": {"trace_id": f"{number:032d}", "span_id": f"{number:016d}"},
        "span_kind": "LLM",
        "start_time": now,
        "end_time": now,
        "status_code": "OK",
        "attributes": {"metadata": decision(number)},
    }


def _annotation(span_id: str, name: str, correct: object) -> dict[str, object]:
    return {"span_id": span_id, "name": name, "annotator_kind": "CODE", "result": {"score": 1.0 if correct else 0.0}}


def phoenix_round(target: Target) -> Runs:
    server, database, numbers = target.server, target.database, target.fresh_numbers(_ROWS_A_SECOND)
    spans = [{"data": array} for array in arrays_of(_span, numbers)]
    wanted, started = database.count("spans") + len(numbers), time.perf_counter()
    post_arrays(server, "/v1/projects/default/spans", spans)
    # It acknowledges spans before it stores them.
    database.wait_for(wanted, "spans")
    yield DECISION_ARRAYS, Run(len(numbers), time.perf_counter() - started)

    arrays = arrays_of(lambda number: _annotation(f"{number:016d}", "right", outcome(number)["correct"]), numbers)
    send = partial(post_arrays, server, _ANNOTATE, [{"data": array} for array in arrays])
    yield OUTCOME_ARRAYS, target.checked("span_annotations", send)

    body = {"data": [_annotation("000000@", "right again", True)]}
    # Twice as long, since the requests that are open at the end would be a tenth of a short run.
    send = partial(post_singly, server, _ANNOTATE, body, numbers.start, 2 * target.seconds)
    run = target.checked("span_annotations", send)
    # For the requests that were left open.
    time.sleep(1)
    yield ONE_OUTCOME, run


def compare_starts(servers: Mapping[str, Callable[[], AbstractContextManager[Server]]], runs: int) -> None:
    """Until the health check passes, on an empty ledger. The first start makes the schema, and is not counted."""
    found: dict[str, list[tuple[float, float]]] = {name: [] for name in servers}
    for _ in range(1 + runs):
        for name, start in servers.items():
            with start() as server:
                time.sleep(_IDLE_SECONDS)
                found[name].append((server.start_seconds, server.megabytes()))
    for name, own in found.items():
        seconds, megabytes = zip(*own[1:], strict=True)
        print(f"{name:20} starts in {spread(seconds, '.2f')} s, and idles at {spread(megabytes)} MB")
