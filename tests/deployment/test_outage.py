from contextlib import closing

import pytest

from tests.support.common import ADMIN_TOKEN, require
from tests.support.postgres import Postgres, find_binaries


@pytest.fixture
def own_postgres():
    require(find_binaries(), "the Postgres server (initdb)")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def environment(own_postgres):
    return {"HITRATE_DATABASE_URL": own_postgres.url(), "HITRATE_ADMIN_TOKEN": ADMIN_TOKEN}


def test_a_database_that_is_down_gives_503_and_acknowledges_nothing(own_postgres, http, api, judge):
    api.record(ref="before", confidence=0.9)
    own_postgres.stop()
    responses = [
        http.post("/v1/decide", json={"task": "Keep it?", "options": ["keep", "drop"]}),
        http.post("/v1/decisions", json=[{"ref": "during", "confidence": 0.9}]),
        http.post("/v1/outcomes", json={"ref": "before", "correct": True}),
        http.get("/v1/bins"),
        http.get("/healthz"),
    ]
    own_postgres.start()
    for response in responses:
        assert (response.status_code, response.json()["error"]["code"]) == (503, "database_unavailable")
        assert int(response.headers["retry-after"]) > 0
    assert judge.questions == []
    table = api.table()
    assert (table["n"], table["pending"]) == (0, 1)


def test_connections_that_died_while_idle_fail_no_request(own_postgres, api):
    api.record(ref="before", confidence=0.9)
    own_postgres.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'hitrate'"
    )
    api.report_outcome(ref="before", correct=True)
    assert api.table()["n"] == 1
