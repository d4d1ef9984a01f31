"""Each example runs as a script against a live server."""

import io
import json
import runpy
import shutil
import sys

import pytest

from tests.support.common import ROOT

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
EXAMPLES = ROOT / "examples"


@pytest.fixture
def run(url, new_token, monkeypatch, capsys):
    """Runs a script with a token that has only the given scopes, and returns what it printed."""
    tokens = {}

    def run(scopes, script, *arguments, stdin=b""):
        if scopes not in tokens:
            tokens[scopes] = new_token(*scopes.split(), name=scopes)
        monkeypatch.chdir((EXAMPLES / script).parent)
        monkeypatch.setenv("HITRATE_URL", url)
        monkeypatch.setenv("HITRATE_TOKEN", tokens[scopes])
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("action", "probabilities", "typed", "refunded", "taken"),
    [
        ("review", [0.99, 0.01], b"y\n", True, "approved"),
        ("review", [0.99, 0.01], b"\n", False, "rejected"),
        ("review_elevated", [0.99, 0.01], b"no\n", False, "rejected"),
        ("auto", [0.99, 0.01], b"", True, "auto_applied"),
        ("auto", [0.01, 0.99], b"", False, "auto_applied"),
        ("refuse", [0.99, 0.01], b"", False, "rejected"),
    ],
)
def test_the_agent_obeys_action(run, http, judge, action, probabilities, typed, refunded, taken):
    judge.answers(probabilities)
    http.put("/v1/policy", json={"pins": [{"lo": 0.9, "action": action}]}).raise_for_status()
    printed = run("decide", "gate_tool_call/agent.py", "It came broken.", "1042", "30", stdin=typed)
    [decision] = http.get("/v1/decisions").json()["decisions"]
    assert ("Refunded 30.00 euros on order 1042." in printed) == refunded
    assert (decision["action"], decision["taken"]) == (action, taken)


@pytest.fixture
def deliver(run):
    def deliver(name, **changes):
        event = json.loads((EXAMPLES / f"pull_requests/made_up_{name}.json").read_bytes())
        event["pull_request"] |= changes
        scope = "decide" if name == "opened" else "outcomes"
        run(scope, "pull_requests/on_event.py", stdin=json.dumps(event).encode())

    return deliver


def counts(api):
    table = api.table()
    return table["hits"], table["n"], table["pending"]


def test_a_merge_is_a_hit_only_after_a_quiet_week(deliver, api, clock):
    deliver("opened")
    deliver("merged")
    assert counts(api) == (0, 0, 1)
    clock.advance(days=7)
    assert counts(api) == (1, 1, 0)


def test_a_revert_makes_a_miss_however_often_events_are_delivered(deliver, api, clock):
    for name in ["opened", "merged", "reverted"] * 2 + ["merged"]:
        deliver(name)
    clock.advance(days=30)
    assert counts(api) == (0, 1, 0)


def test_a_pull_request_that_was_closed_can_still_be_merged(deliver, api, clock):
    deliver("opened")
    deliver("merged", merged=False, closed_at="2026-02-01T09:00:00Z")
    assert api.table()["void"] == 1
    deliver("merged")
    deliver("merged", merged=False, closed_at="2026-02-01T09:00:00Z")
    clock.advance(days=7)
    assert counts(api) == (1, 1, 0)


def test_the_nightly_export_joins_routed_tickets(run, api):
    routed = run("decide", "ticket_routing/tickets.py", "route", "made_up_tickets.csv")
    assert routed.count("goes to triage") == 4
    nights = [run("outcomes", "ticket_routing/tickets.py", "nightly", "made_up_closed.csv") for _ in range(2)]
    assert nights == ["4 stored, 0 known already, 1 skipped.\n", "0 stored, 4 known already, 1 skipped.\n"]
    # The scripted judge sends all to billing, which closed T-101 and, in the end, T-104.
    assert counts(api) == (2, 3, 1)


def test_the_audit_lists_disputed_labels_and_follows_a_mended_one(run, judge, tmp_path):
    scripts = {"I love": [0.02, 0.98], "would love": [0.4, 0.6], "Not bad": [0.3, 0.7], "": [0.9, 0.1]}
    judge.answers(lambda question: next(script for words, script in scripts.items() if words in question.task))
    labels = shutil.copy(EXAMPLES / "label_audit/made_up_labels.csv", tmp_path / "labels.csv")

    printed = run("decide outcomes read", "label_audit/audit.py", labels)
    assert "agrees with 4 of 6 labels" in printed
    assert printed.splitlines()[-2:] == [
        "Row 3 is labelled negative, but the judge says positive (separation 0.96).",
        "Row 6 is labelled negative, but the judge says positive (separation 0.20).",
    ]

    labels.write_text(labels.read_text().replace("handle.,negative", "handle.,positive"))
    assert "agrees with 5 of 6 labels" in run("decide outcomes read", "label_audit/audit.py", labels)
    assert len(judge.questions) == 6
