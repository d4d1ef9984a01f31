"""Tables in which only a random part of the decisions owed an outcome, through a real ledger."""

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn import metrics
from sqlalchemy import bindparam, event, update

from hitrate.domain.bins import BinQuery
from hitrate.policy import draw
from hitrate.releases.check import check
from hitrate.releases.check_models import CheckQuery
from hitrate.reports.actions import action_report
from hitrate.reports.bins import bin_table
from hitrate.reports.calibration import report
from hitrate.reports.judge_page import judge_page
from hitrate.reports.models.actions import ActionQuery
from hitrate.reports.models.judge_page import JudgePageQuery
from hitrate.reports.verify_tallies import verify
from hitrate.store.saved_state import WHOLE_LEDGER, save_state
from hitrate.store.tables.decisions import decisions
from tests.store.test_views import rows_of
from tests.support.common import code_blocks
from tests.support.dashboard import visiting


def set_draws(ledger, refs, **fields):
    """Give stored decisions the fields that a draw would have, each a list or one value for all."""
    columns = {name: np.broadcast_to(values, len(refs)).tolist() for name, values in fields.items()}
    rows = [{"its_ref": ref} | {name: values[i] for name, values in columns.items()} for i, ref in enumerate(refs)]
    with ledger.store.writing() as tx:
        tx.execute(update(decisions).where(decisions.c.ref == bindparam("its_ref")), rows)
        unowed = (~decisions.c.owed, decisions.c.outcome == "pending")
        tx.execute(update(decisions).where(*unowed).values(outcome="unchecked"))
    verify(ledger, None, repair=True)


def fill_sampled(books, ledger, n=400):
    """The owed rows have outcomes, and of the rest only the misses do."""
    random = np.random.default_rng(3)
    scores, chose = random.uniform(0.5, 1, n).round(3), random.integers(0, 2, n)
    correct = random.random(n) < scores - 0.05
    chance = np.select([scores >= 0.85, scores >= 0.75], [0.25, 0.5], 1.0)
    owed = random.random(n) < chance
    refs = np.array(books.record(n, confidence=lambda i: float(scores[i]), choice=lambda i: "AB"[chose[i]]))
    set_draws(ledger, refs.tolist(), owed=owed, chance=chance)
    told = owed | ~correct
    books.settle(refs[told].tolist(), correct=lambda i: bool(correct[told][i]))
    return scores, correct, chose, owed / chance, told


def test_the_figures_equal_those_of_scikit_learn_with_sample_weights(books, ledger, admin):
    scores, correct, chose, weights, told = fill_sampled(books, ledger)
    [table] = report(ledger, admin, BinQuery()).tables
    assert (table.sampled, table.n, table.hits) == (True, told.sum(), (told & correct).sum())
    assert (table.unchecked, table.pending, table.shape.n) == ((~told).sum(), 0, 400)

    hit_rate, weighted = np.average(correct, weights=weights), {"sample_weight": weights}
    bins = np.searchsorted(np.arange(1, 10) / 10, scores, "right")
    repeats = weights.astype(int)
    expected = {
        "hit_rate": hit_rate,
        "mean_confidence": np.average(scores, weights=weights),
        "gap": np.average(scores - correct, weights=weights),
        "ece": np.abs(np.bincount(bins, weights * (scores - correct))).sum() / weights.sum(),
        "brier": metrics.brier_score_loss(correct, scores, **weighted),
        "log_loss": metrics.log_loss(correct, scores, **weighted),
        "auroc": metrics.roc_auc_score(correct, scores, **weighted),
        "spearman": np.corrcoef(rankdata(scores.repeat(repeats)), correct.repeat(repeats))[0, 1],
    }
    assert table.model_dump(include=set(expected)) == pytest.approx(expected, abs=1e-12)
    assert table.brier_parts.uncertainty == pytest.approx(hit_rate * (1 - hit_rate))
    assert table.confusion.kappa == pytest.approx(metrics.cohen_kappa_score(chose, chose ^ ~correct, **weighted))
    assert len(table.risk_coverage) > 50
    for point in table.risk_coverage:
        taken = weights * (scores >= point.threshold)
        assert (point.coverage, point.error) == pytest.approx(
            (taken.sum() / weights.sum(), np.average(~correct, weights=taken))
        )
    assert f"is right {hit_rate:.2f} of the time ({table.ci_low:.2f} to {table.ci_high:.2f})" in table.verdict.text


def test_every_way_to_a_sampled_rate_gives_the_same(books, ledger, admin, cli):
    fill_sampled(books, ledger)
    [table] = bin_table(ledger, admin, BinQuery()).tables
    since = BinQuery(since="2000-01-01")
    assert bin_table(ledger, admin, since).tables == [table]
    assert (
        report(ledger, admin, since).tables[0].model_dump() == report(ledger, admin, BinQuery()).tables[0].model_dump()
    )

    rate = pytest.approx((table.hit_rate, table.ci_low, table.ci_high))
    [period] = judge_page(ledger, admin, JudgePageQuery(category="default", judge="old")).timeline.periods
    assert (period.hit_rate, period.ci_low, period.ci_high) == rate
    assert (period.mean_confidence, period.unchecked) == (pytest.approx(table.mean_confidence), table.unchecked)
    [finding] = check(ledger, admin, CheckQuery(min_hit_rate=0.1, min_outcomes=int(table.effective_n) + 1)).findings
    assert (finding.value, finding.ci_low, finding.ci_high) == rate
    assert (finding.status, finding.n) == ("insufficient", table.n)

    [row] = rows_of(ledger, code_blocks("docs/reference/sql.md", "sql")[0])
    assert (row["n"], row["hit_rate"], row["claimed"]) == pytest.approx(
        (table.n, table.hit_rate, table.mean_confidence)
    )
    rows = rows_of(ledger, "SELECT * FROM bin_table ORDER BY lo")
    for row, shown in zip(rows, table.bins, strict=True):
        figures = shown.model_dump(exclude={"action", "expected_hit_rate"})
        assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-12)
    assert [bool(row["sampled"]) for row in rows] == [False] * 7 + [True] * 3
    assert "unchecked; sampled" in cli("bins").out


def test_the_servers_own_draws_give_a_rate_that_complaints_do_not_lower(books, ledger, admin, url, new_token):
    with ledger.store.writing() as tx:
        save_state(tx, WHOLE_LEDGER, draw.SECRET_SUBJECT, "seed")
    books.set_policy(sample=0.2)
    refs = books.record(500, version="v1")
    owed = {row["ref"] for row in rows_of(ledger, "SELECT ref FROM joined_decisions WHERE owed")}
    missed = set(refs[::10])
    told = sorted(owed | missed)
    books.settle(told, correct=lambda place: told[place] not in missed)

    [table] = bin_table(ledger, admin, BinQuery()).tables
    assert (table.sampled, table.n, table.unchecked) == (True, len(told), 500 - len(told))
    assert table.hits / table.n < table.ci_low < 0.9 < table.ci_high
    with visiting(url, new_token("read")) as dashboard:
        page = dashboard.open("/judge", category="default", judge="old", version="v1")
        assert "This is from a weighted sample" in " ".join(page.texts("main"))


def test_complaints_alone_give_no_rate(books, ledger, admin, cli, tmp_path):
    refs = books.record(30)
    set_draws(ledger, refs, owed=False, chance=0.1)
    books.settle(refs[:25], correct=False)
    [table] = report(ledger, admin, BinQuery()).tables
    assert (table.n, table.hit_rate, table.ece, table.log_loss, table.risk_coverage) == (25, None, None, None, [])
    assert table.verdict.text.startswith("No outcomes yet of the decisions that owe one.")
    assert check(ledger, admin, CheckQuery(min_hit_rate=0.5, max_ece=0.1)).status == "insufficient"
    assert "25 with an outcome, 5 unchecked" in cli("report").out
    cli("report", "--html", str(tmp_path / "report.html"))
    assert "that owe one" in (tmp_path / "report.html").read_text(encoding="utf-8")


def automate(books, ledger, *, automated, checked, wrong):
    refs, checks = books.record(automated), books.record(checked, correct=lambda place: place >= wrong)
    set_draws(ledger, refs, action="auto", would_auto=True, owed=False, chance=0.1)
    set_draws(ledger, checks, spot_check=True, would_auto=True, chance=0.1)
    return refs


def test_spot_checks_give_the_escapes_and_complaints_only_their_floor(books, ledger, admin):
    refs = automate(books, ledger, automated=180, checked=20, wrong=1)
    books.settle(refs[:4], correct=False)
    escape = action_report(ledger, admin, ActionQuery()).escape
    assert (escape.sampled, escape.n, escape.escapes, escape.spot_checks) == (True, 4, 4, 20)
    assert (escape.rate, escape.estimated.value, escape.estimated.ci_low) == pytest.approx((0.05, 9, 4))
    assert escape.text.startswith("1 of 20 spot checks were wrong. Of 180 auto decisions, 4 are known")

    books.settle(refs[4:18], correct=False)
    escape = action_report(ledger, admin, ActionQuery()).escape
    assert (escape.rate, escape.estimated.value, escape.advice) == (0.1, 18, "tighten")


@pytest.mark.parametrize(("wrong", "alerts"), [(0, 0), (10, 1)])
def test_the_escape_alert_follows_the_spot_checks(books, ledger, wrong, alerts):
    books.settle(automate(books, ledger, automated=360, checked=40, wrong=wrong)[:6], correct=False)
    assert len(books.alerts("escape_ratio")) == alerts


def test_pairs_are_weighted_and_leave_out_complaints(books, ledger, admin):
    def ask(judge, correct):
        return books.record(40, judge=judge, task=lambda place: f"Shared {place}", correct=correct)

    old, new = ask("old", lambda place: place < 30), ask("new", lambda place: place >= 10)
    chances = [0.25] * 10 + [1.0] * 25 + [0.25] * 5
    set_draws(ledger, old, chance=chances, owed=[True] * 35 + [False] * 5)
    set_draws(ledger, new[:10], chance=0.5)
    [finding] = check(ledger, admin, CheckQuery(judge="new", against="old")).findings
    # A question has one draw, so both judges owed an outcome with the smaller of their chances.
    assert (finding.n, finding.value) == (35, pytest.approx((5 - 40) / 65))


def test_a_report_by_time_reads_the_rows_once(books, ledger, admin):
    books.record(4, correct=True)
    statements = []
    with ledger.store.reading() as tx:
        event.listen(tx.engine, "before_cursor_execute", lambda *arguments: statements.append(arguments[2]))
    assert report(ledger, admin, BinQuery(by="week")).tables[0].n == 4
    assert sum("decisions.score" in statement and "GROUP BY" in statement for statement in statements) == 1
