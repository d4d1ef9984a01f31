import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import httpx
import pytest

from tests.support.common import eventually
from tests.support.doors import http_client

QUESTION = {"task": "Keep this lead?", "options": ["keep", "drop"], "ref": "lead-1", "rationale": False}
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@sqlite_only
def test_the_first_start_names_its_ledger_and_shows_three_working_tokens_once(start_server, environment):
    first = start_server(HITRATE_ADMIN_TOKEN="")
    assert environment["HITRATE_DATABASE_URL"] in first.output()
    agent, service, admin = re.findall(r"Bearer (hr_[\w-]+)", first.output())

    def status(token, method, path, **body):
        with http_client(first.url, token) as http:
            return http.request(method, path, json=body or None).status_code

    assert status(agent, "POST", "/v1/decisions", ref="r", confidence=0.9) == 200
    assert status(agent, "POST", "/v1/outcomes", ref="r", correct=True) == 403
    assert status(service, "POST", "/v1/outcomes", ref="r", correct=True) == 200
    assert status(admin, "GET", "/v1/bins") == 200
    assert "hr_" not in start_server(HITRATE_ADMIN_TOKEN="").output()


@sqlite_only
def test_a_port_in_use_is_named_without_a_traceback(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert ran.status == 1
    assert "Try another --port" in ran.err


def test_after_kill_9_another_replica_finishes_the_job(start_server, provider, ledger, clock):
    provider.gate.clear()
    server = start_server(**provider.variables)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(server.http.post, "/v1/decide", json=QUESTION)
        eventually(lambda: provider.requests)
        [row] = server.http.get("/v1/decisions").json()["decisions"]
        server.kill()
        assert isinstance(call.exception(), httpx.TransportError)

    def status():
        with ledger.store.reading() as tx:
            return tx.exec_driver_sql("SELECT status FROM joined_decisions").scalar_one()

    clock.now = datetime.fromisoformat(row["received_at"])
    ledger.jobs.keep_leases()
    assert status() == "running"
    clock.advance(seconds=50)
    ledger.jobs.keep_leases()
    eventually(lambda: status() == "done")


@sqlite_only
def test_sigterm_lets_a_running_decision_finish(start_server, provider):
    provider.gate.clear()
    server = start_server(**provider.variables)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(server.http.post, "/v1/decide", json=QUESTION)
        eventually(lambda: provider.requests)
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: "Shutting down" in server.output())
        provider.gate.set()
        assert call.result().json()["option"] == "keep"
    server.process.wait(30)
    assert "Traceback" not in server.output()
