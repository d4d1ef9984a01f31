"""Sign-in and MCP's access tokens, against npm's oidc-provider, with hitrate behind TLS."""

import json
import subprocess
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import contextmanager

import httpx
import pytest
from authlib.integrations.httpx_client import OAuth2Client
from playwright.sync_api import expect

from hitrate.access import provider as provider_module
from hitrate.domain.errors import BadSettings
from hitrate.settings import load_settings
from tests.support.common import ADMIN_TOKEN, ROOT
from tests.support.dashboard import Page, visiting
from tests.support.doors import http_client, mcp_door, serving
from tests.support.node import node_folder
from tests.support.tls import tls_proxy, write_certificate

pytestmark = pytest.mark.slow
one_database = pytest.mark.parametrize("database", ["sqlite"])
ACCOUNTS = {
    "admin": {"email": "Admin@Example.com", "email_verified": True, "groups": ["admins"]},
    "reviewer": {"email": "reviewer@example.com", "email_verified": True},
    "unverified": {"email": "reviewer@example.com", "email_verified": False},
    "grouped": {"groups": ["admins"]},
    "outsider": {"email": "someone@notexample.com", "email_verified": True, "groups": ["others"]},
}
GRANTS = """
grants = [
    {group = "admins", scopes = ["admin"]},
    {group = "admins", project = "staging", scopes = ["figures"]},
    {email = "*@example.com", scopes = ["review"]},
]
"""


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with tls_proxy(write_certificate(tmp_path_factory.mktemp("tls") / "localhost.pem")) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def issuer(proxy):
    clients = [
        {"client_id": "hitrate", "client_secret": "shared", "redirect_uris": [f"{proxy.url}/sign-in/callback"]},
        {"client_id": "host", "token_endpoint_auth_method": "none", "redirect_uris": [f"{proxy.url}/host"]},
    ]
    command = ["node", "serve.js", json.dumps({"accounts": ACCOUNTS, "clients": clients})]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=node_folder("tests/access/provider"), **pipes) as process:
        yield next(line.strip() for line in process.stdout if line.startswith("http"))


@pytest.fixture
def environment(environment, issuer, proxy, tmp_path):
    (tmp_path / "grants.toml").write_text(GRANTS)
    oidc = {"ISSUER": issuer, "CLIENT_ID": "hitrate", "CLIENT_SECRET": "shared", "PUBLIC_URL": proxy.url}
    variables = {f"HITRATE_OIDC_{name}": value for name, value in oidc.items()}
    return environment | variables | {"HITRATE_CONFIG": str(tmp_path / "grants.toml")}


@pytest.fixture
def site(url, proxy):
    proxy.target = url
    return proxy.url


def answer_of_provider(client, start, account):
    """Sign in at the provider, and return the URL that it sends the browser back to."""
    response = client.post(client.get(start).url, data={"account": account}, follow_redirects=False)
    return client.get(response.headers["location"], follow_redirects=False).headers["location"]


@contextmanager
def signed_in(site, account):
    with visiting(site) as visitor:
        back = answer_of_provider(visitor.client, "/sign-in/provider", account)
        yield visitor, Page(visitor.client, visitor.client.get(back))


def host_tokens(issuer, site, account, resource, scope="openid email profile"):
    """Get tokens as an MCP host does."""
    with OAuth2Client("host", scope=scope, redirect_uri=f"{site}/host", code_challenge_method="S256") as host:
        start, _ = host.create_authorization_url(f"{issuer}/auth", code_verifier="v" * 43, resource=resource)
        with visiting(site) as visitor:
            code = httpx.URL(answer_of_provider(visitor.client, start, account)).params["code"]
        return host.fetch_token(f"{issuer}/token", code=code, code_verifier="v" * 43, resource=resource)


def test_a_browser_signs_in_behind_tls_and_makes_a_token(site, http, browser):
    axe = (ROOT / "tests/doors/web/node_modules/axe-core/axe.min.js").read_text()
    page = browser.new_page(ignore_https_errors=True)

    def faults():
        page.evaluate(axe)
        return page.evaluate("async () => (await axe.run()).violations.map((one) => one.id + one.nodes[0].html)")

    page.goto(f"{site}/tokens")
    assert faults() == []
    page.get_by_role("link", name="Continue with single sign-on").click()
    page.get_by_label("Account").fill("admin")
    page.keyboard.press("Enter")
    page.wait_for_url(f"{site}/tokens")
    [cookie] = page.context.cookies(site)
    assert (cookie["name"], cookie["secure"], cookie["httpOnly"]) == ("hitrate_session", True, True)

    page.get_by_label("Name").fill("manager")
    page.get_by_role("button", name="Make the token").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick at least one")
    expect(page.get_by_role("checkbox").first).to_be_focused()
    page.get_by_role("checkbox", name="figures").check()
    page.get_by_role("button", name="Make the token").click()
    secret = page.locator(".secret").inner_text()
    assert faults() == []
    for name in ("Webhook", "Audit log"):
        page.get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · hitrate")
        assert faults() == []
    expect(page.get_by_role("row", name="Made a token")).to_contain_text("oidc:admin@example.com")

    page.get_by_role("link", name="Switch to staging").click()
    expect(page.get_by_role("navigation", name="Main").get_by_role("link")).to_have_text(["Overview", "API"])
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").fill(secret)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert [cookie["secure"] for cookie in page.context.cookies(site)] == [True]


def test_people_get_their_grants_and_a_name_of_their_own(site, api, http, open_replica, ledger, clock, proxy):
    job_id = api.record(task="Keep it?", options=["keep", "drop"], choice="keep", confidence=0.5)["job_id"]
    for account in ("unverified", "outsider"):
        with signed_in(site, account) as (visitor, page):
            assert (page.status, "has no access" in page.text, visitor.open().status) == (403, True, 401)
    with signed_in(site, "grouped") as (_, page):
        assert "Person oidc:id:grouped" in page.texts(".who p")
    with signed_in(site, "reviewer") as (visitor, page):
        assert page.texts("h1") == ["Review"]
        page.press("Save", best="drop")
        assert "oidc:reviewer@example.com" in http.get(f"/v1/decisions/{job_id}").text
        cookie = {"cookie": f"hitrate_session={visitor.client.cookies['hitrate_session']}"}
        for grants, status in ((ledger.settings.oidc.grants, 200), ((), 401)):
            replica = open_replica(oidc=ledger.settings.oidc.model_copy(update={"grants": grants}))
            with serving(replica) as url, visiting(url) as other:
                assert other.client.get("/review", headers=cookie).status_code == status
        clock.advance(hours=12)
        assert visitor.open("/review").status == 401


@one_database
@pytest.mark.parametrize("changed", ["state", "nonce", "verifier"])
def test_an_answer_counts_only_for_the_attempt_that_asked_for_it(site, changed):
    with visiting(site) as visitor, visiting(site) as other:
        back = answer_of_provider(visitor.client, "/sign-in/provider", "admin")
        assert other.client.get(back).status_code == 403
        attempt = json.loads(urlsafe_b64decode(visitor.client.cookies["__Host-hitrate_attempt"].strip('"')))
        kept = urlsafe_b64encode(json.dumps(attempt | {changed: "x" * 43}).encode()).decode()
        refused = other.client.get(back, headers={"cookie": f"__Host-hitrate_attempt={kept}"})
        assert (refused.status_code, other.open().status) == (403, 401)


@one_database
def test_a_cancelled_sign_in_and_a_wrong_issuer_are_explained(site, open_replica, ledger, issuer, caplog):
    with signed_in(site, "") as (_, page):
        assert (page.status, "cancelled" in page.text) == (403, True)
    replica = open_replica(oidc=ledger.settings.oidc.model_copy(update={"issuer": f"{issuer}/"}))
    with serving(replica) as url, visiting(url) as visitor:
        assert visitor.open("/sign-in/provider").press("Sign in", token=ADMIN_TOKEN).status == 200
    assert f"calls itself '{issuer}'" in caplog.text


@one_database
def test_mcp_takes_access_tokens_for_itself_alone_with_an_agents_scopes(site, url, issuer, http, monkeypatch):
    def status(token, path="/mcp"):
        with http_client(url, token) as client:
            return client.post(path, json={}).status_code

    with visiting(site) as stranger:
        challenge = stranger.client.post("/mcp").headers["www-authenticate"]
        described = stranger.client.get(challenge.partition('resource_metadata="')[2].rstrip('"')).json()
    assert (described["resource"], described["authorization_servers"]) == (f"{site}/mcp", [issuer])

    tokens = host_tokens(issuer, site, "admin", described["resource"])
    with mcp_door(url, tokens["access_token"]) as door:
        job_id = door.record(confidence=0.5)["job_id"]
        names = {tool.name for tool in door.portal.call(door.client.list_tools).tools}
    assert ({"decide", "bin_table"} <= names, "report_outcome" in names) == (True, False)
    assert "oidc:admin@example.com" in http.get(f"/v1/decisions/{job_id}").text
    with mcp_door(url, host_tokens(issuer, site, "admin", f"{site}/mcp", "openid read")["access_token"]) as door:
        assert "decide" not in {tool.name for tool in door.portal.call(door.client.list_tools).tools}

    assert status(tokens["access_token"], "/v1/tokens") == status(tokens["id_token"]) == 401
    assert status(host_tokens(issuer, site, "admin", f"{site}/another")["access_token"]) == 401
    for account in ("outsider", "reviewer"):
        assert status(host_tokens(issuer, site, account, f"{site}/mcp")["access_token"]) == 403
    signed, _, _ = tokens["access_token"].rpartition(".")
    for damaged in (f"{signed}.", f"{signed}.{tokens['id_token'].rpartition('.')[2]}", "eyJ.a.b", "eyJ9.."):
        assert status(damaged) == 401
    monkeypatch.setattr(provider_module, "_CLOCK_SKEW_SECONDS", -700)
    assert status(tokens["access_token"]) == 401


@pytest.mark.parametrize(
    ("variables", "grant", "cause"),
    [
        ({"PUBLIC_URL": ""}, "group = 'a'", "public_url is required"),
        ({"ISSUER": "http://provider.invalid"}, "group = 'a'", "https://"),
        ({"AUDIENCE": "hitrate"}, "group = 'a'", "audience"),
        ({}, "project = 'a'", "either a group or an email"),
        ({}, "email = '*'", "name@example.com"),
    ],
)
def test_wrong_settings_name_their_cause(tmp_path, variables, grant, cause):
    (tmp_path / "grants.toml").write_text(f"[[grants]]\n{grant}\nscopes = ['read']")
    oidc = {"ISSUER": "https://provider.invalid", "CLIENT_ID": "hitrate", "PUBLIC_URL": "https://hitrate.invalid"}
    named = {f"HITRATE_OIDC_{name}": value for name, value in (oidc | variables).items()}
    with pytest.raises(BadSettings, match=cause):
        load_settings(named | {"HITRATE_CONFIG": str(tmp_path / "grants.toml")})
