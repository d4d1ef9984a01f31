import itertools

import pytest
from playwright.sync_api import expect

from tests.doors.web.test_browser import AXE, FAULTS, SIDEWAYS, sign_in
from tests.support.common import require
from tests.support.doors import http_client

MANY = [
    f"card_{verb}_{number}" for number in range(11) for verb in ("lost", "stolen", "late", "new", "old", "pin", "fee")
]


@pytest.fixture
def page(browser, url):
    page = browser.new_page()
    sign_in(page, url)
    return page


@pytest.fixture
def record(api):
    """A function that records decisions over HTTP, since Playwright's event loop keeps `books` from running one."""
    numbers = itertools.count()

    def send(count=1, correct=None, **fields):
        refs = [f"r{next(numbers)}" for _ in range(count)]
        for ref in refs:
            usual = {"task": f"Question {ref}", "options": ["keep", "drop"], "choice": "A", "confidence": 0.9}
            api.record(ref=ref, **usual | fields)
            if correct is not None:
                api.report_outcome(ref=ref, correct=correct)
        return refs

    return send


@pytest.fixture
def outcomes(http):
    def read():
        found = http.get("/v1/decisions", params={"order": "oldest"}).json()["decisions"]
        return [one["outcome"] for one in found]

    return read


def shows(page, ref):
    expect(page.locator(".task")).to_have_text(f"Question {ref}")
    page.wait_for_load_state()


def test_a_double_click_answers_once_and_undo_after_back_takes_the_latest(record, page, url, outcomes):
    refs = record(4)
    # The page's own clock stands still, so that the second click comes at once however slow the machine is.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(f"{url}/review")
    for ref in refs[1:]:
        page.get_by_role("button", name="keep").click()
        shows(page, ref)
        page.get_by_role("button", name="drop").click(force=True)
        page.clock.run_for(600)
    assert outcomes() == ["hit", "hit", "hit", "pending"]
    page.go_back()
    page.get_by_role("button", name="Undo").click()
    shows(page, refs[2])
    assert outcomes() == ["hit", "hit", "pending", "pending"]


def test_keys_and_typing_store_what_was_meant(record, page, url, outcomes):
    [stars] = record(options=list("543210"), choice="5")
    [label] = record(options=None, choice="billing")
    [written] = record(options=None, choice=None, answer="It is Lyon.")
    [many] = record(options=MANY, choice="card_stolen_7")
    page.goto(f"{url}/review")
    for ref, key in ((stars, "5"), (label, "?"), (written, "w")):
        shows(page, ref)
        assert "0.9" not in page.locator("main").inner_text()
        page.keyboard.press(key)
    shows(page, many)
    page.keyboard.type("stol")
    expect(page.locator(".matches")).to_have_text("11 of 77 options")
    page.keyboard.type(" 7")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert outcomes() == ["hit", "void", "miss", "hit"]


def test_the_forms_work_after_a_save_that_brought_no_page(record, page, url, outcomes):
    record()
    page.goto(f"{url}/review")
    page.route("**/review", lambda route: route.fulfill(status=204), times=1)
    with page.expect_response("**/review"):
        page.get_by_role("button", name="drop").click()
    page.wait_for_timeout(1100)
    page.get_by_role("button", name="keep").click()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert outcomes() == ["hit"]


def test_a_second_opinion_is_someone_elses_and_signing_out_frees_it(record, page, url, new_token, outcomes):
    first, ordinary = record(2)
    page.goto(f"{url}/review")
    page.get_by_role("button", name="keep").click()
    shows(page, ordinary)
    page.goto(f"{url}/regrades")
    page.get_by_role("button", name="Draw a sample").click()
    page.get_by_role("link", name="in the queue").click()
    expect(page.get_by_text("your own outcomes wait for someone else: 1")).to_be_visible()
    for name in ("first reviewer", "second reviewer"):
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/sign-in")
        sign_in(page, f"{url}/review?part=regrades", new_token("review", name=name))
        shows(page, first)
        expect(page.locator(".left-to-review")).to_have_text("1 left")
    page.get_by_role("button", name="drop").click()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert outcomes() == ["hit", "pending"]


def test_a_draw_waits_for_the_filter_that_is_shown(record, page, url):
    record(2, correct=True, category="leads")
    record(3, correct=True)
    page.goto(f"{url}/regrades")
    page.get_by_label("Category").select_option("leads")
    expect(page.get_by_role("button", name="Draw a sample")).to_be_disabled()
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("button", name="Draw a sample").click()
    expect(page.locator(".notice")).to_contain_text("Drew 2 from the category leads")


@pytest.mark.parametrize(("database", "scheme", "width"), [("sqlite", "dark", 1280), ("postgres", "light", 375)])
def test_axe_finds_no_serious_fault(record, page, url, http, new_token, scheme, width):
    require(AXE.exists(), "`npm ci` in tests/doors/web")
    [ref] = record(options=None, choice=None, answer="It is Lyon.", category="written")
    record(options=MANY, choice=MANY[0], category="many")
    [regraded] = record(correct=True)
    http.post("/v1/regrades/draw", json={"count": 1}).raise_for_status()
    with http_client(url, new_token("outcomes")) as other:
        other.post("/v1/regrades", json={"ref": regraded, "correct": False}).raise_for_status()
    graded = http.post("/v1/grades", json={"ref": ref, "name": "stars", "value": 2, "comment": "Wrong city"}).json()
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.add_init_script(path=AXE)

    def check():
        assert page.evaluate(FAULTS) + page.evaluate(SIDEWAYS) == []

    for path in (f"/decisions/{graded['job_id']}", "/regrades?drew=0&asked=20", "/review?category=written"):
        page.goto(url + path)
        check()
    page.goto(f"{url}/review?category=many")
    page.get_by_label("The right answer").fill("card_stoeln_7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet")
    page.wait_for_load_state()
    check()
