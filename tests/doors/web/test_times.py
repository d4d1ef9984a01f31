"""Lists and charts go by the time of the decision, whatever that time is."""

from datetime import UTC, datetime, timedelta

import pytest

from hitrate.decisions import search
from hitrate.decisions.queries import listing
from hitrate.policy.updater.worker import update_policy_state
from hitrate.reports import judge_page
from hitrate.reports.models.judge_page import JudgePageQuery
from hitrate.watchers.outcomes import watch_held_outcomes, watch_outcomes
from hitrate.watchers.traffic import watch_traffic
from tests.doors.web.test_pages import all_lines

FIRST, LAST = "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z"


def post(http, path, rows):
    results = http.post(path, json=rows).json()["results"]
    assert [one["error"] for one in results if one.get("error")] == []


@pytest.fixture
def oldest_first(http):
    """Stores 60 decisions newest first, three to a day. The 20 newest are misses."""
    start = datetime(2025, 1, 1, tzinfo=UTC)
    rows = [
        {"ref": f"r{place}", "judge": "j", "confidence": 0.9, "decided_at": str(start + timedelta(place // 3))}
        for place in range(60)
    ]
    post(http, "/v1/decisions", sorted(rows, key=lambda row: row["decided_at"], reverse=True))
    post(http, "/v1/outcomes", [{"ref": f"r{place}", "correct": place < 40} for place in range(60)])
    return [row["ref"] for row in rows]


@pytest.mark.parametrize("few", [0, 1_000])
def test_the_api_lists_by_the_time_of_the_decision(oldest_first, http, monkeypatch, few):
    monkeypatch.setattr(listing, "_FEW_DECISIONS", few)
    for order, step in {"oldest": 1, "newest": -1, "lowest_score": 1, "highest_score": -1}.items():
        refs, query = [], {"order": order, "limit": 25}
        while query.get("cursor", "first"):
            page = http.get("/v1/decisions", params=query).json()
            refs += [one["ref"] for one in page["decisions"]]
            query["cursor"] = page["next_cursor"]
        assert refs == oldest_first[::step]


@pytest.mark.parametrize("window", [7, 1_000])
def test_the_dashboard_lists_by_the_time_of_the_decision(oldest_first, dashboard, monkeypatch, window):
    monkeypatch.setattr(search, "WINDOW", window)
    for query in ({}, {"judge": "j"}, {"order": "misses"}):
        assert [line["ref"] for line in all_lines(dashboard.open("/decisions", limit=25, **query))] == oldest_first[
            ::-1
        ]


def test_the_latest_decisions_show_a_fall_in_a_file_sorted_newest_first(oldest_first, ledger, admin, monkeypatch):
    monkeypatch.setattr(judge_page, "LATEST", 25)
    found = judge_page.judge_page(ledger, admin, JudgePageQuery(category="default", judge="j", threshold=0.5))
    periods = found.timeline.periods
    assert (sum(one.n for one in periods), sum(one.hits for one in periods)) == (25, 5)
    assert (found.latest, found.rows.n, found.table.n) == (25, 25, 60)


@pytest.mark.parametrize(("time", "week"), [(FIRST, "0001-01-01"), (LAST, "9999-12-27")], ids=["year 1", "year 9999"])
def test_an_extreme_time_breaks_no_read(http, dashboard, ledger, cli, tmp_path, time, week):
    refs = ["settled", "provisional", "pending"]
    fields = {"judge": "j", "confidence": 0.9, "decided_at": time, "task": "Keep it?", "choice": "keep"}
    post(http, "/v1/decisions", [{"ref": ref} | fields for ref in refs])
    post(http, "/v1/decisions", [{"ref": "today", "judge": "j", "confidence": 0.9}])
    sent = {"correct": True, "occurred_at": time}
    late = [{"ref": ref, "settles_at": time} | sent for ref in ("provisional", "held")]
    post(http, "/v1/outcomes", [{"ref": "settled"} | sent, *late])
    http.post("/v1/regrades/draw", json={"count": 5}).raise_for_status()
    http.post("/v1/regrades", json={"ref": "settled", "correct": False}).raise_for_status()
    for task in (update_policy_state, watch_traffic, watch_outcomes, watch_held_outcomes):
        task(ledger)

    assert [one["start"] for one in http.get("/v1/regrades", params={"by": "week"}).json()["periods"]] == [week]
    assert week in [one["split"]["week"] for one in http.get("/v1/bins", params={"by": "week"}).json()["tables"]]
    job_id = http.get("/v1/decisions", params={"ref": "settled"}).json()["decisions"][0]["job_id"]
    assert http.get(f"/v1/decisions/{job_id}").json()["decided_at"] == time
    assert time[:16].replace("T", " ") in dashboard.open("/decisions").text
    assert len(all_lines(dashboard.open("/decisions", limit=1))) == 4
    spans = [f"{name}={time}" for name in ("since", "until")]
    paths = ["/v1/regrades?by=month", "/v1/outcomes/held", "/v1/queue", "/v1/policy", "/v1/report?by=month", "/metrics"]
    paths += [f"/v1/{name}?{span}" for name in ("decisions", "report", "actions") for span in spans]
    pages = ["/", "/regrades", "/held", "/held.csv", "/review", "/review.csv", "/alerts", f"/decisions/{job_id}"]
    pages += [f"/judge?category=default&judge=j&{span}" for span in ("", *spans)]
    statuses = {path: http.get(path).status_code for path in paths}
    statuses |= {path: dashboard.client.get(path).status_code for path in pages}
    assert {path: status for path, status in statuses.items() if status != 200} == {}
    for name in ("all.csv", "all.jsonl"):
        assert cli("export", "-o", tmp_path / name).status == 0
        assert time[:19] in (tmp_path / name).read_text()
