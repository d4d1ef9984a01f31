import asyncio
import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hitrate.alerts.models import AlertQuery
from hitrate.alerts.service import list_alerts
from hitrate.decisions.actions import report_actions
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.domain.errors import HitrateError
from hitrate.domain.fields import parse
from hitrate.policy.change import put_policy
from hitrate.policy.rules import PolicyRequest
from hitrate.policy.updater.worker import update_policy_state
from hitrate.watchers.outcomes import watch_held_outcomes, watch_outcomes
from hitrate.watchers.traffic import watch_traffic


class Books:
    """Writes to the ledger with no server, so that no scheduled task runs unless a test runs it."""

    def __init__(self, ledger, caller):
        self.ledger, self.caller, self._numbers = ledger, caller, itertools.count()

    def record(self, count=1, *, correct=None, **fields):
        """Each chooses the first option. A field may be a function of the decision's place. Returns their refs."""
        rows = []
        for place in range(count):
            ref = f"r{next(self._numbers)}"
            row = {"ref": ref, "task": f"Question {ref}", "options": ["keep", "drop"], "choice": "A"}
            row |= {"confidence": 0.9, "judge": "old"}
            rows.append(row | {name: value(place) if callable(value) else value for name, value in fields.items()})
        self._send(record_decisions, rows)
        refs = [row["ref"] for row in rows]
        if correct is not None:
            self.settle(refs, correct=correct)
        return refs

    def settle(self, refs, **fields):
        rows = [
            {"ref": ref} | {name: value(place) if callable(value) else value for name, value in fields.items()}
            for place, ref in enumerate(refs)
        ]
        return self._send(record_outcomes, rows)

    def act(self, refs, taken):
        self._send(report_actions, [{"ref": ref, "taken": taken} for ref in refs])

    def set_policy(self, **rules):
        put_policy(self.ledger, self.caller, parse(PolicyRequest, rules))

    def watch(self, ledger=None):
        for task in (update_policy_state, watch_traffic, watch_outcomes, watch_held_outcomes):
            task(ledger or self.ledger)

    def alerts(self, kind=None, **query):
        self.watch()
        return list_alerts(self.ledger, self.caller, AlertQuery(kind=kind, **query)).alerts

    def _send(self, use_case, rows):
        results = asyncio.run(use_case(self.ledger, self.caller, rows))
        assert [result for result in results if isinstance(result, HitrateError)] == []
        return results


@pytest.fixture
def books(ledger, admin):
    return Books(ledger, admin)


@pytest.fixture
def books_of(ledger):
    return lambda caller: Books(ledger, caller)


@pytest.fixture
def receiver():
    """A server on loopback that keeps the JSON posted to it. `reply` gives the status, headers and body for each."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.posts.append(body)
            status, headers, reply = server.reply(body)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.reply = [], lambda _body: (200, {}, "ok")
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
