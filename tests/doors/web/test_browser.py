import pytest
from playwright.sync_api import expect

from hitrate.domain.verdict import Judging, Rotation
from tests.cascades.test_cascades import OTHER, TOML, cascade_server
from tests.support.common import ADMIN_TOKEN, ROOT, require
from tests.support.doors import serving

one_database = pytest.mark.parametrize("database", ["sqlite"])
AXE = ROOT / "tests/doors/web/node_modules/axe-core/axe.min.js"
FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((one) => ["serious", "critical"].includes(one.impact))
    .map((one) => `${one.id}: ${one.nodes[0].html} ${one.nodes[0].failureSummary}`)"""
# A confusion matrix has a column for each class, so it may scroll.
SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll(".scroll:not(:has(.confusion))")]
    .filter((one) => one.scrollWidth > one.clientWidth).map((one) => `${one.ariaLabel ?? "The page"} scrolls`)"""
expect.set_options(timeout=30_000)


@pytest.fixture
def filled(traffic, api, judge, database):
    verdict_of = judge.judge
    rotations = [Rotation(order=[0, 1], probabilities=[0.99, 0.01]), Rotation(order=[1, 0], probabilities=[0.97, 0.03])]
    judge.judge = lambda *args, **more: verdict_of(*args, **more).model_copy(
        update={"probabilities": [0.98, 0.02], "judging": Judging(rotations=rotations)}
    )
    api.report_outcome(job_id=api.decide("Is the disk full?", ["yes", "no"])["job_id"], best="no")
    for judge_name in ("v1", "v2"):
        results = [place % 10 < place // 8 for place in range(80)]
        traffic.settle(results, judge=judge_name, confidence=lambda place: place / 80, choice="spam")
    for task, confidence in (("Keep the first?", 0.5), ("Keep the second?", 0.51)):
        api.record(
            task=task, options=["keep", "drop"], choice="keep", confidence=confidence, ref=task, category="leads"
        )
    api.report_outcome(ref="unknown", correct=True)


@pytest.fixture
def cascades_url(database, new_database, environment, tmp_path, clock, admin):
    """A second ledger, whose overview has a cascade, a shadow, and both under a name too long for a phone."""
    both = '[categories.%s]\ncascade = ["openai:small", "openai:big"]\nshadow = ["openai:new"]' % ("escalations" * 6)
    own = environment | {"HITRATE_DATABASE_URL": new_database(database)}
    with cascade_server(TOML + both, own, tmp_path, clock, admin) as server:
        server.new.answers(OTHER)
        answers = [server.decide(category) for category in ("chain", "trial")]
        server.unused()
        for answer in answers:
            server.report(answer, correct=True)
        with serving(server.ledger) as url:
            yield url


def sign_in(page, url, token=ADMIN_TOKEN):
    page.goto(url)
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_sign_in_drill_down_and_review_by_keys(filled, browser, url, api):
    page, complaints, asked = browser.new_page(), [], []
    page.on("console", lambda said: said.type == "error" and "401" not in said.text and complaints.append(said.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: asked.append(request.url))
    sign_in(page, url)
    assert page.evaluate("document.cookie") == ""

    page.get_by_role("link", name="test:scripted@abc123", exact=True).click()
    page.locator(".chart-reliability a").click()
    page.get_by_role("link", name="Is the disk full?").click()
    expect(page.get_by_role("row", name="B A")).to_contain_text("0.970")

    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_label("Category").select_option("leads")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**/review?category=leads*")
    for key, then in (("b", "second"), ("ArrowLeft", "first"), ("1", "second")):
        page.keyboard.press(key)
        expect(page.locator(".task")).to_contain_text(then)
        page.wait_for_load_state()
    page.get_by_label("The right answer").press_sequentially("a bad lead")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Keep it as typed").click()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    table = api.table(category="leads")
    assert (table["n"], table["hits"], table["outside_options"]) == (2, 1, 1)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.goto(url).status == 401
    assert (complaints, [one for one in asked if not one.startswith(url)]) == ([], [])


@one_database
def test_a_review_needs_no_script(filled, browser, url, api):
    page = browser.new_page(java_script_enabled=False)
    sign_in(page, f"{url}/review?category=leads")
    page.get_by_role("button", name="drop").click()
    expect(page.locator(".task")).to_have_text("Keep the second?")
    assert api.table(category="leads")["n"] == 1


@one_database
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_no_serious_fault_and_no_page_scrolls_sideways(
    filled, cascades_url, browser, url, http, new_token, scheme, width
):
    require(AXE.exists(), "`npm ci` in tests/doors/web")
    page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    page.add_init_script(path=AXE)
    faults = {}

    def check(path):
        if path:
            page.goto(url + path)
        faults[path] = page.evaluate(FAULTS) + page.evaluate(SIDEWAYS)

    new_token("review", "figures", name="a manager who also reviews")
    check("/sign-in")
    page.set_extra_http_headers({"authorization": f"Bearer {new_token('admin', project='empty')}"})
    check("/?category=")
    page.set_extra_http_headers({"authorization": f"Bearer {ADMIN_TOKEN}"})
    first = http.get("/v1/decisions", params={"order": "oldest", "limit": 1}).json()["decisions"][0]["job_id"]
    judge = "/judge?category=default&judge=v1&beside=v2&threshold=0.5"
    for path in ("/", judge, "/decisions?limit=5", f"/decisions/{first}", "/held", "/review", "/regrades"):
        check(path)
    for path in ("/alerts", "/docs#schema-Bin", "/nowhere", "/tokens", "/audit", "/settings/specs", "/settings"):
        check(path)
    page.get_by_role("button", name="Try with a dry run").click()
    expect(page.locator("#dry-run")).to_be_visible()
    page.wait_for_load_state()
    check(None)
    page.goto(cascades_url)
    expect(page.locator("footer ~ .cascade").get_by_role("heading")).to_have_count(3)
    shadows = page.get_by_label("Shadows in trial", exact=True)
    expect(shadows.get_by_role("link", name="openai:new")).to_be_visible()
    expect(shadows).to_contain_text("1 awaiting best")
    expect(page.locator(".cascade td:visible", has_text="–")).to_have_count(0 if width == 375 else 3)
    faults["cascades"] = page.evaluate(FAULTS) + page.evaluate(SIDEWAYS)
    assert {path: found for path, found in faults.items() if found} == {}
