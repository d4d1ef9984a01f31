import threading
from contextlib import ExitStack, closing
from importlib.util import find_spec

import pytest

from hitrate.domain.errors import BadSettings
from hitrate.domain.judge_config import JudgesConfig
from hitrate.settings import CategorySettings
from hitrate.wiring import open_ledger
from tests.judges.asking import TINY
from tests.support.common import eventually, require
from tests.support.doors import http_client, mcp_door, serving
from tests.support.providers import KEY, Anthropic, OpenAI, openai_error

TASK = "What is the capital of France?"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack, settings, clock):
    def start(table, **changes):
        judges = JudgesConfig.model_validate({"default": "it", "named": {"it": table}})
        ledger = stack.enter_context(
            open_ledger(settings.model_copy(update={"judges": judges, **changes}), clock=clock)
        )
        url, token = stack.enter_context(serving(ledger)), settings.admin_token.get_secret_value()
        http = stack.enter_context(http_client(url, token))
        http.ledger, http.mcp = ledger, lambda: mcp_door(url, token)
        return http

    return start


def writer(stack, kind=OpenAI):
    provider = stack.enter_context(closing(kind()))
    provider.think = lambda body: ("It is Paris." if body.get("temperature") else "Paris", None)
    model = "anthropic:some-model" if kind is Anthropic else "openai:some-model"
    return provider, {"model": model, "url": provider.url, "api_key": KEY, "attempts": 1}


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
def test_the_model_writes_and_samples_once_for_a_ref(stack, serve, kind):
    provider, table = writer(stack, kind)
    http = serve(table, decide_per_minute=1)
    first = http.post("/v1/answer", json={"task": TASK, "ref": "r", "samples": 3}).json()
    assert (first["answer"], first["signal"], first["groups"]) == ("Paris", "agreement", [0] * 4)
    with http.mcp() as door:
        assert door.call("answer", {"task": TASK, "ref": "r", "samples": 3}) == first
        assert door.get_result(first["job_id"])["samples"] == ["It is Paris."] * 3
    assert len(provider.requests) == 4
    assert http.post("/v1/answer", json={"task": TASK}).status_code == 429


def test_a_failed_answer_is_retried_and_its_text_is_returned_but_not_kept(stack, serve):
    provider, table = writer(stack)
    http = serve(table, categories={"default": CategorySettings(store_text=False)})
    provider.script = [openai_error(500, "Down")]
    assert http.post("/v1/answer", json={"task": TASK, "ref": "r"}).status_code == 502
    done = http.post("/v1/answer", json={"task": TASK, "ref": "r"}).json()
    kept = http.get(f"/v1/decisions/{done['job_id']}").json()
    assert (done["answer"], kept["answer"], kept["samples"], kept["groups"]) == ("Paris", None, None, [0] * 5)
    assert http.post("/v1/outcomes", json={"ref": "r", "best": "Paris"}).json()["outcome"] == "hit"


def test_another_replica_takes_over_a_lapsed_answer(stack, serve, clock):
    (stuck, stuck_table), (_, table), release = writer(stack), writer(stack), threading.Event()
    stuck.intercept = lambda body: release.wait(20) and None
    first, second = serve(stuck_table), serve(table)
    stack.callback(release.set)
    first.ledger.wait_seconds, first.ledger.jobs.keep_leases = 0, lambda: None
    running = first.post("/v1/answer", json={"task": TASK, "samples": 2})
    assert running.status_code == 202
    clock.advance(minutes=1)
    second.ledger.jobs.keep_leases()
    view = second.get(f"/v1/decisions/{running.json()['job_id']}", params={"wait_seconds": 15}).json()
    assert (view["status"], view["answer"], len(view["samples"])) == ("done", "Paris", 2)
    release.set()
    eventually(lambda: first.ledger.jobs.watch("default", view["job_id"]) is None)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_configured_judge_compares_samples_in_a_series_of_its_own(stack, serve):
    provider = stack.enter_context(closing(OpenAI()))
    provider.mind = lambda options: [0.9 if "same" in option else 0.1 for option in options]
    table = {"model": "openai:some-model", "url": provider.url, "api_key": KEY}
    http = serve(table, categories={"default": CategorySettings(agreement_judge="it")})
    sent = [{"task": TASK, "answer": "Paris", "samples": [sample]} for sample in ("The City of Light", "Paris")]
    judged, same = (http.post("/v1/decisions", json=body).json() for body in sent)
    assert (judged["confidence"], same["confidence"]) == (0.9, 1)
    assert judged["signal"] == same["signal"]
    assert judged["signal"].startswith("agreement:openai:some-model@")


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite"])
def test_a_real_model_answers(serve):
    require(find_spec("torch") and find_spec("transformers"), "the local extra")
    http = serve({"model": f"local:{TINY}", "dtype": "float32"})
    job_id = http.post("/v1/answer", json={"task": TASK, "samples": 1}, timeout=60).json()["job_id"]
    view = http.get(f"/v1/decisions/{job_id}", params={"wait_seconds": 45}, timeout=60).json()
    assert "Paris" in view["answer"]
    assert (view["signal"], len(view["groups"])) == ("agreement", 2)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("name", ["learned", "no-such-judge"])
def test_an_agreement_judge_that_cannot_compare_is_refused_at_the_start(open_replica, name):
    with pytest.raises(BadSettings):
        open_replica(categories={"default": CategorySettings(agreement_judge=name)})
