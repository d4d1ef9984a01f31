import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from scipy.stats import binomtest

from hitrate.domain.specs import Spec
from hitrate.policy.updater.worker import update_policy_state
from hitrate.store.specs import insert_spec
from tests.support.doors import Refused


def fill(http, rows, prefix="r"):
    """Rows of (confidence, correct or None, other fields)."""
    decisions = [{"ref": f"{prefix}{i}", "confidence": row[0], **(row[2:] or [{}])[0]} for i, row in enumerate(rows)]
    outcomes = [{"ref": f"{prefix}{i}", "correct": row[1]} for i, row in enumerate(rows) if row[1] is not None]
    http.post("/v1/decisions", json=decisions).raise_for_status()
    http.post("/v1/outcomes", json=outcomes).raise_for_status()


def test_the_figures_equal_those_worked_by_hand(door, http):
    fill(http, [(0.95, True), (1.0, False), (0.15, False), (0.5, None)])
    table = door.table()
    assert (table["n"], table["hits"], table["pending"]) == (3, 1, 1)
    assert table["ece"] == pytest.approx((0.95 + 0.15) / 3, abs=1e-15)
    assert table["brier"] == pytest.approx((0.05**2 + 1 + 0.15**2) / 3, abs=1e-15)
    top, interval = table["bins"][9], binomtest(1, 2).proportion_ci(method="wilson")
    assert (top["ci_low"], top["ci_high"]) == pytest.approx((interval.low, interval.high))
    assert [bin["hit_rate"] for bin in table["bins"]] == [None, 0, *[None] * 7, 0.5]


def test_a_score_on_an_edge_goes_where_the_spec_says(api, http):
    http.post("/v1/specs", json={"name": "right", "edges": [i / 10 for i in range(11)], "closed": "right"})
    fill(http, [(i / 100, True) for i in range(101)])
    for filters in ({}, {"since": "2000-01-01"}):
        assert [bin["n"] for bin in api.table(**filters)["bins"]] == [10] * 9 + [11]
        assert [bin["n"] for bin in api.table(spec="right", **filters)["bins"]] == [11] + [10] * 9


def test_without_a_confidence_the_figures_that_need_one_are_null(api):
    api.report_outcome(job_id=api.record(separation=0.4)["job_id"], correct=True)
    table = api.table()
    assert (table["hit_rate"], table["ece"], table["brier"], table["bins"][4]["mean_confidence"]) == (
        1,
        None,
        None,
        None,
    )


def test_a_spec_excludes_every_decision_up_to_the_last_that_had_an_outcome(api, http):
    fill(http, [(0.9, None), (0.9, False), (0.9, None)])
    http.post("/v1/specs", json={"name": "halves", "edges": [0, 0.5, 1]}).raise_for_status()
    # The slow hit from before the quick miss stays out with it.
    http.post("/v1/outcomes", json=[{"ref": "r0", "correct": True}, {"ref": "r2", "correct": True}])
    table = api.table(spec="halves")
    assert (table["n"], table["hits"], table["excluded"]) == (1, 1, 2)
    exploratory = api.bin_table(spec="halves", exploratory=True)
    assert (exploratory["exploratory"], exploratory["tables"][0]["n"]) == (True, 3)
    assert (api.table()["n"], api.table()["excluded"]) == (3, 0)


def test_a_spec_never_changes(api, http):
    spec = {"name": "halves", "edges": [0, 0.5, 1]}
    declared = http.post("/v1/specs", json=spec).json()
    assert http.post("/v1/specs", json=spec).json() == declared
    for other in (spec | {"closed": "right"}, spec | {"name": "deciles"}):
        assert http.post("/v1/specs", json=other).status_code == 409
    assert [spec["name"] for spec in http.get("/v1/specs").json()["specs"]] == ["deciles", "halves"]
    with pytest.raises(Refused, match=r"unknown_spec.*deciles, halves"):
        api.bin_table(spec="thirds")


def test_specs_declared_during_writes_count_every_row(api, http):
    def work(number):
        if number % 4 == 1:
            http.post("/v1/specs", json={"name": f"s{number}", "edges": [0, 0.3, 1]}).raise_for_status()
        fill(http, [(i / 50, i % 2 == 0) for i in range(50)], prefix=f"{number}-")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(12)))
    assert [api.table(spec=f"s{number}", exploratory=True)["n"] for number in (1, 5, 9)] == [600] * 3


def test_a_declaration_that_was_cut_short_still_gives_the_whole_table(api, http, ledger, clock):
    fill(http, [(0.9, None)] * 3)
    ledger.store.write(lambda tx: insert_spec(tx, "default", Spec("late", (0, 1), "left", clock(), 0, tallied=False)))
    api.report_outcome(ref="r0", correct=True)
    assert (api.table(spec="late")["n"], api.table(spec="late")["pending"]) == (1, 2)


def test_tables_are_split_and_filtered_alike_on_both_databases(api, http):
    rows = [
        {"category": "a", "judge": "j", "decided_at": "2026-03-01T23:59:59.999999Z", "metadata": {'k"': True}},
        {"category": "a", "judge": "k", "decided_at": "2026-03-02T00:00:00Z", "metadata": {'k"': 1.5}},
        {"category": "b", "judge": "j", "decided_at": "2026-04-01T00:00:00+02:00", "metadata": {'k"': "web"}},
        {"category": "b", "decided_at": "2026-04-01T00:00:00Z"},
    ]
    fill(http, [(0.5, True, fields) for fields in rows])

    def shape(**query):
        return [(t["category"], t["judge"], *t["split"].values(), t["n"]) for t in api.bin_table(**query)["tables"]]

    assert shape() == [("a", "j", 1), ("a", "k", 1), ("b", None, 1), ("b", "j", 1)]
    assert shape(by="category") == [("a", None, 2), ("b", None, 2)]
    assert shape(by="none", judge="j") == [(None, "j", 2)]
    assert shape(by="none", since="2026-03-02", until="2026-04-01") == [(None, None, 2)]
    assert [row[2:] for row in shape(by='metadata.k"')] == [(None, 1), ("1.5", 1), ("true", 1), ("web", 1)]
    assert [row[2:] for row in shape(by="week")] == [("2026-02-23", 1), ("2026-03-02", 1), ("2026-03-30", 2)]
    assert [row[2:] for row in shape(by="month")] == [("2026-03", 3), ("2026-04", 1)]


def test_every_door_gives_the_same_numbers_from_tallies_or_rows(door, http, cli, ledger):
    seeded = random.Random(1)
    fill(http, [(seeded.random(), seeded.choice([True, False, None]), {"judge": f"j{i % 3}"}) for i in range(300)])
    update_policy_state(ledger)  # Or a calibrator may be fitted between the two reads.
    assert door.bin_table() == door.bin_table(since="2000-01-01")
    assert json.loads(cli("bins", "--json").out).items() <= door.bin_table().items()


def test_the_terminal_table_has_intervals_and_keeps_text_as_text(http, cli):
    fill(http, [(0.95, True, {"category": "[bold]x\x1b[2J"}), (0.95, False, {"category": "[bold]x\x1b[2J"})])
    out = cli("bins").out
    assert "[bold]x\\x1b[2J" in out
    assert "\x1b" not in out
    [line] = [line for line in out.splitlines() if line.startswith("0.9–1")]
    assert line.split() == ["0.9–1", "2", "1", "0", "0.950", "0.500", "0.09", "to", "0.91", "review"]
    assert cli("spec", "declare", "halves", "--edges", "0,0.5,1").status == 0
    assert "2 excluded" in cli("bins", "--spec", "halves").out
    assert "EXPLORATORY" in cli("bins", "--spec", "halves", "--exploratory").out


def test_verify_finds_and_repairs_tallies_that_differ_from_the_rows(api, http, ledger, cli):
    fill(http, [(0.95, True), (0.15, False)])
    right = api.table()
    with ledger.store.writing() as tx:
        tx.exec_driver_sql("UPDATE tallies SET hits = hits + 1 WHERE bin = 1")
        tx.exec_driver_sql("DELETE FROM tallies WHERE bin = 9")
    assert cli("verify").status == 1
    assert "2 bins differed; repaired" in cli("verify", "--repair").out
    assert (cli("verify").status, api.table()) == (0, right)
