import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.metrics import log_loss, roc_auc_score

from hitrate.domain import limits
from hitrate.ledger.current import bring_up_to_date
from hitrate.reports import calibration_rows
from hitrate.reports.models.overview import OverviewQuery
from hitrate.reports.overview import overview
from hitrate.reports.queries import counts, packed_groups
from hitrate.reports.queries import scores as scan
from tests.reports.test_bins import fill
from tests.support.doors import http_client


def tables(http, **query):
    return http.get("/v1/report", params=query).raise_for_status().json()["tables"]


def table(http, **query):
    [only] = tables(http, **query)
    return only


def test_the_inputs_that_broke_other_tools(http):
    cases = {
        "top": [(0.95, True), (1.0, False)],
        "bottom": [(0.0, False), (0.0, True)],
        "hundredths": [(i / 100, i % 2 == 0) for i in range(100)],
        "sparse": [(0.15, False), (0.95, True)],
        "all right": [(0.6, True), (0.7, True), (0.9, True)],
        "certain miss": [(1.0, False)],
    }
    fill(http, [(*row, {"category": name}) for name, rows in cases.items() for row in rows])
    found = {table["category"]: table for table in tables(http)}
    assert (found["top"]["bins"][9]["n"], found["top"]["ece"]) == (2, pytest.approx(0.475))
    assert (found["bottom"]["bins"][0]["n"], found["bottom"]["ece"]) == (2, 0.5)
    assert (found["bottom"]["auroc"], found["bottom"]["spearman"]) == (0.5, None)
    assert [bin["n"] for bin in found["hundredths"]["bins"]] == [10] * 10
    assert [bin["hit_rate"] for bin in found["sparse"]["bins"]] == [None, 0, *[None] * 7, 1]
    right = found["all right"]
    assert (right["auroc"], right["spearman"], right["hit_rate"]) == (None, None, 1)
    assert right["log_loss"] == pytest.approx(-math.log(0.6 * 0.7 * 0.9) / 3)
    assert found["certain miss"]["log_loss"] == pytest.approx(52 * math.log(2))


def test_automating_the_top_bands_raises_the_hit_rate(http):
    bands = [(0.5, 60, 100), (0.7, 246, 300), (0.85, 282, 300), (0.97, 297, 300)]
    fill(http, [(score, i < hits) for score, hits, n in bands for i in range(n)])
    curve = {point["coverage"]: point for point in table(http)["risk_coverage"]}
    assert list(curve) == [0.3, 0.6, 0.9, 1]
    assert (curve[1]["hit_rate"], curve[0.6]["hit_rate"]) == (0.885, 0.965)
    assert (curve[0.6]["threshold"], curve[0.6]["error"]) == (0.85, 0.035)


def test_a_report_holds_the_bin_tables_and_reads_every_row_to_the_last_bit(http, api, ledger, monkeypatch):
    monkeypatch.setattr(packed_groups, "FIRST_STEP", 7)
    draw = random.Random(1)
    scores = [5e-324, 1e-300, 2**-10, 0.7999999999999998, 0.8, 1.0, *(draw.random() ** 6 for _ in range(80))]
    fill(http, [(score, draw.random() < 0.5) for score in scores])
    bring_up_to_date(ledger, "default", "policy")
    found = table(http)
    assert api.table().items() <= found.items()
    assert [point["threshold"] for point in found["risk_coverage"]] == sorted(scores, reverse=True)
    assert table(http, since="2000-01-01") == found


def test_a_separation_is_ranked_and_its_confidence_is_checked(http):
    rows = [(0.9, True, 0.1), (0.6, False, 0.2), (0.7, True, 0.4), (None, False, 0.3)]
    fill(http, [(confidence, correct, {"separation": separation}) for confidence, correct, separation in rows])
    found = table(http)
    assert found["auroc"] == roc_auc_score([1, 0, 1, 0], [0.1, 0.2, 0.4, 0.3])
    assert found["log_loss"] == pytest.approx(log_loss([1, 0, 1], [0.9, 0.6, 0.7]))
    assert "the 3 of 4 outcomes that have a confidence" in found["verdict"]["text"]


def test_without_a_confidence_the_report_still_ranks(http):
    fill(http, [(None, i >= 15, {"separation": i / 30}) for i in range(30)])
    found = table(http)
    assert (found["verdict"]["kind"], found["auroc"], found["log_loss"], found["gap"]) == ("no_claim", 1, None, None)


def test_the_shape_needs_no_outcomes(http):
    fill(http, [(0.95, None)] * 30)
    found = table(http)
    assert (found["hit_rate"], found["risk_coverage"], found["verdict"]["outcomes_needed"]) == (None, [], 20)
    assert [warning["kind"] for warning in found["shape"]["warnings"]] == ["high", "collapsed"]


def test_slow_misses_show_as_pending_in_the_verdict(http):
    fill(http, [(0.85, True if i < 85 else None) for i in range(100)])
    assert "leaves out 15 pending" in table(http)["verdict"]["text"]


def test_a_miss_has_an_answer_only_where_it_can_be_told(http):
    two = {"category": "two", "options": ["ham", "spam"], "choice": "spam"}
    three = {"category": "three", "options": ["eggs", "ham", "spam"], "choice": "spam"}
    fill(http, [(0.9, correct, fields) for fields in (two, three) for correct in (True, False, None)])
    matrix = table(http, category="two")["confusion"]
    assert (matrix["labels"], matrix["counts"], matrix["kappa"]) == (["ham", "spam"], [[0, 0], [1, 1]], 0)
    matrix = table(http, category="three")["confusion"]
    assert (matrix["labels"], matrix["counts"], matrix["unknown"], matrix["kappa"]) == (["spam"], [[1]], [1], None)

    http.post("/v1/outcomes", json={"ref": "r4", "best": "eggs"}).raise_for_status()
    matrix = table(http, category="three")["confusion"]
    assert (matrix["labels"], matrix["counts"], matrix["unknown"]) == (["eggs", "spam"], [[0, 0], [1, 1]], [0, 0])


def test_free_text_has_no_matrix_and_loses_no_score(http, monkeypatch):
    monkeypatch.setattr(packed_groups, "FIRST_STEP", 12)
    monkeypatch.setattr(scan, "MOST_LABELS", 4)
    rows = [[{"category": "free", "choice": f"text {i}"}, {"category": "labels", "choice": "yes"}] for i in range(15)]
    fill(http, [(0.9, True, fields) for pair in rows for fields in pair])
    free, labels = tables(http)
    assert (free["confusion"], free["shape"]["n"], labels["confusion"]["counts"]) == (None, 15, [[15]])


def test_an_overconfident_first_step_shows_in_a_split(http):
    rates = {0: 10, 2: 36, 10: 36}
    fill(http, [(0.9, i < hits, {"trace": f"t{i}", "step": step}) for step, hits in rates.items() for i in range(40)])
    found = [
        (table["split"]["step"], table["verdict"]["kind"], table["shape"]["n"]) for table in tables(http, by="step")
    ]
    assert found == [("0", "overconfident", 40), ("2", "too_few", 40), ("10", "too_few", 40)]


def test_splits_by_time_and_metadata_and_filters_choose_the_rows(http):
    rows = [
        (0.1, True, {"decided_at": "2026-02-28T23:59:59Z", "metadata": {"team": "web"}}),
        (0.2, True, {"decided_at": "2026-03-01T12:00:00Z", "metadata": {"team": True}}),
        (0.3, True, {"decided_at": "2026-03-01T23:30:00-05:00", "judge": "other"}),
    ]
    fill(http, rows)

    def scores(**query):
        return {
            tuple(table["split"].values()): [point["threshold"] for point in table["risk_coverage"]]
            for table in tables(http, **query)
        }

    assert scores(by="week") == {("2026-02-23",): [0.2, 0.1], ("2026-03-02",): [0.3]}
    assert scores(by="month") == {("2026-02",): [0.1], ("2026-03",): [0.3, 0.2]}
    assert scores(by="metadata.team") == {("web",): [0.1], ("true",): [0.2], (None,): [0.3]}
    assert scores(by="none", since="2026-03-01", until="2026-03-02") == {(): [0.2]}
    assert scores(judge="other") == {(): [0.3]}


def test_rows_from_before_a_spec_count_only_when_exploring(http):
    fill(http, [(0.2, False)], "old")
    http.post("/v1/specs", json={"name": "halves", "edges": [0, 0.5, 1]}).raise_for_status()
    assert "excludes 1" in table(http, spec="halves")["verdict"]["text"]
    fill(http, [(0.9, True)], "new")
    declared, explored = table(http, spec="halves"), table(http, spec="halves", exploratory=True)
    assert (declared["shape"]["n"], declared["auroc"], explored["shape"]["n"], explored["auroc"]) == (1, None, 2, 1)


def test_the_tallies_alone_reach_the_verdict_of_the_report(http, ledger, admin):
    fill(http, [(0.8 + i % 2 / 10, i % 3 == 0) for i in range(60)])
    bring_up_to_date(ledger, "default", "policy")
    [line] = overview(ledger, admin, OverviewQuery()).tables
    cheap, full = line.table, table(http)
    assert cheap.model_dump(exclude={"verdict"}).items() <= full.items()
    assert cheap.verdict.kind == full["verdict"]["kind"] == "overconfident"


def test_a_report_keeps_to_its_scope_and_project(http, url, new_token):
    fill(http, [(0.9, True)])
    with http_client(url, new_token("decide")) as agent, http_client(url, new_token("read", project="other")) as other:
        assert agent.get("/v1/report").status_code == 403
        assert tables(other) == []


@pytest.mark.parametrize("limit", [(limits, "TABLES"), (counts, "MOST_SPLIT_TALLIES")])
def test_a_split_into_too_many_tables_is_refused(http, monkeypatch, limit):
    monkeypatch.setattr(*limit, 3)
    fill(http, [(0.9, True, {"step": step}) for step in range(4)])
    for route in ("/v1/report", "/v1/bins") if limit[0] is limits else ("/v1/bins",):
        response = http.get(route, params={"by": "step"})
        assert response.status_code == 422
        assert "limit of 2,000 tables" in response.json()["error"]["message"]


def test_writes_go_on_during_a_report_which_sees_one_snapshot(http, monkeypatch):
    fill(http, [(0.9, True)], "before")
    counted, written, stored_tallies = threading.Event(), threading.Event(), calibration_rows.stored_tallies

    def slow_read(*arguments):
        counted.set()
        assert written.wait(30)
        return stored_tallies(*arguments)

    monkeypatch.setattr(calibration_rows, "stored_tallies", slow_read)
    with ThreadPoolExecutor() as pool:
        reporting = pool.submit(table, http)
        assert counted.wait(30)
        fill(http, [(0.5, False)], "during")
        written.set()
    assert (reporting.result()["n"], reporting.result()["shape"]["n"], table(http)["n"]) == (1, 1, 2)
