"""Two servers on one Postgres, behind PgBouncer set up as docs/operations/scaling.md has it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.resilience.audit import audit, jobs_are_done, rows
from tests.resilience.clients import SECRET, traffic
from tests.support.books import receiver  # noqa: F401
from tests.support.common import code_blocks, eventually
from tests.support.postgres import free_port
from tests.support.processes import Server, pgbouncer
from tests.support.traffic import TO_PROVE

pytestmark = pytest.mark.parametrize("database", ["postgres"])


@pytest.fixture
def pooled_url(postgres, environment):
    port, database = free_port(), environment["HITRATE_DATABASE_URL"].rpartition("/")[2]
    [text] = code_blocks("docs/operations/scaling.md", "ini")
    users = postgres.folder / "userlist.txt"
    users.write_text('"postgres" "secret"\n')
    for shown, own in {
        "host=db.internal port=5432 dbname=hitrate": f"host=127.0.0.1 port={postgres.port} dbname={database}",
        "listen_port = 6432": f"listen_port = {port}\nunix_socket_dir =\nlog_connections = 0\nlog_disconnections = 0",
        "/etc/pgbouncer/userlist.txt": str(users),
    }.items():
        assert shown in text
        text = text.replace(shown, own)
    with pgbouncer(postgres, text):
        yield f"postgresql://postgres:secret@127.0.0.1:{port}/hitrate"


@pytest.fixture
def servers(environment, pooled_url, judge_variables, receiver):  # noqa: F811
    variables = environment | judge_variables | {"HITRATE_DATABASE_URL": pooled_url, "HITRATE_ALERT_URL": receiver.url}
    variables["HITRATE_WEBHOOK_INTERNAL_HOSTS"] = "127.0.0.1"
    with ExitStack() as stack:
        started = [stack.enter_context(closing(Server(variables))) for _ in range(2)]
        yield [server.wait_until_healthy() for server in started]


@pytest.mark.slow
def test_jobs_proofs_and_alerts_happen_once_under_mixed_load(servers, ledger, provider, receiver, new_token):  # noqa: F811
    # In a project of its own, these writes stay out of the audit's way.
    headers = {"authorization": f"Bearer {new_token('admin', project='proving')}"}
    servers[0].http.put("/v1/webhook", json={"url": receiver.url}, headers=headers).raise_for_status()

    def post(server, route, body):
        return server.http.post(f"/v1/{route}", json=body, headers=headers).raise_for_status().json()

    def on_both(route, body):
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda server: post(server, route, body), servers * 2))

    def earns_auto(answer):
        return answer["action"] == "auto" or answer["spot_check"]

    def wait_for(auto):
        """Seconds until the second server gives a new decision `auto`, or stops. Only the first is told of outcomes."""
        started = time.monotonic()
        eventually(lambda: earns_auto(post(servers[1], "decisions", claim)) == auto or time.sleep(0.1), 60)
        return time.monotonic() - started

    claim, refs = {"judge": "v1", "confidence": 0.95}, [f"r{i}" for i in range(TO_PROVE)]
    with traffic([server.url for server in servers], seed=1) as memory:
        for number in range(5):
            question = {"ref": f"q{number}", "task": f"Question {number}?", "options": ["keep", "drop"]}
            assert len({answer["job_id"] for answer in on_both("decide", question)}) == 1
        assert sum(reply["stored"] for reply in on_both("decisions", [claim | {"ref": r} for r in refs])) == TO_PROVE
        post(servers[0], "outcomes", [{"ref": ref, "correct": True} for ref in refs])
        seconds_to_earn = wait_for(auto=True)
        for server in servers:
            for route in ("bins", "report", "policy", "queue"):
                server.http.get(f"/v1/{route}").raise_for_status()
        post(servers[0], "outcomes", [{"ref": ref, "correct": False, "correction": True} for ref in refs[::4]])
        seconds_to_lose = wait_for(auto=False)
        # Routing withholds auto while a miss is unread, which may be before the alert.
        eventually(lambda: rows(ledger, "SELECT id FROM alerts WHERE project = 'proving' AND kind = 'auto_lost'"), 60)
    print(f"\nauto came in {seconds_to_earn:.1f} s and went in {seconds_to_lose:.1f} s; {dict(memory.counts)}")

    eventually(lambda: jobs_are_done(ledger) and not rows(ledger, "SELECT id FROM alerts WHERE delivered_at IS NULL"))
    assert audit(ledger, memory) == []
    assert "requests refused with 503" not in memory.counts
    # Two rotations and a rationale.
    assert len(set(provider.prompts)) == len(provider.prompts)
    assert len(provider.prompts) == 3 * len(rows(ledger, "SELECT seq FROM decisions WHERE source = 'decide'"))
    posted = [(post["project"], post["id"]) for post in receiver.posts]
    assert len(posted) == len(set(posted))
    kinds = [post["kind"] for post in receiver.posts if post["project"] == "proving"]
    assert [kind for kind in kinds if kind.startswith("auto_")] == ["auto_earned", "auto_lost"]
    for server in servers:
        assert not any(word in server.output() for word in (SECRET, "Traceback"))
