"""The TypeScript client against a live server. Its own tests are in clients/typescript/test."""

import re
import time
from contextlib import closing

import pytest

from hitrate.domain import limits
from hitrate.domain.errors import JudgeFailed
from tests.support.common import ADMIN_TOKEN, code_blocks
from tests.support.node import node_folder, run_in
from tests.support.replies import Writer

pytestmark = pytest.mark.slow


@pytest.fixture
def folder():
    return node_folder("clients/typescript")


def by_task(question):
    if "slow" in question.task:
        time.sleep(0.8)
    return JudgeFailed("The model said nothing.") if "fail" in question.task else None


def test_its_own_tests_pass(folder, url, ledger, judge, new_token, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_REQUEST_BYTES", limits.MIB)
    ledger.wait_seconds = 0.1
    judge.answers(by_task)
    tokens = {"HITRATE_TOKEN": ADMIN_TOKEN, "REVIEWER_TOKEN": new_token("outcomes")}
    with closing(Writer()) as provider:
        command = ("node", "--test", "--test-reporter=tap", "--test-concurrency=1")
        printed = run_in(folder, *command, HITRATE_URL=url, PROVIDER_URL=provider.url, **tokens)
    assert int(re.search(r"^# pass (\d+)", printed, re.MULTILINE)[1]) > 0
    tasks = [question.task for question in judge.questions]
    assert len(tasks) == len(set(tasks)), "A question was judged twice."


def test_the_packed_client_installs_and_runs_its_readme(folder, url, api, tmp_path):
    run_in(folder, "npm", "pack", "--pack-destination", tmp_path)
    [package] = tmp_path.glob("*.tgz")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run_in(tmp_path, "npm", "install", "--offline", "--no-audit", package)
    assert (tmp_path / "node_modules/hitrate-client/dist/types.d.ts").exists()

    [example] = code_blocks("clients/typescript/README.md", "ts")
    (tmp_path / "main.ts").write_text(example)
    printed = run_in(tmp_path, "node", "main.ts", HITRATE_URL=url, HITRATE_TOKEN=ADMIN_TOKEN)
    assert printed.startswith("Rotate the logs review")
    assert api.table()["hits"] == 1
