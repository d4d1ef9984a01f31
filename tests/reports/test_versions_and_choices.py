"""Tables split by the caller's version, and by the choice."""

from sqlalchemy import update

from hitrate.domain.bins import BinQuery
from hitrate.reports.bins import bin_table
from hitrate.reports.calibration import report
from hitrate.reports.judge_page import judge_page
from hitrate.reports.models.judge_page import JudgePageQuery
from hitrate.reports.models.overview import OverviewQuery
from hitrate.reports.overview import overview
from hitrate.store.tables.decisions import decisions
from tests.store.test_views import rows_of


def test_each_version_has_its_own_table_everywhere(books, ledger, admin, http, cli):
    for count, version in ((1, None), (2, "v1"), (3, "v2")):
        books.record(count, version=version, correct=True)
    each = [(None, 1), ("v1", 2), ("v2", 3)]

    def found(route, part="tables", **query):
        return [(item["version"], item["n"]) for item in http.get(route, params=query).json()[part]]

    for route in ("/v1/bins", "/v1/report"):
        assert found(route) == each
        assert found(route, version="v1") == [("v1", 2)]
        assert found(route, by="judge") == [(None, 6)]
    assert found("/v1/check", "findings", min_hit_rate=0.5) == each
    assert found("/v1/check", "findings", max_ece=0.5, version="v2") == [("v2", 3)]
    assert [(row.table.version, row.decisions) for row in overview(ledger, admin, OverviewQuery()).tables] == each
    assert overview(ledger, admin, OverviewQuery(version="v2")).decisions == 3
    for version, n in each:
        assert judge_page(ledger, admin, JudgePageQuery(category="default", judge="old", version=version)).table.n == n
    assert {tuple(row.values()) for row in rows_of(ledger, "SELECT version, n FROM bin_table WHERE n > 0")} == set(each)
    assert http.get("/metrics").text.count("\nhitrate_hit_rate{") == 3
    assert 'version="v2"' in http.get("/metrics").text
    assert "default · old · version v2" in cli("bins", "--version", "v2").out


def test_a_choice_has_one_table_whatever_its_letter(books, ledger, admin):
    long = "Escalate, " * 30
    books.record(2, options=["keep", "drop"], choice="A", correct=True)
    [keyless] = books.record(1, options=["drop", "keep"], choice="B", correct=False)
    [unlabelled, _] = books.record(2, options=["drop", "keep"], choice="A", correct=True)
    books.record(4, options=[long, "keep"], choice="A", correct=True)
    with ledger.store.writing() as tx:
        tx.execute(update(decisions).where(decisions.c.ref == keyless).values(choice_key=None))
        tx.execute(update(decisions).where(decisions.c.ref == unlabelled).values(choice_label=None))
    for read in (bin_table, report):
        unnamed, *named = read(ledger, admin, BinQuery(by="choice")).tables
        assert [(table.split["choice"], table.n, table.hits) for table in named] == [("drop", 2, 2), ("keep", 3, 2)]
        assert (unnamed.split["choice"][0], unnamed.n) == ("#", 4)
