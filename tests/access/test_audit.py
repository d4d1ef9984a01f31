import json

import pytest

from hitrate.access.queries import audit_entries
from hitrate.decisions import erase
from hitrate.transfer.export import export_archive
from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import visiting

CHANGES = [
    ("PUT", "/v1/policy", {"max_error": 0.1}),
    ("POST", "/v1/policy/restarts", {"category": "default"}),
    ("POST", "/v1/specs", {"name": "halves", "edges": [0, 0.5, 1]}),
    ("POST", "/v1/tokens", {"name": "new", "scopes": ["read"]}),
    ("POST", "/v1/erasures", {"metadata": {"private-key": "private-value"}}),
]


@pytest.fixture
def decisions(api):
    fields = {"confidence": 0.9, "judge": "v1", "task": "Keep it?", "metadata": {"private-key": "private-value"}}
    return [api.record(ref=f"private-{place}", **fields)["job_id"] for place in range(3)]


def test_each_change_has_one_entry_with_no_value_of_an_erasure(decisions, http, url, ledger, admin, monkeypatch):
    monkeypatch.setattr(erase, "_ERASED_AT_ONCE", 2)
    http.put("/v1/policy", json={"max_error": 0.2, "dry_run": True}).raise_for_status()
    for method, path, body in [*CHANGES, CHANGES[0], CHANGES[2], ("POST", "/v1/erasures", {"ref": "private-9"})]:
        http.request(method, path, json=body).raise_for_status()
    log = http.get("/v1/audit")
    entries = log.json()["entries"][::-1]
    actions = ["policy_changed", "proof_restarted", "spec_declared", "token_created", "text_erased", "text_erased"]
    assert [(entry["actor"], entry["action"]) for entry in entries] == [("admin", action) for action in actions]
    assert [entry["details"] for entry in entries[4:]] == [
        {"filtered_by": ["metadata"], "erased": 3},
        {"filtered_by": ["ref"], "erased": 0},
    ]
    assert ("private" in log.text, "hr_" in log.text) == (False, False)
    assert b"token_created" not in b"".join(export_archive(ledger, admin))
    with visiting(url, ADMIN_TOKEN) as browser:
        older = browser.open("/audit", limit=4).follow("Older")
        assert [row["What"] for row in older.rows("Audit log")] == ["Restarted a proof", "Changed the policy"]


def test_a_change_whose_entry_fails_is_not_made(decisions, http, monkeypatch):
    def state():
        paths = ("/v1/specs", "/v1/tokens", f"/v1/decisions/{decisions[0]}")
        policy = http.get("/v1/policy").json()
        return [policy["version"], policy["restarts"], *(http.get(path).json() for path in paths)]

    def fail(*_):
        raise RuntimeError

    before = state()
    monkeypatch.setattr(audit_entries, "insert_entry", fail)
    assert [http.request(method, path, json=body).status_code for method, path, body in CHANGES] == [500] * 5
    assert state() == before


@pytest.mark.parametrize("database", ["sqlite"])
def test_commands_are_in_the_log(cli):
    cli("token", "create", "agent", "--scope", "decide")
    cli("erase", "--ref", "private")
    entries = json.loads(cli("audit", "--json").out)["entries"]
    assert [(entry["actor"], entry["action"]) for entry in entries] == [
        ("cli", "text_erased"),
        ("cli", "token_created"),
    ]
    assert "token_created" in cli("audit").out


def test_the_pages_total_the_projects_entries_and_tokens(url, new_token):
    new_token("read", project="staging")
    new_token("read")
    with visiting(url, new_token("admin")) as visitor:
        assert visitor.open("/audit", limit=1).follow("Older").texts(".total") == ["2 entries"]
        assert visitor.open("/audit", actor="cli", action="token_revoked").texts(".total") == []
        assert visitor.open("/tokens").texts(".total") == ["2 tokens"]
