"""What the watchers do with state that a restore lacks, or that an earlier release saved."""

import io
from dataclasses import replace

from hitrate.alerts.models import AlertQuery
from hitrate.alerts.service import list_alerts
from hitrate.domain.digests import digest
from hitrate.files.archives import Archive
from hitrate.store.saved_state import read_state, save_state
from hitrate.transfer import restore
from hitrate.transfer.export import export_archive
from hitrate.watchers.outcomes import watch_held_outcomes


def test_a_restored_series_is_watched_for_escapes_before_its_next_auto(books, ledger, admin, monkeypatch):
    monkeypatch.setattr(restore, "wait_for_remembered_callers", lambda: None)
    books.set_policy(pins=[{"lo": 0.9, "action": "auto"}])
    books.record(40, correct=lambda place: place >= 10)
    copy = replace(admin, project="copy")
    restore.restore_archive(ledger, copy, Archive(io.BytesIO(b"".join(export_archive(ledger, admin)))))
    query = AlertQuery(kind="escape_ratio", open=True)
    assert list_alerts(ledger, copy, query).alerts == []

    books.watch()
    [alert] = list_alerts(ledger, copy, query).alerts
    assert "10 of 40" in alert.text


def test_saved_state_keeps_its_stored_keys(ledger):
    subject, saved = digest("unmatched", "default"), {"looked_at": 5.0, "told_until": 7.0, "told_overdue": 3}
    with ledger.store.writing() as tx:
        save_state(tx, "default", subject, saved)
    watch_held_outcomes(ledger)
    with ledger.store.reading() as tx:
        state = read_state(tx, "default", subject)
    assert state.items() > saved.items()
