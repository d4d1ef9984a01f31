"""The policy as its users meet it: over HTTP, MCP and the command line."""

import json

import pytest

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Invalid, UnknownSpec
from hitrate.domain.specs import SpecRequest
from hitrate.policy.updater import refit
from hitrate.reports.bins import bin_table
from hitrate.reports.specs import declare_spec
from tests.support.common import eventually
from tests.support.traffic import TO_PROVE, Traffic, every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@sqlite_only
def test_a_server_updates_proofs_by_itself_from_outcomes_that_another_replica_took(door, open_replica, admin):
    options = [{"id": name, "description": name} for name in ("low", "top", "mid")]
    replica = Traffic(open_replica(), admin)
    replica.put(spot_check=0)
    replica.settle([True] * TO_PROVE, probabilities=[0.03, 0.96, 0.01], options=options, confidence=None)

    def automated():
        answer = door.record(judge="v1", probabilities=[0.01, 0.96, 0.03], options=options)
        return answer["action"] == "auto" and answer

    answer = eventually(automated)
    assert answer["conformal_set"] == {"coverage": 0.9, "options": ["top"]}
    assert (answer["calibrator_version"], answer["evidence"]["n"]) == (1, TO_PROVE)
    assert door.get_result(answer["job_id"])["why"] == answer["why"]
    assert door.table()["bins"][9]["action"] == "auto"


def test_the_policy_is_versioned_and_only_an_admin_changes_it(http, new_token):
    assert http.get("/v1/policy").json()["version"] == 0
    for _ in range(2):
        view = http.put("/v1/policy", json={"category": "refunds", "costs": {"gain": 200, "loss": 2000}}).json()
    assert (view["version"], view["changed_by"], round(view["max_error"], 3)) == (1, "admin", 0.091)
    view = http.put("/v1/policy", json={"outcome_due": "6h", "thresholds": {"review": 0.7}}).json()
    assert (view["version"], view["max_error"], view["outcome_due"]) == (2, 0.05, "PT6H")
    assert view["categories"]["refunds"]["thresholds"] == {"auto": 0.85, "review": 0.7, "review_elevated": 0.45}
    assert http.get("/v1/policy/versions/1").json()["outcome_due"] == "P14D"
    assert http.get(f"/v1/policy/versions/{10**30}").status_code == 404

    agent = {"authorization": f"Bearer {new_token('decide', 'read', 'outcomes')}"}
    assert http.get("/v1/policy/calibrators", headers=agent).json() == {"calibrators": []}
    assert http.put("/v1/policy", json={"max_error": 0.5}, headers=agent).status_code == 403
    assert http.post("/v1/policy/restarts", json={"category": "refunds"}, headers=agent).status_code == 403
    assert "max_eror" in http.put("/v1/policy", json={"max_eror": 0.5}).json()["error"]["message"]


@sqlite_only
def test_null_goes_back_to_the_inherited_rule(traffic):
    traffic.put(costs={"gain": 1, "loss": 9})
    category_rules = traffic.put(category="a", max_error=0.01, min_outcomes=5)
    assert (category_rules.max_error, category_rules.costs) == (0.01, None)
    back = traffic.put(category="a", max_error=None)
    assert (back.max_error, back.costs.loss, back.min_outcomes) == (0.1, 9, 5)
    assert traffic.put(category="a", min_outcomes=None).categories == {}
    assert traffic.put(costs=None).max_error == 0.05


@sqlite_only
def test_a_rule_that_makes_no_sense_is_refused_with_its_cause(traffic, admin):
    declare_spec(traffic.ledger, admin, SpecRequest(name="halves", edges=[0, 0.5, 1]))
    traffic.put(category="a", spec="halves")
    for rules, cause in [
        ({"max_error": 0}, "max_error must be"),
        ({"max_error": 5}, "max_error must be a number from 0 to 1"),
        ({"max_error": 0.1, "costs": {"gain": 1, "loss": 1}}, "not both"),
        ({"outcome_due": "soon"}, "outcome_due must be a length of time"),
        ({"outcome_due": True}, "outcome_due must be a length of time"),
        ({"outcome_due": 1e300}, "outcome_due must be"),
        ({"thresholds": {"auto": 0.5}}, "thresholds must rise"),
        ({"pins": [{"lo": 0.95, "action": "auto"}]}, "not a bin"),
        ({"pins": [{"lo": 0.5, "action": "refuse"}]}, "in the category 'a' is not a bin"),
        ({"pins": [{"lo": 0.9, "action": "auto"}] * 2}, "twice"),
        ({"spec": "thirds"}, "No bin spec 'thirds'"),
    ]:
        with pytest.raises((Invalid, UnknownSpec), match=cause):
            traffic.put(**rules)
    assert traffic.policy().version == 1


def test_a_dry_run_shows_what_would_have_been_automated_and_changes_nothing(traffic):
    traffic.settle([True] * TO_PROVE + every(50, 100) + [None])
    before = traffic.policy()
    result = traffic.put(dry_run=True).dry_run
    assert (result.decisions, result.automated, result.errors, result.unknown) == (TO_PROVE + 101, 101, 2, 1)
    assert (result.error_rate, result.complete, result.really_automated) == (0.02, True, 0)
    strict = traffic.put(dry_run=True, max_error=0.001)
    assert (strict.max_error, strict.dry_run.automated, strict.dry_run.error_rate) == (0.001, 0, None)
    assert traffic.policy() == before


@sqlite_only
def test_the_bin_table_shows_auto_only_where_all_that_a_bin_covers_has_it(traffic, admin):
    def actions(**query):
        return [
            [row.action for row in table.bins] for table in bin_table(traffic.ledger, admin, BinQuery(**query)).tables
        ]

    declare_spec(traffic.ledger, admin, SpecRequest(name="wide", edges=[0, 0.5, 1]))
    declare_spec(traffic.ledger, admin, SpecRequest(name="fine", edges=[0, 0.2, 0.9, 0.97, 1]))
    traffic.settle([False] * 100, confidence=0.25)
    traffic.settle([True] * TO_PROVE)
    [deciles] = actions()
    assert (deciles[2], deciles[8], deciles[9]) == ("refuse", "review", "auto")
    assert actions(spec="wide")[0][1] == "review"
    assert actions(spec="fine") == [["refuse", "review", "auto", "auto"]]
    traffic.record(1, judge="v2")
    assert [table[9] for table in actions() + actions(by="none")] == ["auto", "review", "review"]


def write_file(path, results):
    path.write_text("judge,confidence,correct\n" + "".join(f"[v1],0.95,{result:d}\n" for result in results))
    return path


@sqlite_only
def test_a_sorted_import_calibrates_fairly_and_proves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(refit, "SAMPLE_OUTCOMES", 500)
    assert cli("import", write_file(tmp_path / "sorted.csv", [True] * 1_400 + [False] * 600)).status == 0
    [series] = json.loads(cli("policy", "--json").out)["series"]
    top = series["bins"][9]
    assert (top["counted"], top["calibrated"]) == (0, pytest.approx(0.7, abs=0.03))
    assert series["calibrator"]["sample"] < 600
    [shown] = json.loads(cli("policy", "calibrators", "--json").out)["calibrators"]
    assert shown["quality"]["ece_before"] == pytest.approx(0.25, abs=0.03)
    assert shown["quality"]["ece_after"] < 0.1
    assert "Out of sample: ECE" in cli("policy", "calibrators").out


def test_the_command_line_is_never_stale(cli, tmp_path):
    cli("import", write_file(tmp_path / "good.csv", [True] * 200), "--as-evidence")
    assert json.loads(cli("bins", "--json").out)["tables"][0]["bins"][9]["action"] == "auto"
    assert "default · [v1] (confidence), 200 outcomes" in cli("policy").out
    assert "Nothing was changed" in cli("policy", "set", "--max-error", 0.1, "--dry-run").out
    changed = cli(
        "policy", "set", "--gain", 200, "--loss", 2000, "--pin", "0.8=refuse@a:b@c", "--outcome-due", "3 days"
    )
    assert all(part in changed.out for part in ("version 1", "max_error 0.0909", "0.8=refuse@a:b@c", "due in 3d"))
    assert "pins: none" in cli("policy", "set", "--reset", "pins").out
    assert cli("policy", "restart", "--category", "default").status == 0
    assert "Restarted by cli" in cli("policy").out
    assert json.loads(cli("bins", "--json").out)["tables"][0]["bins"][9]["action"] == "review"


@sqlite_only
def test_a_mistyped_command_is_told_why(cli):
    for arguments, cause in [
        (["set"], "Name a rule"),
        (["set", "--gain", 1], "costs.loss is required"),
        (["set", "--pin", "top"], "--pin takes"),
        (["set", "--reset", "all"], "--reset takes"),
        (["--project", "staging", "set", "--max-error", 0.5], "Put the flags after"),
    ]:
        ran = cli("policy", *arguments)
        assert (ran.status, cause in ran.err) == (1, True)


@sqlite_only
def test_a_parameter_in_the_url_is_never_ignored(http):
    assert http.put("/v1/policy?dry_run=true", json={"max_error": 0.4}).json()["dry_run"]["decisions"] == 0
    for method, path, body in [
        ("PUT", "/v1/policy?category=refunds", {"max_error": 0.4}),
        ("POST", "/v1/policy/restarts?judge=v1", {"category": "default"}),
        ("POST", "/v1/erasures?dry_run=true", {"category": "default"}),
        ("POST", "/v1/decisions?category=refunds", {"confidence": 0.9}),
        ("POST", "/v1/actions?taken=edited", {"ref": "a", "taken": "approved"}),
    ]:
        response = http.request(method, path, json=body)
        assert (response.status_code, "in the JSON body" in response.text) == (422, True), path
    view = http.get("/v1/policy").json()
    assert (view["version"], view["series"]) == (0, [])


@sqlite_only
def test_a_rule_in_another_shape_is_shown_the_right_one(http):
    for rules, shown in [
        ({"pins": {"0.9": "review"}}, '[{"lo": 0.9, "action": "review"}]'),
        ({"pins": [{"bin": 9, "action": "auto"}]}, '[{"lo": 0.9, "action": "review"}]'),
        ({"thresholds": [0.85, 0.65, 0.45]}, '{"auto": 0.85, "review": 0.65, "review_elevated": 0.45}'),
        ({"gain": 200, "loss": 2000}, '{"gain": 200, "loss": 2000}'),
        ({"restart": True}, "POST /v1/policy/restarts"),
        ({"outcome_due_days": 7}, "min_outcomes, outcome_due, calibrator"),
        ({"outcome_due": 14}, "14d or 14s"),
    ]:
        assert shown in http.put("/v1/policy", json=rules).json()["error"]["message"]
    assert http.put("/v1/policy", json={"outcome_due": 3600}).json()["outcome_due"] == "PT1H"
    refused = http.post("/v1/policy/restarts", json={"category": "default", "bin": 9})
    assert "category, judge, lo" in refused.json()["error"]["message"]
