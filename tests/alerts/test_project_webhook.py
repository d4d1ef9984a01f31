"""Each project's own webhook. Every URL here is that of the test's own receiver."""

import io
import logging

import pytest
from pydantic import SecretStr

from hitrate.alerts import webhook_addresses
from hitrate.alerts.models import NewAlert, WebhookRequest
from hitrate.alerts.project_webhook import set_webhook, try_webhook
from hitrate.alerts.queries.alerts import add_alert
from hitrate.alerts.webhook import NotDelivered, deliver_alerts
from hitrate.domain.access import Caller
from hitrate.transfer.export import export_archive
from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import visiting
from tests.support.doors import http_client, serving
from tests.support.tls import tls_proxy, write_certificate

one_database = pytest.mark.parametrize("database", ["sqlite"])
ALLOWED = {"webhook_internal_hosts": ("127.0.0.1",)}


def admin_of(project):
    return Caller(project, "admin", frozenset(["admin"]))


def raise_alerts(ledger, *projects):
    with ledger.store.writing() as tx:
        for project in projects:
            add_alert(tx, NewAlert(project, "drift", "key", None, None, "Look"), ledger.clock())


def test_the_servers_url_is_the_default_projects_and_one_failure_holds_up_no_other(open_replica, receiver):
    ledger = open_replica(alert_url=SecretStr(receiver.url), **ALLOWED)
    raise_alerts(ledger, "default", "broken", "staging")
    deliver_alerts(ledger)
    assert [post["project"] for post in receiver.posts] == ["default"]
    receiver.reply = lambda body: (500 if body["project"] == "broken" else 200, {}, "")
    for project in ("broken", "staging"):
        set_webhook(ledger, admin_of(project), WebhookRequest(url=receiver.url))
    deliver_alerts(ledger)
    assert sorted(post["project"] for post in receiver.posts) == ["broken", "default", "staging"]


def test_the_url_is_never_shown_exported_or_logged(open_replica, receiver, admin, caplog):
    caplog.set_level(logging.DEBUG)
    ledger = open_replica(**ALLOWED)
    with serving(ledger) as url, http_client(url, ADMIN_TOKEN) as http, visiting(url, ADMIN_TOKEN) as browser:
        page = browser.open("/webhook").press("Save", url=f"{receiver.url}/hush").press("Send a test")
        assert ("took the test alert" in page.text, len(receiver.posts)) == (True, 1)
        receiver.reply = lambda _body: (404, {}, "")
        failed = http.post("/v1/webhook/test")
        assert (failed.status_code, "status 404" in failed.text) == (502, True)
        said = [page.response.text, failed.text, *(http.get(path).text for path in ("/v1/webhook", "/v1/audit"))]
        said += [b"".join(export_archive(ledger, admin)).decode(), caplog.text]
        assert "hush" not in "".join(said)
        assert "not posted anywhere" in page.press("Remove").text
        assert [entry["action"] for entry in http.get("/v1/audit").json()["entries"]] == [
            "webhook_removed",
            "webhook_set",
        ]


@one_database
def test_an_internal_address_is_refused_when_set_and_again_when_posted(http, url, ledger, open_replica, receiver):
    port = receiver.url.rpartition(":")[2]
    for start in ("http://127.0.0.1", "https://127.0.0.1", "https://localhost", "https://[::ffff:127.0.0.1]"):
        refused = http.put("/v1/webhook", json={"url": f"{start}:{port}/hush"})
        assert (refused.status_code, "INTERNAL_HOSTS" in refused.text, "hush" in refused.text) == (422, True, False)
    with visiting(url, ADMIN_TOKEN) as browser:
        page = browser.open("/webhook").press("Save", url="hush")
        assert ("https://" in page.texts("#url-problem")[0], "hush" in page.response.text) == (True, False)
    set_webhook(open_replica(**ALLOWED), admin_of("staging"), WebhookRequest(url=f"https://127.0.0.1:{port}"))
    with pytest.raises(NotDelivered, match="internal address"):
        try_webhook(ledger, admin_of("staging"))
    assert receiver.posts == []


@one_database
def test_a_checked_address_is_posted_to_under_its_name(ledger, admin, receiver, tmp_path, monkeypatch):
    monkeypatch.setattr(webhook_addresses, "_is_public", lambda address: address.is_loopback)
    certificate = write_certificate(tmp_path / "localhost.pem")
    with tls_proxy(certificate) as proxy:
        proxy.target = receiver.url
        set_webhook(ledger, admin, WebhookRequest(url=proxy.url))
        with pytest.raises(NotDelivered, match="could not be reached"):
            try_webhook(ledger, admin)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        try_webhook(ledger, admin)
    assert [post["kind"] for post in receiver.posts] == ["test"]


@one_database
def test_the_command_reads_the_url_from_its_input(cli, receiver, monkeypatch):
    cli("token", "create", "agent", "--scope", "decide", "--project", "staging")
    monkeypatch.setenv("HITRATE_WEBHOOK_INTERNAL_HOSTS", "127.0.0.1")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{receiver.url}\n"))
    ran = [cli("webhook", command, "--project", "staging") for command in ("set", "test", "remove", "show", "test")]
    assert [one.status for one in ran] == [0, 0, 0, 0, 1]
    assert ("nowhere" in ran[3].out, [post["project"] for post in receiver.posts]) == (True, ["staging"])
