import re
from datetime import timedelta
from random import Random

import pytest

from hitrate.decisions import search
from hitrate.reports import judge_page, overview
from tests.support.common import eventually

one_database = pytest.mark.parametrize("database", ["sqlite"])


def shown(value):
    return "–" if value is None else f"{value:.3f}"


@pytest.fixture
def filled(traffic, clock):
    """Two judges, over six weeks, with scores on the bins' edges and some outcomes missing."""
    random = Random(1)
    for judge in ("v1", "v2"):
        scores = [random.randrange(8, 21) / 20 for _ in range(120)]
        traffic.settle(
            [None if place % 10 == 0 else random.random() < score - 0.2 for place, score in enumerate(scores)],
            judge=judge,
            confidence=scores.__getitem__,
            options=["keep", "drop"],
            choice="keep",
            decided_at=lambda place: (clock.now - timedelta(hours=8 * place)).isoformat(),
        )


def all_lines(page):
    """The list's download, after checking that its pages show the same decisions in the same order."""
    lines, job_ids = page.download("Every match as CSV"), []
    while True:
        job_ids += [link["href"].removeprefix("/decisions/") for link in page.html.select(".lines th a")]
        if not (following := page.texts("[rel=next]")):
            assert job_ids == [line["job_id"] for line in lines]
            return lines
        page = page.follow(following[0])


def outcomes_in(home):
    return home.rows("Judges")[0]["Outcomes"].split()[0]


def test_the_pages_show_the_numbers_of_the_api(filled, dashboard, http):
    table, other = http.get("/v1/report").json()["tables"]
    home = dashboard.open(sort="name")
    assert home.terms(".tiles") == {"Saved": "0%", "Escaped": "0", "Left to people": "240", "Pending outcomes": "24"}
    first = home.rows("Judges")[0]
    columns = {"Hit rate": "hit_rate", "Gap": "gap", "AUROC": "auroc"}
    assert [first[heading].split()[0] for heading in columns] == [shown(table[name]) for name in columns.values()]
    rates = {"Claims": shown(table["mean_confidence"]), "Is right": shown(table["hit_rate"])}
    assert home.follow("Diagrams").terms(".judge") == rates | {"Outcomes": "108", "Got auto": "0%", "Pending": "12"}
    assert [float(row["ece"]) for row in home.download("Every table as CSV")] == [table["ece"], other["ece"]]

    page = home.follow("v1")
    assert page.texts(".verdict") == [table["verdict"]["text"]]
    names = ("mean_confidence", "hit_rate", "gap", "ece", "brier", "auroc", "expected_hit_rate")
    assert list(page.terms(".figures").values()) == [shown(table[name]) for name in names]
    assert [(row["n"], row["Hit rate"], row["New ones get"]) for row in page.rows("Bins")] == [
        (str(one["n"]), shown(one["hit_rate"]), one["action"].replace("_", " ")) for one in table["bins"]
    ]
    assert [int(row["hits"]) for row in page.download("Bins as CSV")] == [one["hits"] for one in table["bins"]]
    curve = page.download("Try a threshold as CSV")
    assert [{name: float(row[name]) for name in table["risk_coverage"][0]} for row in curve] == table["risk_coverage"]
    assert page.download("Confusion matrix as CSV")[1]["keep"] == str(table["hits"])

    weeks = http.get("/v1/bins", params={"by": "week", "judge": "v1"}).json()["tables"]
    periods = page.download("Over time as CSV")
    assert [(row["start"][:10], int(row["n"]), int(row["hits"]), int(row["pending"])) for row in periods] == [
        (week["split"]["week"], week["n"], week["hits"], week["pending"]) for week in weeks
    ]
    assert [float(row["mean_confidence"]) for row in periods] == pytest.approx([w["mean_confidence"] for w in weeks])

    point = next(point for point in table["risk_coverage"] if point["threshold"] == 0.8)
    for threshold in ("0.8", "0.76"):
        assert page.press("Try", threshold=threshold).texts("[role=status] b") == [
            f"{point['coverage']:.1%}",
            f"{point['error']:.1%}",
        ]
    beside = page.press("Apply", beside="v2").rows("The two judges")
    assert [(row["Judge"], row["AUROC"]) for row in beside] == [(t["judge"], shown(t["auroc"])) for t in (table, other)]

    [recent] = http.get("/v1/bins", params={"judge": "v1", "since": "2026-02-20"}).json()["tables"]
    filtered = page.press("Apply", since="2026-02-20")
    assert filtered.terms(".figures")["Hit rate"] == shown(recent["hit_rate"])
    assert len(all_lines(filtered.follow("See the decisions"))) == recent["n"] + recent["pending"]
    assert "No decisions in these dates" in page.press("Apply", since="2030-01-01").text


def test_a_bin_leads_to_exactly_its_rows_with_the_confident_misses_first(filled, traffic, dashboard, api):
    traffic.settle([False], judge=None)
    traffic.settle([False], judge="v1", signal="votes")
    page = dashboard.open("/judge", category="default", judge="v1")
    for one in api.bin_table(judge="v1")["tables"][0]["bins"][4:]:
        lines = all_lines(dashboard.open(page.href(f"{one['lo']:g}–{one['hi']:g}") + "&limit=7"))
        assert len({line["job_id"] for line in lines}) == len(lines) == one["n"] + one["pending"]
        order = [(line["outcome"] == "miss", float(line["score"])) for line in lines]
        assert order == sorted(order, reverse=True)
        assert sum(miss for miss, _ in order) == one["n"] - one["hits"]
    assert len(all_lines(dashboard.open().follow("No judge named").follow("0.9–1"))) == 1


def test_a_large_ledger_is_read_a_part_at_a_time_and_says_so(filled, dashboard, http, monkeypatch):
    monkeypatch.setattr(search, "WINDOW", 25)
    monkeypatch.setattr(search, "_DOWNLOADED_AT_ONCE", 11)
    monkeypatch.setattr(judge_page, "LATEST", 40)
    monkeypatch.setattr(overview, "LATEST", 40)
    for query in ({"outcome": "pending"}, {"category": "default", "outcome": "miss"}, {"judge": "v1"}):
        wanted = [one["job_id"] for one in http.get("/v1/decisions", params=query | {"limit": 500}).json()["decisions"]]
        assert [line["job_id"] for line in all_lines(dashboard.open("/decisions", limit=25, **query))] == wanted
    by_misses = all_lines(dashboard.open("/decisions", limit=20, order="misses", **query))
    assert sorted(line["job_id"] for line in by_misses) == sorted(wanted)
    assert "None so far" in dashboard.open("/decisions", outcome="void").text
    assert len(dashboard.open("/decisions", find=wanted[-1]).rows("Decisions")) == 1

    assert "among the latest searched" in dashboard.open("/decisions").text

    part = dashboard.open(sort="name")
    aurocs = [table["auroc"] for table in http.get("/v1/report").json()["tables"]]
    assert (
        part.rows("Judges")[0]["AUROC"] != part.follow("Read every row").rows("Judges")[0]["AUROC"] == shown(aurocs[0])
    )
    assert [float(row["auroc"]) for row in part.download("Every table as CSV")] == aurocs
    page = part.follow("v1")
    assert "drawn from the latest 40" in page.text
    assert "AUROC" not in page.text
    assert (sum(int(row["n"]) for row in page.rows("Bins")), page.rows("Thresholds")[-1]["n"]) == (108, "36")
    assert page.download("Try a threshold as CSV")[-1]["n"] == "108"
    assert page.follow("Read every row").rows("Thresholds")[-1]["n"] == "108"


@one_database
def test_progress_toward_auto_and_the_share_automated(traffic, dashboard, http):
    traffic.put(spot_check=0)
    traffic.settle([True] * 100)
    traffic.settle([False] * 50, confidence=0.55)
    to_go = http.get("/v1/policy").json()["series"][0]["bins"][9]["outcomes_to_go"]
    outlooks = [row["Toward auto"] for row in dashboard.open().follow("v1").rows("Bins")]
    assert (outlooks[0], outlooks[9]) == ("–", f"{to_go} to go")
    assert outlooks[5].startswith("Calibrated at only 0.")

    traffic.settle([True] * 50)
    eventually(lambda: traffic.bin().action == "auto")
    assert dashboard.open().rows("Judges")[0]["Got auto"] == dashboard.open().terms(".tiles")["Saved"] == "0%"
    traffic.act(traffic.settle([False]), "auto_applied")
    assert dashboard.open().rows("Judges")[0]["Got auto"] == dashboard.open().terms(".tiles")["Saved"] == "0.5%"
    page = dashboard.open().follow("v1")
    assert page.rows("Bins")[9]["Toward auto"] == "Proven"
    assert "Got auto 1 Escaped 1 1 known Applied, and right 0 Applied, and wrong 1" in page.text


@one_database
def test_a_decision_shows_its_input_and_its_history(dashboard, api, judge):
    judge.answers([0.2, 0.8])
    job_id = api.decide("Ship it?", ["yes", "no"], ref="pr-1", metadata={"team": "web"})["job_id"]
    api.report_outcome(ref="pr-1", best="yes", note="It was fine.")
    api.report_outcome(ref="pr-1", best="no", correction=True)
    api.report_outcome(ref="pr-404", correct=True)
    page = dashboard.open("/decisions").press("Apply", find="pr-1").follow("Ship it?")
    assert page.texts(".choices li") == ["A yes 0.200", "B no chosen 0.800"]
    assert page.texts(".entry .badge") == ["miss", "hit"]
    for text in ("Because the script says so.", "It was fine.", "a correction", "team web", job_id):
        assert text in page.text
    assert [row["Ref"] for row in dashboard.open().follow("1 held").rows("Held outcomes")] == ["pr-404"]

    api.client.post("/v1/erasures", json={"ref": "pr-1"}).raise_for_status()
    erased = dashboard.open(f"/decisions/{job_id}").text
    assert ("was erased" in erased, "Ship it?" in erased, "It was fine." in erased) == (True, False, False)
    judge.answers([0.5])
    failed = api.decide()
    assert failed["error"]["message"] in dashboard.open("/decisions", outcome="failed").follow("Keep this lead?").text


@one_database
def test_a_spec_declared_late_excludes_unless_the_page_says_exploratory(filled, dashboard):
    form = dashboard.open("/settings/specs")
    refused = form.press("Declare", name="halves", edges="0, half, 1")
    assert (refused.status, refused.texts("[role=alert]")) == (422, ["Edge 2 must be a number from 0 to 1."])
    home = refused.press("Declare", edges="0; 0.5 1").follow("halves")
    assert (outcomes_in(home), "120 excluded" in home.text) == ("0", True)
    page = home.press("Apply", exploratory="true").follow("v1")
    assert page.html.select("main:has(.notice) .chart-reliability .exploratory")
    top = page.rows("Bins")[1]
    rows = page.follow("0.5–1")
    assert "Exploratory" in rows.text
    assert len(all_lines(rows)) == int(top["n"]) + int(top["Pending"])
    assert "No decision matches" in dashboard.open("/decisions", spec="halves", bin=1).text


@one_database
def test_an_empty_ledger_shows_commands_that_fill_it(dashboard, http):
    for address, body in re.findall(r"curl (\S+) .*? --json '(.*?)'", dashboard.open().text):
        http.post(address, content=body).raise_for_status()
    assert outcomes_in(dashboard.open()) == "1"


@one_database
def test_an_empty_ledger_shows_a_command_that_connects_an_agent_to_it(dashboard, cli, url):
    [command] = [text for text in dashboard.open().texts("pre") if text.startswith("hitrate config")]
    assert f"{url}/mcp" in cli(*command.split()[1:]).out


@one_database
def test_the_api_page_has_every_route_and_no_broken_link(dashboard, http):
    document, page = http.get("/openapi.json").json(), dashboard.open("/docs")
    assert dashboard.client.get(page.href("Download the OpenAPI document")).json() == document
    assert set(page.texts("summary > code")) == {*document["paths"], *document["components"]["schemas"]}
    assert "/settings" not in document["paths"]
    assert "settles_at" in page.texts("details")[0]
    assert "<code>" not in page.text
    assert {a["href"][1:] for a in page.html.select('a[href^="#"]')} <= {one["id"] for one in page.html.select("[id]")}
