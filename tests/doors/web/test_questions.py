"""The questions that a team brings to the dashboard, asked in a browser."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hitrate.policy.updater.worker import update_policy_state
from tests.doors.web.test_browser import AXE, FAULTS, sign_in
from tests.support.common import require
from tests.support.traffic import every

pytestmark = pytest.mark.slow
# The text of each cell that its box cuts short, or that lies off the screen.
OUT_OF_SIGHT = """() => [...document.querySelectorAll("table.stacked td:not(.cut)")].filter((cell) =>
    cell.getBoundingClientRect().right > cell.closest(".scroll").getBoundingClientRect().right + 1
    || cell.scrollWidth > cell.clientWidth + 1).map((cell) => cell.textContent.trim())"""


@pytest.fixture
def signed_in(request, url):
    """A function that opens a page. Its event loop stops `traffic` from running one, so call it afterwards."""
    require(AXE.exists(), "`npm ci` in tests/doors/web")

    def start():
        page = request.getfixturevalue("browser").new_page(viewport={"width": 1280, "height": 800})
        page.add_init_script(path=AXE)
        sign_in(page, url)
        return page

    return start


def click(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def apply(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name="Apply").click()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    text = Path(started.value.path()).read_text("utf-8-sig")
    return started.value.suggested_filename, list(csv.DictReader(io.StringIO(text)))


def assert_sound(page):
    """Check the page with axe, and that every figure is in sight, on a desk and on a dark phone."""
    for scheme, width in (("dark", 375), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert (page.evaluate(FAULTS), page.evaluate(OUT_OF_SIGHT)) == ([], []), width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_which_judge_is_best_over_any_dates(traffic, clock, signed_in, url):
    def daily(place):
        return (clock.now - timedelta(days=40 - place)).isoformat()

    for category in ("mail", "chat"):
        fields = {"category": category, "decided_at": daily}
        traffic.settle(every(2, 40), judge="alpha", confidence=0.5, **fields)
        traffic.settle([place < 24 for place in range(40)], judge="fading", **fields)
        traffic.settle(every(10, 40), judge="zeta", version="v2", confidence=0.8, **fields)
    traffic.settle([True], judge="lucky", category="mail")
    traffic.settle(every(4, 8), judge="alpha", signal="votes", category="mail", decided_at=daily)
    page = signed_in()
    names = page.locator(".ranking tbody th a")

    page.goto(f"{url}/?utm_source=chat&fbclid=1")
    click(page, "By judge")
    expect(names).to_have_text(["zeta", "fading", "alpha", "lucky", "alpha"])
    expect(page.get_by_role("row", name="fading")).to_contain_text("falling")
    assert_sound(page)
    click(page, "Gap")
    expect(names.first).to_have_text("alpha")
    click(page, "Gap")
    expect(names.first).to_have_text("fading")
    apply(page, Since="2031-01-01")
    expect(page.get_by_text("No decisions in these dates")).to_be_visible()

    until = daily(20)[:10]
    apply(page, Since="", Before=until)
    click(page, "zeta")
    page.get_by_role("row", name="mail").get_by_role("link").click()
    page.wait_for_url("**/judge?*")
    page.goto(f"{page.url}&beside=alpha")
    expect(page.locator("#comparison")).to_have_count(0)
    click(page, "alpha · confidence · votes")
    assert_sound(page)
    name, rows = download(page, "Side by side as CSV")
    assert all(part in name for part in ("comparison", "mail", "zeta", "v2", until))
    assert [(row["judge"], row["version"], row["signal"], row["n"], row["until"][:10]) for row in rows] == [
        ("zeta", "v2", "", "20", until),
        ("alpha", "", "votes", "8", until),
    ]
    click(page, "alpha · confidence · votes")
    expect(page.get_by_label("Before")).to_have_value(until)
    expect(page.locator(".summary")).to_contain_text("8 with an outcome")


def test_what_was_saved_what_escaped_and_which_bin_lost_auto(traffic, ledger, signed_in):
    traffic.put(spot_check=0, review_minutes=6)
    traffic.settle(every(2, 60), confidence=0.55, choice="keep")
    traffic.settle([True] * 400, choice="keep")
    update_policy_state(ledger)
    traffic.settle([True] * 28 + [False] * 12, choice="keep")
    update_policy_state(ledger)

    page = signed_in()
    expect(page.locator(".tiles dd > span")).to_have_text(["8.0%", "12", "460", "0"])
    expect(page.locator(".tiles")).to_contain_text("4 hours")
    expect(page.locator(".ranking .standing")).to_contain_text("Lost auto")
    click(page, "v1")
    expect(page.locator(".titled .badge").first).to_have_text("Lost auto")
    expect(page.locator(".badge.calibrated")).to_have_count(0)
    expect(page.locator(".history .badge")).to_have_text(["auto lost", "auto earned"])
    expect(page.locator(".chart-learning")).to_be_visible()
    expect(page.get_by_text("Calibrated at only 0.")).not_to_have_count(0)
    assert_sound(page)
    click(page, "See its latest misses")
    expect(page.locator(".total")).to_have_text("12 decisions · 12 miss")


def test_finding_decisions_however_they_stand(ledger, api, judge, cli, tmp_path, signed_in, url):
    api.record(ref="Ticket 1", judge="v1", confidence=0.9)
    page = signed_in()
    expect(page.get_by_role("heading", name="Send a first outcome")).to_be_visible()
    history = tmp_path / "history.csv"
    history.write_text("ref,judge,confidence,correct\n" + "".join(f"ÉTÉ-{n},v1,0.1,0\n" for n in range(60)), "utf-8")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(cli, "import", history).result().status == 0
    api.report_outcome(ref="TICKET 12", correct=True)
    judge.answers([0.5])
    failed = api.decide("A failing one?", ["yes", "no"])
    ledger.wait_seconds = 0
    judge.gate.clear()
    try:
        api.decide("A slow one?", ["yes", "no"])
        page.goto(url)
        expect(page.get_by_role("heading", name="Send a first outcome")).to_have_count(0)
        click(page, "v1")
        click(page, "1 running")
        click(page, "A slow one?")
        expect(page.get_by_role("status")).to_contain_text("still working")
        page.goto(f"{url}/decisions?category=default&limit=100")
        expect(page.locator(".total")).to_contain_text("63 decisions · 60 miss")
        expect(page.get_by_role("row", name="A slow one?").locator(".badge")).to_have_text(["running"])
    finally:
        judge.gate.set()
    click(page, "A failing one?")
    expect(page.get_by_role("alert")).to_have_text(failed["error"]["message"])

    page.goto(f"{url}/decisions")
    apply(page, **{"Ref or job id": " ticket1 "})
    expect(page.locator("tbody th")).to_have_text(["TICKET 12", "Ticket 1"])
    assert_sound(page)
    apply(page, **{"Ref or job id": "été-"})
    name, rows = download(page, "Every match as CSV")
    assert (name, len(rows), {row["action"] for row in rows}) == ("decisions_find-été-.csv", 60, {"historical"})
    apply(page, **{"Ref or job id": "ÉTÉ-1"})
    expect(page.locator(".lines .badge")).to_have_text(["miss", "historical"])
    click(page, "Also find refs that contain it")
    expect(page.locator(".total")).to_contain_text("11 decisions")
    click(page, "ÉTÉ-19")
    expect(page.locator(".card-head .badge")).to_have_text("historical")
    page.goto(f"{url}/decisions?outcome=miss&action=review")
    expect(page.get_by_text("No decision matches")).to_be_visible()
