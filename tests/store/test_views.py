import re
from random import Random

import psycopg
import pytest

from tests.support.common import ROOT, code_blocks

KEYS = ("category", "judge", "scale", "signal")


def rows_of(ledger, query):
    with ledger.store.reading() as tx:
        return [dict(row) for row in tx.exec_driver_sql(query).mappings()]


def fill(http, prefix):
    random = Random(prefix)
    decisions, outcomes = [], [{"ref": f"{prefix}-never", "correct": True}]
    for number in range(150):
        ref, scale = f"{prefix}-{number}", random.choice(["confidence", "separation"])
        judge = random.choice([None, "model"])
        decisions.append({"ref": ref, scale: random.randint(30, 100) / 100, "judge": judge})
        if outcome := random.choice([{"correct": True}, {"correct": True}, {"correct": False}, {"void": True}, None]):
            outcomes.append({"ref": ref, **outcome})
    http.post("/v1/decisions", json=decisions).raise_for_status()
    http.post("/v1/outcomes", json=outcomes).raise_for_status()


@pytest.mark.parametrize("spec", ["deciles", "thirds"])
def test_the_bin_view_has_the_figures_of_the_api(ledger, http, api, spec):
    fill(http, "early")
    http.post("/v1/specs", json={"name": "thirds", "edges": [0, 1 / 3, 0.7, 1], "closed": "right"}).raise_for_status()
    fill(http, "late")
    rows = rows_of(ledger, f"SELECT * FROM bin_table WHERE spec = '{spec}' ORDER BY lo")
    tables = api.bin_table(spec=spec)["tables"]
    assert len(tables) == 4
    assert len(rows) == sum(len(table["bins"]) for table in tables)
    for table in tables:
        own = [row for row in rows if all(row[key] == table[key] for key in KEYS)]
        for row, shown in zip(own, table["bins"], strict=True):
            figures = {name: value for name, value in shown.items() if name in row}
            assert len(figures) == 11
            assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-12)
        for count in ("void", "excluded", "historical"):
            assert sum(row[count] for row in own) == table[count]
        assert bool(table["excluded"]) == (spec == "thirds")


def test_the_documented_queries_agree_with_the_api(ledger, http, api):
    fill(http, "all")
    by_hand, bins, *_ = code_blocks("docs/reference/sql.md", "sql")
    counted = sorted((row["n"], float(row["hit_rate"])) for row in rows_of(ledger, by_hand))
    shown = sorted((table["n"], table["hit_rate"]) for table in api.bin_table()["tables"])
    assert counted == [(n, pytest.approx(rate)) for n, rate in shown]
    assert len(rows_of(ledger, bins)) == 40
    assert len(rows_of(ledger, "SELECT job_id FROM joined_decisions")) == 150


def test_the_docs_name_every_column(ledger):
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/reference/sql.md").read_text(encoding="utf-8")))
    with ledger.store.reading() as tx:
        for view in ("joined_decisions", "bin_table"):
            assert set(tx.exec_driver_sql(f"SELECT * FROM {view}").keys()) <= named


@pytest.mark.parametrize("database", ["postgres"])
def test_the_read_only_role_reads_the_views_and_nothing_else(environment, api):
    api.record(confidence=0.9)
    url = environment["HITRATE_DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as owner:
        for recipe in code_blocks("docs/reference/sql.md", "sql")[2:]:
            owner.execute(recipe)
    with psycopg.connect(url, user="hitrate_reader", autocommit=True) as reader:
        assert reader.execute("SELECT sum(pending) FROM bin_table").fetchone() == (1,)
        assert reader.execute("SELECT score FROM joined_decisions").fetchall() == [(0.9,)]
        for statement in ("SELECT * FROM tokens", "DELETE FROM decisions", "SELECT * FROM web_scores"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(statement)
