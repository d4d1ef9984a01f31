"""Each kind of write, on each server in turn. A run counts only if its rows are then found in the database."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from math import ceil
from typing import Any

from benchmarks.speed.load import (
    ARRAY_ITEMS,
    CONNECTIONS,
    Run,
    arrays_of,
    decision,
    outcome,
    post_arrays,
    post_singly,
    spread,
)
from benchmarks.speed.servers import Database, Server

ONE_OUTCOME, RECORD = "One outcome a request", "record over MCP"
DECISION_ARRAYS, OUTCOME_ARRAYS = "Decisions in arrays of 1,000", "Outcomes in arrays of 1,000"
Runs = Iterator[tuple[str, Run]]

_OUTCOME = {"ref": "item-@", "correct": "$correct"}
_PROTOCOL = "2025-11-25"
_MCP_HEADERS = {"accept": "application/json, text/event-stream", "mcp-protocol-version": _PROTOCOL}
_RECORDED = {"ref": "item-@", "category": "$category", "judge": "$judge", "choice": "keep", "confidence": "$confidence"}
_CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "record", "arguments": _RECORDED}}
# More than one server takes singly, so that no run goes past the decisions that were made for it.
_ROWS_A_SECOND = 15_000
_JOINED = "outcomes WHERE result IS NOT NULL"
_firsts = count(2 * 10**9, 10**7)


@dataclass
class Target:
    server: Server
    database: Database
    seconds: int

    def fresh_numbers(self, a_second: int = _ROWS_A_SECOND) -> range:
        first = next(_firsts)
        return range(first, first + ceil(a_second * self.seconds / ARRAY_ITEMS) * ARRAY_ITEMS)

    def checked(self, rows: str, send: Callable[[], Run]) -> Run:
        before = self.database.count(rows)
        run = send()
        stored = self.database.count(rows) - before
        # The requests that were open when the time ran out are stored, but not counted.
        if not run.items <= stored <= run.items + CONNECTIONS:
            sys.exit(f"{run.items:,} writes were acknowledged, but {stored:,} are in {rows}.")
        return run


def hitrate_round(target: Target) -> Runs:
    server, seconds = target.server, target.seconds

    def measure(rows: str, send: Callable[..., Run], *arguments: Any) -> Run:
        run = target.checked(rows, partial(send, server, *arguments))
        target.database.wait_for_the_policy()
        return run

    numbers = target.fresh_numbers()
    yield DECISION_ARRAYS, measure("decisions", post_arrays, "/v1/decisions", arrays_of(decision, numbers))
    yield OUTCOME_ARRAYS, measure(_JOINED, post_arrays, "/v1/outcomes", arrays_of(outcome, numbers))
    numbers = target.fresh_numbers()
    measure("decisions", post_arrays, "/v1/decisions", arrays_of(decision, numbers))
    yield ONE_OUTCOME, measure(_JOINED, post_singly, "/v1/outcomes", _OUTCOME, numbers.start, seconds)
    yield RECORD, measure("decisions", post_singly, "/mcp", _CALL, next(_firsts), seconds, _MCP_HEADERS)


def baseline_round(target: Target) -> Runs:
    server, seconds = target.server, target.seconds
    for name, item in ((DECISION_ARRAYS, decision), (OUTCOME_ARRAYS, outcome)):
        arrays = arrays_of(item, target.fresh_numbers())
        yield name, target.checked("bare", partial(post_arrays, server, "/insert", arrays))
    yield ONE_OUTCOME, post_singly(server, "/nothing", _OUTCOME, 0, seconds)
    # MCP answers an error with a 200, and here there are no rows to count.
    if server.http.post("/mcp", json=_CALL, headers=_MCP_HEADERS).json()["result"].get("isError"):
        sys.exit("The tool that does nothing failed.")
    yield RECORD, post_singly(server, "/mcp", _CALL, 0, seconds, _MCP_HEADERS)


def compare(rounds: Mapping[str, Callable[[], Runs]], runs: int) -> None:
    """The servers take turns at each kind of write, and the first is compared with the others, run by run."""
    found: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(runs):
        going = {name: start() for name, start in rounds.items()}
        while going:
            for name in list(going):
                if step := next(going[name], None):
                    found[step[0]][name].append(step[1])
                else:
                    del going[name]
    for kind, by_server in found.items():
        print(kind)
        first, ours = next(iter(by_server.items()))
        for name, own in by_server.items():
            line = f"  {name:20} {spread([run.rate for run in own])} a second"
            if tails := [run.p99_ms for run in own if run.p99_ms]:
                line += f", p99 {spread(tails, '.1f')} ms"
            if own is not ours:
                ratios = [one.rate / other.rate for one, other in zip(ours, own, strict=True)]
                line += f"; {first} has {spread(ratios, '.2f')} of its rate"
            print(line)
