"""Each limit from both sides, on a real server whose memory and processor time the kernel caps."""

import json
import math
import resource
from pathlib import Path

import pytest

from hitrate.domain import limits
from hitrate.domain.limits import MIB
from tests.support.common import require

pytestmark = pytest.mark.parametrize("database", ["sqlite"])

MORE_MEMORY = 600 * MIB
"""Beyond what the server has at its start."""
SECONDS_TO_TAKE, SECONDS_TO_REFUSE = 30, 5
"""Of the processor, which a busy machine does not stretch. The server's scheduled tasks count too."""
MCP = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
CSV = {"content-type": "text/csv"}


def post(path, body, headers=None):
    content = body if isinstance(body, str) else json.dumps(body)
    return {"method": "POST", "url": path, "content": content, "headers": headers}


def record(**fields):
    return post("/v1/decisions", {"confidence": 0.5} | fields)


def outcome(**fields):
    return post("/v1/outcomes", {"ref": f"with {' and '.join(fields)}"} | fields)


def nested(levels):
    return {"k": nested(levels - 1) if levels > 1 else 1}


def values(count):
    """An array of `count` values in all, nearly all of them in the metadata of valid decisions."""
    sizes = [4_000] * (count // 4_000 - 1) + [4_000 + count % 4_000 - 1]
    items = [{"ref": f"v{i}", "confidence": 1, "metadata": {"k": [0] * (size - 5)}} for i, size in enumerate(sizes)]
    return post("/v1/decisions", items)


def history(count):
    notes = [{"ref": "long", "correct": True, "correction": True, "note": str(i)} for i in range(count)]
    return post("/v1/outcomes", notes)


def table(columns):
    more = "".join(f",c{i}" for i in range(columns - 2))
    return post("/v1/outcomes", f"ref,correct{more}\nwide,true{more}\n", CSV)


PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
# The limit, the words of its refusal, and a request of a given size.
LIMITS = [
    (limits.MCP_REQUEST_BYTES, "4 MiB", lambda n: post("/mcp", PING.ljust(n), MCP)),
    (limits.HTTP_REQUEST_BYTES, "32 MiB", lambda n: post("/v1/outcomes", "[]".ljust(n))),
    (limits.JSON_VALUES, "2,000,000 values", values),
    (limits.ARRAY_ITEMS, "10,000 items", lambda n: post("/v1/decisions", [{"ref": "a", "confidence": 1}] * n)),
    (
        limits.CSV_BODY_ROWS,
        "100,000 rows",
        lambda n: post("/v1/outcomes?unmatched=skip", "ref,correct\n" + "nobody,true\n" * n, CSV),
    ),
    (limits.FILE_COLUMNS, "16,384 columns", table),
    (limits.TEXT_BYTES, "1 MiB", lambda n: record(task="é" * (n // 2), rationale="x" * (n % 2))),
    (limits.TEXT_BYTES, "1 MiB", lambda n: outcome(best="x" * n)),
    *(
        (limits.NAME_CHARACTERS, "200 characters", lambda n, name=name: record(**{name: "😀" * n}))
        for name in ("ref", "category", "judge", "trace", "choice")
    ),
    (limits.NOTE_CHARACTERS, "16,384 characters", lambda n: outcome(void=True, note="x" * n)),
    (limits.METADATA_BYTES, "16 KiB", lambda n: record(metadata={"k": "x" * (n - len('{"k":""}'))})),
    (limits.METADATA_LEVELS, "8 levels", lambda n: record(metadata=nested(n))),
    (limits.OPTIONS, "1,000 options", lambda n: record(options=[f"option {i}" for i in range(n)])),
    (limits.HISTORY_ENTRIES, "200 outcomes", history),
    (limits.BINS, "100 bins", lambda n: post("/v1/specs", {"name": "fine", "edges": [i / n for i in range(n + 1)]})),
    (limits.PAGE_ROWS, "1,000", lambda n: {"method": "GET", "url": f"/v1/decisions?category=none&limit={n}"}),
]


def repeated(piece):
    return ",".join([piece] * ((limits.HTTP_REQUEST_BYTES - 100) // (len(piece) + 1)))


# Within the limit on bytes, and as costly to read as can be.
WORST = [
    ("values", lambda: post("/v1/outcomes", f"[{repeated('{}')}]")),
    ("values", lambda: post("/v1/decisions", f'{{"metadata": {{"k": [{repeated("[[[[[]]]]]")}]}}}}')),
    ("not JSON", lambda: post("/v1/decisions", '"' + repeated('\\"'))),
    ("16 KiB", lambda: record(metadata={"k": [[]] * 900_000})),
    ("unknown or malformed", lambda: record(**dict.fromkeys(map(str, range(900_000))))),
    ("edges.0 must be a number", lambda: post("/v1/specs", {"name": "s", "edges": [2] * 900_000})),
    ("200 outcomes", lambda: history(limits.ARRAY_ITEMS)),
    ("100,000 rows", lambda: post("/v1/outcomes", "ref,correct\n" + "r,1\n" * 8_000_000, CSV)),
]


@pytest.fixture
def send(start_server):
    """Sends a request, and has the kernel end the server if it needs more than `seconds` of processor time."""
    require(hasattr(resource, "prlimit"), "Linux's prlimit")
    server = start_server()
    pid = server.process.pid
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    most = int(status["VmData"].split()[0]) * 1024 + MORE_MEMORY
    resource.prlimit(pid, resource.RLIMIT_DATA, (most, most))
    resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))

    def used():
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / 100

    def send(request, seconds):
        before = used()
        resource.prlimit(pid, resource.RLIMIT_CPU, (math.ceil(before + seconds), resource.RLIM_INFINITY))
        response = server.http.request(**request, timeout=300)
        print(f"{used() - before:5.2f} s  {response.status_code} {request['url']} {response.text[:110]}")
        return response

    return send


@pytest.mark.slow
def test_each_limit_takes_what_is_at_it_and_quickly_refuses_what_is_past_it(send):
    def check(at, past, words):
        taken = send(at, SECONDS_TO_TAKE)
        assert taken.status_code == 200, (words, taken.text[:300])
        refused = send(past(), SECONDS_TO_REFUSE)
        assert (refused.status_code in (413, 422), words in refused.text) == (True, True), (words, refused.text[:300])

    for limit, words, request in LIMITS:
        check(request(limit), lambda: request(limit + 1), words)  # noqa: B023

    def spec(number):
        return post("/v1/specs", {"name": f"s{number}", "edges": [0, 1]})

    # The project has deciles and `fine` already.
    for number in range(2, limits.SPECS - 1):
        send(spec(number), SECONDS_TO_TAKE).raise_for_status()
    check(spec(limits.SPECS - 1), lambda: spec(limits.SPECS), "50 specs")

    def split(steps):
        items = [{"ref": f"t{step}", "category": "t", "confidence": 1, "step": step} for step in steps]
        send(post("/v1/decisions", items), SECONDS_TO_TAKE).raise_for_status()
        return {"method": "GET", "url": "/v1/bins?category=t&by=step"}

    check(split(range(limits.TABLES)), lambda: split([limits.TABLES]), "2,000 tables")

    for words, request in WORST:
        refused = send(request(), SECONDS_TO_REFUSE)
        assert (refused.status_code in (413, 422), words in refused.text) == (True, True), refused.text[:300]
