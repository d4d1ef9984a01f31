"""Every route, page and tool, with the scopes `review` and `figures`, against planted text."""

import re

import pytest

from hitrate.access.tokens import create_token
from hitrate.domain.access import SCOPES, Caller, NewToken
from hitrate.doors.app import create_app
from hitrate.doors.web import pages
from hitrate.reports.judge_page import judge_page
from hitrate.reports.models.judge_page import JudgePageQuery
from tests.support.dashboard import visiting
from tests.support.doors import http_client, mcp_door
from tests.support.traffic import Traffic

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
SERIES = {"category": "leads", "judge": "v1"}
QUERIES = [
    {},
    SERIES,
    SERIES | {"beside": "v2"},
    *({"by": by} for by in ("metadata.team", "choice", "category,judge,week")),
]
QUESTION = {"task", "option", "ref"}
"""What a reviewer needs."""
OPEN = {
    "figures": {
        *("/", "/overview.csv", "/judge", "/judge/bins.csv", "/judge/thresholds.csv", "/judge/periods.csv"),
        *("/judge/comparison.csv", "/v1/cascades"),
        *("/v1/bins", "/v1/report", "/v1/specs", "/v1/actions", "/v1/savings", "/metrics", "/settings/specs"),
    },
    "review": {"/", "/review", "/review.csv", "/v1/queue"},
}
"""A route that is added here must have been thought through for that scope."""
OPEN_TO_ALL = {"/docs", "/docs/openapi.json", "/healthz", "/sign-in"}


@pytest.fixture
def planted(ledger, admin, api):
    """Plant a word in each kind of users' text, and return the id of a decision that waits for review."""
    traffic = Traffic(ledger, admin)
    texts = {"task": "planted-task", "rationale": "planted-rationale", "metadata": {"team": "planted-metadata"}}
    options = {"options": ["planted-option-1", "planted-option-2"], "probabilities": [0.8765, 0.1235]}
    for judge in ("v1", "v2"):
        refs = traffic.record(3, **SERIES | {"judge": judge}, **texts, choice="planted-choice", trace="planted-trace")
        traffic.report(refs, best="planted-answer", note="planted-note")
    api.report_outcome(job_id=api.record(**SERIES, **texts, **options)["job_id"], best="planted-option-2")
    api.report_outcome(ref="planted-held", best="planted-answer")
    api.record(**SERIES, **texts, choice="planted-choice", confidence=0.8765)
    return api.record(**SERIES, **texts, **options, ref="planted-ref")["job_id"]


def all_routes(ledger):
    documented = create_app(ledger).openapi()["paths"]
    found = [(method.upper(), path) for path, methods in documented.items() for method in methods]
    return found + [
        (method, route.path) for router in pages.ROUTERS for route in router.routes for method in route.methods
    ]


def walk(client, routes, job_id):
    """Return the paths that answer a GET, and all that was said."""
    opened, said = set(), ""
    for path in (path for method, path in routes if method == "GET"):
        filled = re.sub(r"\{.*?\}", "0", re.sub(r"\{(job_id|key).*?\}", job_id, path))
        for query in QUERIES[:1] if path in OPEN_TO_ALL else QUERIES:
            response = client.get(filled, params=query, follow_redirects=True)
            assert response.status_code < 500, path
            opened |= {path} if response.is_success else set()
            said += response.text
            if response.status_code == 403 and not query:
                break
    return opened - OPEN_TO_ALL, said


def kinds_in(text):
    return set(re.findall(r"planted-([a-z]+)", text))


@pytest.mark.parametrize("scope", ["figures", "review"])
def test_no_route_shows_more_than_the_scope_allows(scope, planted, ledger, url, http, new_token):
    routes, token = all_routes(ledger), new_token(scope)
    with http_client(url, token) as client:
        opened, said = walk(client, routes, planted)
        assert opened == OPEN[scope]
        assert kinds_in(said) == (QUESTION if scope == "review" else set())
        assert scope == "figures" or not re.search(r"0\.876|0\.877|87\.[67]%", said)
        for method, path in routes:
            if method != "GET" and not path.startswith("/sign-"):
                response = client.request(method, re.sub(r"\{.*?\}", "1", path), json={"ref": "planted-ref"})
                assert (response.is_success, kinds_in(response.text) - QUESTION) == (False, set()), path
    with mcp_door(url, token) as door:
        tools = [tool.name for tool in door.portal.call(door.client.list_tools).tools]
        assert tools == (["bin_table"] if scope == "figures" else [])


def test_the_walk_finds_the_planted_text_with_read(planted, ledger, url, new_token):
    with http_client(url, new_token("read")) as client:
        _, said = walk(client, all_routes(ledger), planted)
    assert kinds_in(said) == QUESTION | {"rationale", "metadata", "choice", "trace", "answer", "note", "held"}


def test_the_judges_page_is_not_given_a_choices_name(http, ledger, admin):
    http.put("/v1/policy", json={"choices": {"planted-choice": {"max_error": 0.01}}}).raise_for_status()
    Traffic(ledger, admin).prove(**SERIES, choice="planted-choice")
    manager = Caller("default", "manager", frozenset(["figures"]))
    full, narrow = (judge_page(ledger, caller, JudgePageQuery(**SERIES)) for caller in (admin, manager))
    assert (kinds_in(full.policy.model_dump_json()), kinds_in(narrow.model_dump_json())) == ({"choice"}, set())


def test_a_reviewer_answers_skips_and_undoes(planted, url, new_token, api):
    with visiting(url, new_token("review")) as browser:
        page = browser.open().press("Skip").press("Undo").press("Save", best="another").press("Keep it as typed")
        assert (page.status, page.press("Undo").status) == (200, 200)


def test_every_scope_lands_on_a_page_whose_links_it_may_open(planted, ledger, url):
    for scope in SCOPES:
        with visiting(url, create_token(ledger, NewToken(name=scope, scopes=[scope]))) as browser:
            home = browser.open()
            shown = [home, browser.open("/audit"), *([browser.open("/judge", **SERIES)] if scope == "figures" else [])]
            links = {a["href"] for page in shown for a in page.html.select('a[href^="/"]')}
            assert home.status == 200
            assert [link for link in links if browser.client.get(link).status_code != 200] == [], scope
