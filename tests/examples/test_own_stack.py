"""The examples that use other libraries run as programs, against a live server and a mock provider."""

import difflib
import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.common import ROOT
from tests.support.replies import ANSWER, Writer

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
TASK = "How long do refunds take?"


@pytest.fixture
def run(url, new_token):
    with closing(Writer()) as provider:
        settings = {"HITRATE_URL": url, "HITRATE_TOKEN": new_token("decide", "outcomes"), "OPENAI_API_KEY": "unused"}
        settings |= {"OPENAI_BASE_URL": provider.url, "OPENAI_API_BASE": provider.url, "LANGSMITH_TRACING": "false"}

        def run(script, typed=""):
            command = [sys.executable, ROOT / "examples" / script, TASK]
            done = subprocess.run(
                command, input=typed, env=os.environ | settings, text=True, capture_output=True, timeout=120
            )
            assert (done.returncode, ANSWER in done.stdout) == (0, True), done.stderr

        yield run


def test_a_support_bot_gets_a_graded_table_in_five_added_lines(run, http, api):
    before, after = (
        (ROOT / f"examples/support_bot/{name}.py").read_text().splitlines() for name in ("before", "after")
    )
    changed = [line for line in difflib.ndiff(before, after) if line[0] in "+-" and line[1:].strip()]
    assert {line[0] for line in changed} == {"+"}
    assert len(changed) <= 5

    http.put("/v1/policy", json={"grades": [{"name": "stars", "hit_from": 4}]}).raise_for_status()
    run("support_bot/after.py", "4\n")
    table = api.table(category="support")
    assert (table["judge"], table["n"], table["hits"]) == ("some-model-2026", 1, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("script", "signal"), [("with_langchain.py", "sequence"), ("with_pydantic_ai.py", None)])
def test_a_framework_s_answer_is_recorded(run, http, script, signal):
    run(f"frameworks/{script}")
    [listed] = http.get("/v1/decisions").json()["decisions"]
    row = http.get(f"/v1/decisions/{listed['job_id']}").json()
    assert (row["judge"], row["task"], row["answer"], row["signal"]) == ("some-model-2026", TASK, ANSWER, signal)
    assert (row["input_tokens"], row["output_tokens"]) == (12, 6)
