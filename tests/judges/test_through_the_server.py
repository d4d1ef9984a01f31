"""Real judges behind the real server, configured as a user would, with only the provider mocked."""

import logging
import threading
from contextlib import ExitStack

import pytest

from hitrate.judges.local import files
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger
from tests.support.common import ADMIN_TOKEN, eventually
from tests.support.doors import HttpDoor, Refused, http_client, mcp_door, serving
from tests.support.providers import KEY, RATIONALE, Anthropic, OpenAI, Response, openai_error, prefers

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def serve(environment, provider, tmp_path):
    with ExitStack() as stack:

        def start(toml="", *, wait_seconds=45, mcp=False, **variables):
            (tmp_path / "hitrate.toml").write_text(toml)
            judge = {
                "HITRATE_CONFIG": str(tmp_path / "hitrate.toml"),
                "HITRATE_JUDGE": "openai:some-model",
                "HITRATE_JUDGE_URL": provider.url,
                "HITRATE_JUDGE_API_KEY": KEY,
            }
            ledger = stack.enter_context(open_ledger(load_settings(environment | judge | variables)))
            ledger.wait_seconds = wait_seconds
            url = stack.enter_context(serving(ledger))
            if mcp:
                return stack.enter_context(mcp_door(url, ADMIN_TOKEN))
            return HttpDoor(stack.enter_context(http_client(url, ADMIN_TOKEN)))

        yield start


def test_a_judge_from_the_environment_decides_into_the_top_decile(serve, provider):
    door = serve(mcp=True)
    answer = door.decide()
    assert (answer["option"], answer["separation"], answer["signal"]) == ("keep", 0.9, "logprob")
    assert answer["rationale"] == RATIONALE
    assert answer["judge"].startswith("openai:some-model@")
    assert {headers["authorization"] for headers in provider.headers} == {f"Bearer {KEY}"}
    row = door.get_result(answer["job_id"])
    assert (row["judging"]["input_tokens"], row["judging"]["output_tokens"]) == (300, 15)
    assert row["latency_ms"] > 0
    door.report_outcome(job_id=answer["job_id"], correct=True)
    assert [each["n"] for each in door.table()["bins"]] == [0] * 9 + [1]


@on_sqlite
def test_another_server_on_the_ledger_keeps_to_the_signal_that_the_first_settled_on(serve, provider):
    provider.intercept = lambda body: "logprobs" in body and openai_error(400, "logprobs is not supported.")
    first = serve().decide()
    provider.intercept = lambda body: None
    second = serve().decide()
    assert (second["judge"], second["signal"]) == (first["judge"], "verbalized")


@on_sqlite
def test_a_category_gets_its_own_panel(serve, start):
    doubter = start(Anthropic)
    doubter.mind = prefers(keep=0.05)
    toml = f"""
        [judges.doubter]
        model = "anthropic:large"
        url = "{doubter.url}"
        api_key_env = "DOUBTER_KEY"

        [judges.board]
        members = ["openai:some-model", "doubter"]

        [categories.refunds]
        judge = "board"
    """
    door = serve(toml, DOUBTER_KEY="its-own-key")
    assert door.decide()["judge"].startswith("openai:some-model@")
    assert doubter.requests == []
    row = door.get_result(door.decide(category="refunds")["job_id"])
    assert (row["judge"][:12], row["signal"], row["separation"]) == ("panel:board@", "verbalized", 0)
    assert [member["probabilities"][0] for member in row["judging"]["members"]] == pytest.approx([0.95, 0.05])
    assert row["judging"]["disagreement"] > row["judging"]["doubt"]
    assert {headers["x-api-key"] for headers in doubter.headers} == {"its-own-key"}


@on_sqlite
def test_a_slow_judge_is_asked_once_however_often_the_ref_is_sent(serve, provider):
    awake = threading.Event()
    provider.intercept = lambda body: awake.wait(30) and None
    door = serve(wait_seconds=0.05)
    first, again = (door.decide(ref="r", rationale=False) for _ in range(2))
    assert (first["status"], again["status"], again["job_id"]) == ("running", "running", first["job_id"])
    awake.set()
    eventually(lambda: door.decide(ref="r", rationale=False)["status"] == "done")
    assert len(provider.requests) == 2


@on_sqlite
@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
def test_neither_key_nor_task_reaches_a_log_and_no_key_a_row_or_message(serve, start, caplog, tmp_path, kind):
    caplog.set_level(logging.DEBUG)
    provider, task = start(kind), "A private task"
    toml = f'judges.it = {{model = "{kind.__name__.lower()}:m", attempts = 1}}'
    door = serve(toml, HITRATE_JUDGE="it", HITRATE_JUDGE_URL=provider.url)
    echo = f"{KEY} {task}"
    echoes = [openai_error(status, echo, code=KEY, kind=KEY) for status in (400, 401, 403, 404, 429, 500)]
    for response in [*echoes, Response(200, echo), Response(502, echo)]:
        provider.intercept = lambda body, response=response: response
        answer = door.decide(task)
        assert (answer["status"], answer["separation"]) == ("failed", None)
        assert answer["error"]["code"] in ("judge_failed", "judge_unavailable")
        assert KEY not in str(answer)
    assert KEY in str(provider.headers)
    assert KEY not in caplog.text
    assert task not in caplog.text
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("ledger_*"))
    assert task.encode() in stored
    assert KEY.encode() not in stored


@on_sqlite
def test_with_no_judge_decide_says_what_to_install_or_set_and_the_rest_works(serve, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda package: None)
    door = serve(HITRATE_JUDGE="", HITRATE_JUDGE_URL="")
    with pytest.raises(Refused, match=r"judge_unavailable: .*pip install .*\[local\].* set HITRATE_JUDGE to openai:"):
        door.decide()
    assert door.record(confidence=0.8)["status"] == "done"
