import pytest
from pydantic import SecretStr

from hitrate.access.tokens import revoke_token
from hitrate.doors.web.pages import decisions, docs, judge, overview, review, settings, team
from hitrate.doors.web.visits import COOKIE
from hitrate.store.tables.tokens import sign_ins
from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import Page
from tests.support.doors import serving

one_database = pytest.mark.parametrize("database", ["sqlite"])
ROUTES = [
    (method, route.path)
    for module in (overview, judge, decisions, review, settings, team, docs)
    for route in module.router.routes
    for method in route.methods
]
FORMS = [path for method, path in ROUTES if method == "POST"] + ["/sign-out"]


@one_database
def test_every_page_takes_the_header_or_the_cookie_and_else_asks_for_a_token(new_visitor, dashboard, http):
    stranger = new_visitor().client
    for method, path in ROUTES:
        for headers in ({}, {"authorization": "Bearer wrong"}, {"cookie": f"{COOKIE}=0.forged"}):
            page = Page(stranger, stranger.request(method, path, headers=headers))
            assert (page.status, page.texts("h1")) == (401, ["Sign in"]), path
    for client in (dashboard.client, http):
        headers = client.get("/decisions").raise_for_status().headers
        assert headers["cache-control"] == "no-store"
        assert headers["content-security-policy"].startswith("default-src 'none'; style-src 'self'; script-src 'self';")
    assert dashboard.client.get("/v1/bins").status_code == 401


@one_database
def test_the_cookie_is_guarded_and_neither_it_nor_the_database_holds_a_secret(new_visitor, new_token, ledger):
    token, client = new_token("read"), new_visitor().client

    def cookie(**headers):
        sent = client.post("/sign-in", data={"token": f" {token}\n"}, headers=headers, follow_redirects=False)
        return sent.headers["set-cookie"].split("; ")

    value, *flags = cookie()
    assert {"HttpOnly", "SameSite=lax"} <= set(flags)
    assert "Secure" not in flags
    assert "Secure" in cookie(**{"x-forwarded-proto": "https"})
    assert "Secure" in cookie(origin="https://dashboard", host="dashboard")
    assert token.removeprefix("hr_") not in value
    with ledger.store.reading() as tx:
        assert value.partition(".")[2] not in str(tx.execute(sign_ins.select()).all())


def test_a_sign_in_holds_on_every_replica_until_it_or_its_token_ends(
    new_visitor, new_token, ledger, open_replica, clock
):
    def status(visitor, base_url):
        return new_visitor(base_url=base_url).client.get("/", headers={"cookie": visitor}).status_code

    def cookie(visitor):
        return f"{COOKIE}={visitor.client.cookies[COOKIE]}"

    leaving = new_visitor(new_token("read", name="leaving"))
    left, revoked = cookie(leaving), cookie(new_visitor(new_token("read", name="revoked")))
    admin, staying = cookie(new_visitor(ADMIN_TOKEN)), cookie(new_visitor(new_token("read", name="staying")))
    with serving(open_replica()) as replica:
        assert [status(one, replica) for one in (left, revoked, admin, staying)] == [200] * 4
        assert leaving.open().press("Sign out").texts("h1") == ["Sign in"]
        revoke_token(ledger, None, "revoked")
        assert [status(one, replica) for one in (left, revoked, admin, staying)] == [401, 401, 200, 200]
        # Another token's id does not make a ticket that token's.
        assert status(f"{COOKIE}=0.{staying.partition('.')[2]}", replica) == 401
    with serving(open_replica(admin_token=SecretStr("another-token-altogether"))) as replica:
        assert [status(one, replica) for one in (admin, staying)] == [401, 200]
        clock.advance(days=14)
        assert status(staying, replica) == 401


@one_database
def test_signing_in_leads_back_to_the_page_and_never_to_another_site(new_visitor):
    visitor = new_visitor()
    refused = visitor.open("/decisions", outcome="miss").press("Sign in", token="hr_mistyped")
    assert (refused.status, "hr_mistyped" in refused.response.text) == (401, False)
    assert refused.press("Sign in", token=ADMIN_TOKEN).response.url.raw_path == b"/decisions?outcome=miss"
    for then in (
        "//example.invalid",
        "/\\example.invalid",
        "/\t/example.invalid",
        "https://example.invalid",
        "",
        "/\n",
    ):
        sent = visitor.client.post("/sign-in", data={"token": ADMIN_TOKEN, "then": then}, follow_redirects=False)
        assert sent.headers["location"] == "/"


@one_database
def test_a_form_from_elsewhere_is_refused(dashboard, new_visitor, url):
    _, action, fields = dashboard.open("/settings/specs").form("Declare", name="halves", edges="0, 0.5, 1")
    others_key = new_visitor(ADMIN_TOKEN).open().form("Sign out")[2]["form_key"]
    elsewhere = [
        {"origin": "http://127.0.0.1:3000"},
        {"origin": "http://localhost:3000", "sec-fetch-site": "same-site"},
        {"origin": "https://example.invalid"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ]
    for path in [*FORMS, "/sign-in"]:
        for headers in elsewhere:
            sent = dashboard.client.post(path, data=fields | {"token": ADMIN_TOKEN}, headers=headers)
            assert Page(None, sent).status == 403, (path, headers)
    for path in FORMS:
        for key in ("", "é", others_key):
            assert dashboard.client.post(path, data=fields | {"form_key": key}).status_code == 403, path
    assert "halves" not in dashboard.open("/settings/specs").text
    assert "halves" in Page(None, dashboard.client.post(action, data=fields, headers={"origin": url})).text


@one_database
def test_scopes_and_projects_hold(new_visitor, new_token, api, http):
    job_id = api.record(ref="ours", category="secret-plans", judge="v1", choice="x", confidence=0.9)["job_id"]
    outsider = new_visitor(new_token("admin", project="other"))
    for path in ("/", "/decisions", "/decisions?find=ours", "/review", "/settings", "/overview.csv", "/review.csv"):
        response = outsider.client.get(path).raise_for_status()
        assert ("secret-plans" in response.text, job_id in response.text) == (False, False), path
    assert outsider.open(f"/decisions/{job_id}").status == 404
    assert outsider.open("/judge", category="secret-plans", judge="v1").status == 404

    service = new_visitor(new_token("outcomes"))
    for path in ("/judge?category=secret-plans&judge=v1", "/decisions", f"/decisions/{job_id}", "/review"):
        page = service.open(path)
        assert (page.status, "lacks the scope" in page.text) == (403, True), path

    reader = new_visitor(new_token("read"))
    assert reader.open("/settings").texts("main button") == ["Show"]
    key = reader.open().form("Sign out")[2]
    for path, fields in {
        "/settings": {"change": '{"max_error": 0.5}', "version": "0"},
        "/settings/specs": {"name": "halves", "edges": "0 0.5 1"},
        "/review": {"job_id": job_id, "best": "x"},
        "/regrades": {"count": "1"},
        "/alerts": {"id": "1"},
    }.items():
        assert reader.client.post(path, data=key | fields).status_code == 403, path
    assert (http.get("/v1/policy").json()["version"], api.table()["n"]) == (0, 0)


def test_errors_on_pages_are_pages_that_name_the_cause(dashboard, traffic, monkeypatch):
    traffic.settle([True])
    for path, status, cause in [
        ("/nowhere", 404, "no such page"),
        ("/static/nothing.css", 404, "no such page"),
        ("/sign-out", 405, "Not Allowed"),
        ("/?categroy=x", 422, "categroy is not a known field"),
        ("/?spec=none", 404, "No bin spec 'none'"),
        ("/judge", 422, "category is required"),
        ("/judge?category=default&judge=v1&threshold=nan", 422, "threshold"),
        ("/judge?category=default&judge=v1&since=yesterday", 422, "since must be an ISO 8601 time"),
        ("/judge?category=default&judge=v1&beside=v9", 404, "'v9'"),
        ("/decisions?bin=10", 422, "from 0 to 9"),
        (f"/decisions?cursor={10**30}", 422, "cursor"),
        ("/decisions?cursor=5_1_nan_2", 422, "cursor"),
        ("/decisions?category=%00", 422, "NUL"),
        ("/decisions/%00", 422, "NUL"),
    ]:
        page = dashboard.open(path)
        assert (page.status, cause in page.text) == (status, True), path
    assert Page(None, dashboard.client.post("/review", data={"best": "x" * 2**20})).status == 413
    monkeypatch.setattr(overview, "overview", lambda *_: 1 / 0)
    failed = dashboard.open()
    assert (failed.status, "division" in failed.text) == (500, False)
