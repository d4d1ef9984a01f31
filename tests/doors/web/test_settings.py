"""The forms of the Settings page, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.doors.web.test_browser import AXE, FAULTS, sign_in
from tests.support.common import require

one_database = pytest.mark.parametrize("database", ["sqlite"])
PIN = {"lo": 0, "hi": 0.1, "action": "refuse", "judge": None}


@pytest.fixture
def page(browser, url, api):
    api.record(task="Keep it?", options=["keep", "drop"], choice="keep", confidence=0.9, category="leads")
    page = browser.new_page()
    sign_in(page, f"{url}/settings")
    return page


@pytest.fixture
def policy(http):
    return lambda category=None: http.get("/v1/policy", params={"category": category} if category else {}).json()


@pytest.fixture
def put(http):
    return lambda **rules: http.put("/v1/policy", json=rules).raise_for_status()


@pytest.fixture
def proven(traffic):
    """A bin with `auto`. It must come before `page`, whose event loop keeps `traffic` from running one."""
    traffic.settle([True] * 300)


def field(page, name):
    return page.locator(f'[name="{name}"]')


def fill(page, **values):
    for name, value in values.items():
        one = field(page, name)
        (one.select_option if one.evaluate("one => one.tagName") == "SELECT" else one.fill)(value)


def press(page, words):
    with page.expect_navigation():
        page.get_by_role("button", name=words).click()


def save(page, **values):
    fill(page, **values)
    press(page, "Try with a dry run")
    press(page, "Apply to")
    expect(page.get_by_role("status")).to_contain_text("are saved")


def test_edits_go_to_the_picked_scope_unshown_and_one_after_the_dry_run_is_tried_first(page, policy, put):
    put(min_outcomes=30)
    page.reload()
    fill(page, category="leads", max_error="0.2")
    press(page, "Try with a dry run")
    expect(page.locator("#dry-run")).to_be_focused()
    assert page.locator(".rule-changes li").all_inner_texts() == ["Most error allowed: 0.05 (inherited) → 0.2"]

    fill(page, coverage="0.8")
    press(page, "Apply to the category leads")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert policy()["version"] == 1
    press(page, "Apply to the category leads")
    expect(page.get_by_role("status")).to_contain_text("The rules of the category leads are saved")
    put(min_outcomes=40)
    own = policy("leads")
    assert (own["max_error"], own["coverage"], own["min_outcomes"], policy()["max_error"]) == (0.2, 0.8, 40, 0.05)


def test_a_stale_form_is_refused_and_then_keeps_both_admins_changes(page, policy, put):
    for button, theirs in (("Try with a dry run", 0.01), ("Apply to", 0.02)):
        fill(page, min_outcomes="20")
        put(max_error=theirs)
        press(page, button)
        expect(page.locator("#stale")).to_contain_text(f"→ {theirs}")
        expect(field(page, "max_error")).to_have_value(str(theirs))
        assert policy()["min_outcomes"] == 50
        press(page, "Try with a dry run")
    press(page, "Apply to the whole project")
    assert (policy()["max_error"], policy()["min_outcomes"]) == (0.02, 20)


def test_inherited_values_are_marked_and_each_can_go_back_to_inheriting(page, policy, put):
    put(max_error=0.1, pins=[PIN])
    put(category="leads", costs={"gain": 1, "loss": 49}, thresholds={"auto": 0.9, "review": 0.7})
    fill(page, category="leads")
    press(page, "Show")
    for name, words in {"gain": "Set here", "max_error": "Worked out", "coverage": "Default: 0.9"}.items():
        expect(page.locator(f"#{name}-note")).to_contain_text(words)

    save(page, gain="", loss="", auto="", pin_1_lo="0.9", pin_1_action="review")
    expect(page.locator("#max_error-note")).to_contain_text("From the project: 0.1")
    own = policy("leads")
    assert (own["max_error"], own["thresholds"]["auto"], own["thresholds"]["review"]) == (0.1, 0.85, 0.7)
    assert [pin["lo"] for pin in own["pins"]] == [0, 0.9]

    for box in page.get_by_label("Remove").all():
        box.check()
    save(page, review="")
    assert (policy("leads")["pins"], policy()["categories"]) == ([PIN], {})
    save(page, pins_use="none")
    assert (policy("leads")["pins"], policy()["pins"]) == ([], [PIN])


@one_database
def test_the_dry_run_warns_of_losing_auto_and_every_rule_can_be_set(proven, page, policy):
    fill(page, allow_auto="no")
    press(page, "Try with a dry run")
    expect(page.locator("#dry-run")).to_contain_text("take auto away")
    fill(page, allow_auto="", spot_check="0.2", sample="0.5", review_minutes="3")
    fill(page, choice_0_name="drop", choice_0_allow_auto="no")
    save(page, grader_0_name="expert", grader_0_hit_labels='good, "fine, mostly"', grader_0_earns="no")
    rules = policy()
    assert (rules["spot_check"], rules["sample"], rules["review_minutes"]) == (0.2, 0.5, 3)
    assert rules["choices"] == {"drop": {"allow_auto": False, "max_error": None}}
    assert (rules["grades"][0]["hit_labels"], rules["grades"][0]["earns"]) == (["good", "fine, mostly"], False)
    press(page, "Try with a dry run")
    expect(page.locator("#dry-run")).to_contain_text("nothing to apply")


@one_database
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_problems_stand_beside_their_fields_with_the_focus_and_axe_passes(page, url, put, scheme, width):
    require(AXE.exists(), "`npm ci` in tests/doors/web")
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.add_init_script(path=AXE)
    put(pins=[PIN])
    page.goto(f"{url}/settings?category=leads")

    def check():
        assert page.evaluate(FAULTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    fill(page, gain="1", loss="-2", min_outcomes="2.5", pin_1_lo="0.9")
    press(page, "Try with a dry run")
    expect(field(page, "loss")).to_be_focused()
    expect(field(page, "loss")).to_be_in_viewport()
    assert page.get_by_role("alert").all_inner_texts() == [
        "Must be more than 0.",
        "Must be a whole number.",
        "Is required.",
    ]
    check()
    fill(page, loss="9", min_outcomes="", pin_1_action="review")
    press(page, "Try with a dry run")
    check()

    page.goto(f"{url}/settings/specs")
    fill(page, name="halves", edges="0, half, 1")
    press(page, "Declare")
    expect(field(page, "edges")).to_be_focused()
    expect(field(page, "edges")).to_have_accessible_description("Edge 2 must be a number from 0 to 1.")
    check()


@one_database
def test_each_kind_of_bad_value_is_put_beside_its_own_field(dashboard, put, policy):
    put(pins=[PIN])
    specs = dashboard.open("/settings/specs")
    assert "declared for the project" in specs.press("Declare", name="halves", edges="0 0.5 1").text
    form = dashboard.open("/settings", category="leads")
    again = form.press("Try", choice_0_name="drop")
    for start, button, typed, name, words in [
        (form, "Try", {"max_error": "lots"}, "max_error", "Must be a number from 0 to 1"),
        (form, "Try", {"max_error": "0.1", "gain": "1", "loss": "9"}, "max_error", "Give either"),
        (form, "Try", {"gain": "1"}, "loss", "Is required"),
        (form, "Try", {"gain": "1", "loss": "1e9"}, "loss", "a million times"),
        (form, "Try", {"outcome_due": "14"}, "outcome_due", "such as 14d"),
        (form, "Try", {"review": "0.9"}, "review", "at most 0.85"),
        (form, "Try", {"auto": "0.5"}, "auto", "at least 0.65"),
        (form, "Try", {"spec": "halves"}, "spec", "no bin for the pin at 0"),
        (form, "Try", {"spec": "gone"}, "spec", "No bin spec"),
        (form, "Try", {"pin_1_lo": "0.85", "pin_1_action": "review"}, "pin_1_lo", "lower edge of a bin"),
        (form, "Try", {"pin_1_lo": "0", "pin_1_action": "review"}, "pin_1_lo", "pinned already"),
        (form, "Try", {"pin_0_action": "review", "pins_use": "none"}, "pins_use", "would ignore the rows"),
        (form, "Try", {"choice_0_name": "use", "choice_0_max_error": "2"}, "choice_0_max_error", "from 0 to 1"),
        (form, "Try", {"choice_0_allow_auto": "no"}, "choice_0_name", "Must not be empty"),
        (again, "Try", {"choice_1_name": "drop"}, "choice_1_name", "has a row already"),
        (form, "Try", {"grader_0_name": "stars", "grader_0_hit_from": "four"}, "grader_0_hit_from", "a number"),
        (specs, "Declare", {"name": "thirds", "edges": "0 0.6 0.3 1"}, "edges", "must rise"),
        (specs, "Declare", {"name": "halves", "edges": "0 0.4 1"}, "name", "Use a new name"),
    ]:
        refused = start.press(button, **typed)
        assert [one["name"] for one in refused.html.select("[aria-invalid][autofocus]")] == [name], typed
        assert words in refused.texts(f"#{name}-problem")[0], typed
    assert policy()["version"] == 1


@one_database
def test_a_reader_can_look_at_another_scope(new_visitor, new_token, put):
    put(category="leads", max_error=0.2)
    shown = new_visitor(new_token("read")).open("/settings").press("Show", category="leads")
    assert shown.html.select_one("[name=max_error]")["value"] == "0.2"
