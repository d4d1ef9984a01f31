import json

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Invalid
from hitrate.releases.check import check
from hitrate.releases.check_models import CheckQuery
from hitrate.releases.stats.paired_interval import paired_interval
from hitrate.reports.calibration import report

ONLY_SQLITE = pytest.mark.parametrize("database", ["sqlite"])


def checked(books, **query):
    return check(books.ledger, books.caller, CheckQuery(**query))


def answer(books, judge, count, correct, **fields):
    books.record(count, judge=judge, task=lambda place: f"Shared {place}", correct=correct, **fields)


@ONLY_SQLITE
def test_a_hit_rate_passes_or_fails_only_with_its_whole_interval(books):
    books.record(200, correct=lambda place: place >= 20)
    books.record(20, correct=True, category="thin")
    statuses = [checked(books, category="default", min_hit_rate=least).status for least in (0.8, 0.9, 0.95)]
    assert statuses == ["pass", "insufficient", "fail"]
    assert [checked(books, min_hit_rate=least).status for least in (0.5, 0.95)] == ["insufficient", "fail"]
    assert checked(books, min_hit_rate=0.5, min_outcomes=20).status == "pass"


@ONLY_SQLITE
def test_an_ece_fails_only_where_chance_cannot_explain_it(books):
    for category, misses in [("true", 10), ("unlucky", 14), ("boastful", 40)]:
        books.record(100, category=category, correct=lambda place, misses=misses: place >= misses)
    books.record(100, category="no confidence", confidence=None, separation=0.5, correct=True)
    statuses = {finding.category: finding.status for finding in checked(books, max_ece=0.03).findings}
    assert statuses == {"true": "pass", "unlucky": "insufficient", "boastful": "fail", "no confidence": "insufficient"}


@ONLY_SQLITE
def test_an_ece_fails_exactly_where_the_reports_interval_is_past_the_limit(books):
    books.record(100, correct=lambda place: place < 77)
    [table] = report(books.ledger, books.caller, BinQuery()).tables
    assert (table.ece_ci_low, table.ece_ci_high) == pytest.approx((0.012, 0.214), abs=5e-4)
    findings = [checked(books, max_ece=most).findings[0] for most in (0.011, 0.013, 0.04, 0.14)]
    assert [finding.status for finding in findings] == ["fail", "insufficient", "insufficient", "pass"]
    assert {(finding.ci_low, finding.ci_high) for finding in findings} == {(table.ece_ci_low, table.ece_ci_high)}


@ONLY_SQLITE
def test_outcomes_with_no_confidence_are_no_evidence_of_an_ece(books):
    books.record(300, confidence=None, separation=0.9, correct=True)
    books.record(3, confidence=0.99, separation=0.9, correct=True)
    [finding] = checked(books, max_ece=0.05).findings
    assert (finding.status, finding.n) == ("insufficient", 3)


def test_auto_must_be_proven_and_a_pin_proves_nothing(books):
    books.set_policy(category="pinned", pins=[{"lo": 0.9, "action": "auto"}])
    books.record(300, category="proven", correct=True)
    books.record(100, category="proven", confidence=0.6, correct=lambda place: place % 2 == 0)
    books.record(60, category="young", correct=True)
    books.record(100, category="pinned", correct=lambda place: place % 2 == 0)
    statuses = {finding.category: finding.status for finding in checked(books, require_auto=True).findings}
    assert statuses == {"proven": "pass", "young": "insufficient", "pinned": "fail"}
    assert [checked(books, category="proven", min_auto_share=least).status for least in (0.75, 0.8)] == ["pass", "fail"]


@ONLY_SQLITE
def test_auto_fails_where_the_record_rules_it_out_and_not_for_one_early_miss(books):
    books.record(5, category="unlucky", correct=lambda place: place > 0)
    books.record(1, category="unlucky")
    books.record(100, category="unlucky", correct=True)
    books.record(300, category="bad", correct=lambda place: place % 2 == 0)
    books.record(1, category="bad", confidence=0.85, correct=True)
    books.record(10, category="nameless", judge=None, correct=True)
    books.set_policy(category="withheld", allow_auto=False)
    books.record(60, category="withheld", correct=True)
    statuses = {finding.category: finding.status for finding in checked(books, require_auto=True).findings}
    assert statuses == {"unlucky": "insufficient", "bad": "fail", "nameless": "fail", "withheld": "fail"}


def test_judges_are_compared_on_the_questions_that_they_share(books):
    answer(books, "old", 300, lambda place: place >= 30)
    answer(books, "old", 100, False)
    answer(books, "same", 300, lambda place: place >= 30)
    books.record(50, judge="same", correct=False)
    answer(books, "worse", 300, lambda place: place >= 50)
    answer(books, "untried", 60, lambda place: place >= 30)
    books.record(judge="apart", correct=True)

    judges = ("same", "worse", "untried", "apart", "absent")
    findings = [checked(books, judge=judge, against="old").findings[0] for judge in judges]
    assert [(finding.status, finding.n) for finding in findings] == [
        ("pass", 300),
        ("fail", 300),
        ("insufficient", 60),
        ("insufficient", 0),
        ("insufficient", 0),
    ]
    assert findings[1].value == -20 / 300


@ONLY_SQLITE
def test_a_gain_in_one_category_does_not_hide_a_loss_in_another(books):
    for category, old_misses, new_misses in [("easy", 60, 0), ("vital", 0, 20)]:
        answer(books, "old", 100, lambda place, misses=old_misses: place >= misses, category=category)
        answer(books, "new", 100, lambda place, misses=new_misses: place >= misses, category=category)
    result = checked(books, judge="new", against="old")
    assert [(finding.category, finding.status) for finding in result.findings] == [(None, "pass"), ("vital", "fail")]
    assert result.status == "fail"


@ONLY_SQLITE
def test_a_judge_is_not_failed_for_never_being_asked_what_the_old_one_missed(books):
    answer(books, "old", 200, lambda place: place < 160, options=["a", "b", "c"])
    answer(books, "new", 160, lambda place: place >= 20, options=["a", "b", "c"])
    [finding] = checked(books, judge="new", against="old").findings
    assert (finding.status, "40 of the old judge's misses" in finding.text) == ("insufficient", True)


@ONLY_SQLITE
def test_a_fingerprint_may_be_left_out_unless_there_are_two(books):
    books.record(60, judge="model@1", correct=True)
    assert checked(books, judge="model", min_hit_rate=0.5).status == "pass"
    with pytest.raises(Invalid, match="never worse than itself"):
        checked(books, judge="model", against="model@1")
    books.record(judge="model@2")
    with pytest.raises(Invalid, match="model@1, model@2"):
        checked(books, judge="model", min_hit_rate=0.5)


@ONLY_SQLITE
@pytest.mark.parametrize("remote", [False, True])
def test_the_exit_status_is_the_answer(books, cli, request, new_token, monkeypatch, tmp_path, remote):
    books.record(200, correct=lambda place: place >= 20)
    if remote:
        monkeypatch.setenv("HITRATE_URL", request.getfixturevalue("url"))
        monkeypatch.setenv("HITRATE_TOKEN", new_token("read"))
        monkeypatch.setenv("HITRATE_DATABASE_URL", f"sqlite:///{tmp_path / 'never.db'}")
    runs = [
        ("--min-hit-rate 0.8 --max-ece 0.05", 0),
        ("--min-hit-rate 0.99", 1),
        ("--min-hit-rate 0.9", 2),
        ("--min-hit-rate 0.5 --category nothing", 2),
        ("", 3),
        ("--min-hit-rate", 3),
        ("--min-hit-rate 90", 3),
        ("--min-hit-rate nan", 3),
        ("--min-hitrate 0.8", 3),
        ("--min-hit-rate 0.8 extra", 3),
        ("--min-hit-rate 0.8 --spec nothing", 3),
        ("--against old", 3),
    ]
    assert [(flags, cli("check", *flags.split()).status) for flags, _ in runs] == runs
    assert json.loads(cli("check", "--min-hit-rate", 0.8, "--json").out)["findings"][0]["value"] == 0.9
    assert not (tmp_path / "never.db").exists()


@ONLY_SQLITE
def test_a_server_that_cannot_be_asked_is_an_error(cli, url, receiver, new_token, monkeypatch):
    for address, token, cause in [
        (url, "", "HITRATE_TOKEN must hold"),
        (url, "wrong", "valid token"),
        (url, "two\nlines", "cannot be sent"),
        (url, new_token("outcomes"), "lacks the scope"),
        (receiver.url, "any", "not as hitrate does"),
        ("/no/scheme", "any", "must be a URL"),
    ]:
        monkeypatch.setenv("HITRATE_URL", address)
        monkeypatch.setenv("HITRATE_TOKEN", token)
        ran = cli("check", "--require-auto")
        assert (ran.status, cause in ran.err) == (3, True), ran.err


@pytest.mark.parametrize(("wins", "losses", "n"), [(12, 5, 100), (1, 9, 40), (0, 0, 200), (0, 4, 60)])
def test_the_paired_interval_ends_where_the_score_test_rejects(wins, losses, n):
    for edge in paired_interval(wins, losses, n):

        def surprise(q, edge=edge):
            return -(wins * np.log(q + edge) + losses * np.log(q) + (n - wins - losses) * np.log(1 - 2 * q - edge))

        bounds = (max(0, -edge) + 1e-12, (1 - edge) / 2 - 1e-12)
        q = minimize_scalar(surprise, bounds=bounds, options={"xatol": 1e-12}).x
        score = (wins - losses - n * edge) / np.sqrt(n * (2 * q + edge - edge**2))
        assert abs(score) == pytest.approx(norm.ppf(0.975), abs=1e-4)


@pytest.mark.parametrize(("win", "loss", "n"), [(0.04, 0.06, 1000), (0, 0.02, 300), (0.1, 0.12, 200)])
def test_a_judge_that_is_worse_by_the_margin_seldom_passes(win, loss, n):
    draws = np.random.default_rng(3).multinomial(n, [win, loss, 1 - win - loss], 1000)
    assert np.mean([paired_interval(wins, losses, n)[0] >= -0.02 for wins, losses, _ in draws.tolist()]) <= 0.04
