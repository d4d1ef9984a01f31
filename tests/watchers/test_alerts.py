import json
import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from pydantic import SecretStr
from sqlalchemy import Engine, event

from hitrate.alerts.models import NewAlert, WebhookRequest
from hitrate.alerts.project_webhook import set_webhook
from hitrate.alerts.queries.alerts import add_alert
from hitrate.alerts.webhook import deliver_alerts
from hitrate.domain.access import Caller
from hitrate.policy.updater.worker import update_policy_state
from tests.support.common import eventually
from tests.support.doors import http_client, serving
from tests.support.postgres import free_port
from tests.support.processes import pgbouncer

ALL_AUTO = [{"lo": 0.9, "action": "auto"}]
SECRET_PATH = "/services/T0/B0/hush"


def raise_alert(ledger, text="Look", project="default", kind="drift"):
    with ledger.store.writing() as tx:
        add_alert(tx, NewAlert(project, kind, text, "c", "j", text), ledger.clock())


def test_alerts_are_listed_after_an_id_and_within_a_project(ledger, http, url, new_token, clock):
    raise_alert(ledger, "theirs", project="other")
    raise_alert(ledger, "earned", kind="auto_earned")
    raise_alert(ledger, "second")
    raise_alert(ledger, "third")

    def texts(**query):
        return [alert["text"] for alert in http.get("/v1/alerts", params=query).json()["alerts"]]

    assert (texts(), texts(after=2), texts(order="newest", limit=1)) == (
        ["earned", "second", "third"],
        *[["third"]] * 2,
    )
    assert texts(open=True) == ["second", "third"]
    with http_client(url, new_token("read")) as reader:
        assert reader.post("/v1/alerts/2/dismiss").status_code == 403
    assert [http.post(f"/v1/alerts/{key}/dismiss").status_code for key in (2, 9, 10**30)] == [200, 404, 422]
    assert texts(open=True) == ["third"]
    clock.advance(days=7)
    assert texts(open=True) == []
    assert http.get("/v1/alerts", params={"after": 10**30}).status_code == 422


def test_a_judge_that_follows_another_is_news_once(books):
    books.record()
    assert books.alerts() == []
    books.record(judge="new")
    books.record(judge="new", category="first of its kind")
    books.watch()
    books.record(judge="new", separation=0.5)
    [alert] = books.alerts()
    assert (alert.kind, alert.category, alert.judge) == ("new_judge", "default", "new")


def test_an_old_judge_on_a_new_scale_is_no_new_judge(books):
    books.record()
    books.record(judge="new")
    books.record(separation=0.5)
    assert [alert.judge for alert in books.alerts()] == ["new"]


def test_a_flood_of_judges_is_summed_up_once_a_day(books, clock):
    books.record(40, judge=lambda place: f"j{place:02}")
    books.watch()
    books.record(judge="one more")
    books.record(2, judge=lambda place: f"j{place}", category="calm")
    alerts = books.alerts("new_judge")
    assert [alert.judge for alert in alerts] == ["j01", "j02", "j03", None, "j1"]
    assert "40 in all" in alerts[3].text
    clock.advance(days=1)
    books.record(judge="tomorrow's")
    assert "tomorrow's, after one more" in books.alerts("new_judge")[5].text


def test_a_running_job_holds_up_no_alert_and_is_watched_when_it_ends(books, api, ledger, judge):
    books.record()
    ledger.wait_seconds = 0
    judge.gate.clear()
    job_id = api.decide()["job_id"]
    books.record(2, judge=lambda place: f"j{place}", category="other")
    assert [alert.category for alert in books.alerts("new_judge")] == ["other"]
    ledger.wait_seconds = 45
    judge.gate.set()
    assert api.get_result(job_id, wait_seconds=30)["status"] == "done"
    assert [alert.category for alert in books.alerts("new_judge")] == ["other", "default"]


def test_overdue_outcomes_alert_where_no_judge_is_named(books, clock):
    books.record(2, judge=None)
    clock.advance(days=14)
    [alert] = books.alerts("outcomes_overdue")
    assert (alert.judge, "2 decisions" in alert.text) == (None, True)


def test_decisions_that_were_recorded_late_alert_when_the_proof_finds_them_overdue(books, clock):
    books.record()
    assert books.alerts() == []
    refs = books.record(3, decided_at=clock.after(days=-15))
    update_policy_state(books.ledger)
    [alert] = books.alerts(open=True)
    assert (alert.kind, "3 decisions" in alert.text) == ("outcomes_overdue", True)
    books.settle(refs[:1], correct=True)
    update_policy_state(books.ledger)
    assert books.alerts(open=True) == [alert]
    clock.advance(days=8)
    assert (len(books.alerts()), books.alerts(open=True)) == (1, [])
    books.settle(refs[1:], correct=True)
    update_policy_state(books.ledger)
    books.watch()

    refs = books.record(decided_at=clock.after(days=-15))
    update_policy_state(books.ledger)
    assert len(books.alerts(open=True)) == 1
    books.settle(refs, correct=True)
    update_policy_state(books.ledger)
    assert books.alerts(open=True) == []


def test_overdue_outcomes_alert_with_no_traffic_and_close_when_they_come(books, clock):
    books.record(correct=True)
    books.settle(books.record(), correct=True, settles_at=clock.after(days=60))
    refs = books.record(2)
    clock.advance(days=13)
    assert books.alerts() == []
    clock.advance(days=1)
    [alert] = books.alerts(open=True)
    assert (alert.kind, "2 decisions" in alert.text) == ("outcomes_overdue", True)
    books.settle(refs[:1], correct=True)
    assert books.alerts(open=True) == [alert]
    books.settle(refs[1:], correct=True)
    assert [alert.open for alert in books.alerts()] == [False]


def test_a_reminder_comes_only_for_outcomes_that_went_overdue_since(books, clock):
    books.set_policy(outcome_due="1d")
    books.record()
    clock.advance(days=1)
    assert len(books.alerts()) == 1
    clock.advance(days=30)
    assert len(books.alerts()) == 1
    books.record(3)
    clock.advance(days=1)
    assert "3 decisions" in books.alerts()[1].text


def test_an_outcome_that_stays_held_alerts_its_own_project(books, books_of, admin, new_token, clock):
    new_token("outcomes", project="other")
    others = books_of(replace(admin, project="other"))
    others.settle(["early", "late"], correct=True)
    clock.advance(minutes=30)
    others.record(ref="early")
    assert others.alerts() == []
    clock.advance(minutes=30)
    [alert] = others.alerts()
    assert (alert.kind, "1 outcome " in alert.text, books.alerts()) == ("outcomes_unmatched", True, [])
    others.record(ref="late")
    assert others.alerts(open=True) == []


def test_a_bad_escape_ratio_alerts_until_it_recovers(books, clock):
    books.set_policy(pins=ALL_AUTO)
    books.record(100, correct=lambda place: place >= 3)
    assert books.alerts("escape_ratio") == []
    books.record(20, correct=lambda place: place >= 9)
    [alert] = books.alerts("escape_ratio", open=True)
    assert "12 of 120" in alert.text
    books.record(300, correct=True)
    assert [alert.open for alert in books.alerts("escape_ratio")] == [False]


@pytest.mark.parametrize("database", ["sqlite"])
def test_misses_that_surface_before_hits_settle_raise_no_alarm(books, clock):
    books.set_policy(pins=ALL_AUTO)
    books.settle(books.record(500), correct=True, settles_at=clock.after(days=7))
    books.record(6, correct=False)
    assert books.alerts("escape_ratio") == []


@pytest.fixture
def pooled_url(postgres, environment):
    """The test's database through PgBouncer in transaction mode, with fewer connections than replicas."""
    port = free_port()
    settings = (
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
    )
    with pgbouncer(postgres, settings):
        yield environment["HITRATE_DATABASE_URL"].replace(f":{postgres.port}/", f":{port}/")


@pytest.mark.parametrize(("database", "pooled"), [("sqlite", False), ("postgres", False), ("postgres", True)])
def test_replicas_raise_and_post_each_alert_once(books, open_replica, clock, receiver, request, pooled):
    route = {"database_url": SecretStr(request.getfixturevalue("pooled_url"))} if pooled else {}
    books.record(judge="new")
    books.record()
    books.settle(["unknown"], correct=True)
    books.watch()
    clock.advance(days=15)
    replicas = [open_replica(alert_url=SecretStr(receiver.url), **route) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(books.watch, replicas))
        list(pool.map(deliver_alerts, replicas))
    late = ["outcomes_overdue", "outcomes_overdue", "outcomes_unmatched"]
    assert sorted(alert.kind for alert in books.alerts()) == ["new_judge", *late]
    # The first is a fortnight old by now.
    assert sorted(post["kind"] for post in receiver.posts) == late


def test_an_idle_pass_writes_nothing_and_reads_no_series(books, clock):
    books.set_policy(pins=ALL_AUTO)
    books.record(5)
    books.record(5, correct=True, category="other")
    books.watch()
    clock.advance(hours=1)
    statements = []

    def keep(_connection, _cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", keep)
    try:
        books.watch()
    finally:
        event.remove(Engine, "before_cursor_execute", keep)
    assert statements
    # Held grades are found among the placeholders, which are in no series.
    statements = [text.replace("decisions.series_id IS NULL", "") for text in statements]
    assert [text for text in statements if "INSERT" in text or "decisions.series_id" in text] == []


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_server_raises_and_posts_by_itself(books, open_replica, clock, receiver):
    books.record()
    clock.advance(days=15)
    with serving(open_replica(alert_url=SecretStr(receiver.url))):
        [post] = eventually(lambda: receiver.posts)
    assert {"id": 1, "kind": "outcomes_overdue", "category": "default", "judge": "old"}.items() <= post.items()


def test_delivery_is_retried_escapes_text_and_never_logs_the_url(books, open_replica, clock, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    ledger = open_replica(webhook_internal_hosts=("127.0.0.1",))
    set_webhook(
        ledger, Caller("staging", "admin", frozenset(["admin"])), WebhookRequest(url=receiver.url + SECRET_PATH)
    )
    raise_alert(ledger, "<!channel> & <http://x|y>", project="staging")
    replies = iter([(500, {}, ""), (429, {"retry-after": "60"}, ""), (200, {}, "")])
    receiver.reply = lambda _body: next(replies)

    posted = []
    for seconds in (0, 1, 1, 59, 1, 3600):
        clock.advance(seconds=seconds)
        deliver_alerts(ledger)
        posted.append(len(receiver.posts))
    assert posted == [1, 1, 2, 2, 3, 3]
    assert receiver.posts[0]["text"] == "[staging] &lt;!channel&gt; &amp; &lt;http://x|y&gt;"
    assert "status 500" in caplog.text
    assert "hush" not in caplog.text


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_command_tries_the_webhook_and_names_what_is_wrong(cli, receiver, monkeypatch):
    def attempt(url):
        monkeypatch.setenv("HITRATE_ALERT_URL", url)
        ran = cli("alert", "test")
        assert "hush" not in ran.out + ran.err
        return ran.status, ran.err

    assert attempt(receiver.url + SECRET_PATH) == (0, "")
    assert receiver.posts[0]["kind"] == "test"
    receiver.reply = lambda _body: (404, {}, "no_service")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for url, cause in [
            (receiver.url + SECRET_PATH, "status 404"),
            (f"http://127.0.0.1:{deaf.getsockname()[1]}{SECRET_PATH}", "could not be reached"),
            (SECRET_PATH, "is not a URL"),
            ("", "is not set"),
        ]:
            status, message = attempt(url)
            assert (status, cause in message) == (1, True)


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_command_lists_and_dismisses(ledger, cli):
    raise_alert(ledger, "Clear \x1b[2J")
    assert "Clear \\x1b[2J" in cli("alert", "list").out
    assert json.loads(cli("alert", "list", "--after", 1, "--json").out)["alerts"] == []
    assert [cli("alert", "dismiss", key).status for key in (1, 2)] == [0, 1]
