"""Tokens over HTTP, on their page and with an expiry."""

import json
from datetime import timedelta

import pytest

from hitrate.access import tokens
from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import visiting
from tests.support.doors import http_client

one_database = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture(autouse=True)
def no_remembered_callers(monkeypatch):
    monkeypatch.setattr(tokens, "_BELIEVED_SECONDS", 0)


def test_a_token_works_until_it_expires_or_is_revoked(http, url, clock):
    tomorrow = (clock() + timedelta(days=1)).isoformat()
    brief = http.post("/v1/tokens", json={"name": "brief", "scopes": ["read"], "expires_at": tomorrow}).json()
    lasting = http.post("/v1/tokens", json={"name": "lasting", "scopes": ["read"]}).json()
    listed = http.get("/v1/tokens")
    assert ([token["name"] for token in listed.json()["tokens"]], "hr_" in listed.text) == (["brief", "lasting"], False)
    with (
        http_client(url, brief["secret"]) as first,
        http_client(url, lasting["secret"]) as second,
        visiting(url, brief["secret"]) as browser,
    ):

        def statuses():
            return [first.get("/v1/bins").status_code, browser.open().status, second.get("/v1/bins").status_code]

        assert statuses() == [200, 200, 200]
        assert first.get("/v1/tokens").status_code == 403
        assert first.post("/v1/tokens", json={"name": "more", "scopes": ["admin"]}).status_code == 403
        clock.advance(days=1)
        assert statuses() == [401, 401, 200]
        revoked = [http.delete(f"/v1/tokens/{lasting['id']}").json()["revoked_at"] for _ in range(2)]
        assert (statuses(), revoked[0]) == ([401, 401, 401], revoked[1])
    assert len(http.get("/v1/audit?action=token_revoked").json()["entries"]) == 1


@one_database
def test_an_admin_stays_within_their_project_and_their_own_expiry(http, url, new_token, clock):
    def request(days=None, **fields):
        expiry = None if days is None else (clock() + timedelta(days=days)).isoformat()
        return {"name": "new", "scopes": ["admin"], "expires_at": expiry} | fields

    ours = http.post("/v1/tokens", json=request(2)).json()
    with http_client(url, new_token("admin", name="theirs", project="staging")) as other:
        assert [token["name"] for token in other.get("/v1/tokens").json()["tokens"]] == ["theirs"]
        assert [entry["details"]["name"] for entry in other.get("/v1/audit").json()["entries"]] == ["theirs"]
        assert other.delete(f"/v1/tokens/{ours['id']}").status_code == 404
        assert other.post("/v1/tokens", json=request(project="default")).status_code == 422
        assert other.post("/v1/tokens", json=request()).json()["project"] == "staging"
    with http_client(url, ours["secret"]) as brief:
        sent = [request(), request(3), request(-1), request(1, name="cli"), request(1, name="oidc:a@b"), request(2)]
        assert [brief.post("/v1/tokens", json=body).status_code for body in sent] == [422] * 5 + [200]


@one_database
def test_the_page_makes_and_revokes_and_puts_each_problem_by_its_field(url):
    with visiting(url, ADMIN_TOKEN) as browser:
        page = browser.open("/tokens").press("Make the token", name=" ")
        assert (page.status, [one["id"] for one in page.html.select(".field-problem")]) == (
            422,
            ["name-problem", "scopes-problem"],
        )
        assert [field["name"] for field in page.html.select("[autofocus]")] == ["name"]
        page = page.press("Make the token", name="<b>queue</b>", review="true", expires_at="7")
        [secret] = page.texts(".secret")
        page = browser.open("/tokens")
        [row] = page.rows("Tokens")
        assert (row["Name"], row["Scopes"], secret in page.response.text) == ("<b>queue</b>", "review", False)
        [row] = page.follow("Revoke").press("Revoke for good").rows("Tokens")
        assert row["State"] == "revoked"


@one_database
def test_the_command_sets_an_expiry(cli):
    assert cli("token", "create", "a", "--scope", "figures", "--expires-at", "2999-01-01").status == 0
    assert "in the future" in cli("token", "create", "b", "--scope", "read", "--expires-at", "2001-01-01").err
    [token] = json.loads(cli("token", "list", "--json").out)["tokens"]
    assert token["expires_at"].startswith("2999-01-01")
