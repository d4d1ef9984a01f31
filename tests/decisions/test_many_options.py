"""Up to 1,000 options, and the lists that decisions share."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hitrate.decisions import erase
from hitrate.decisions.read import list_decisions
from hitrate.domain.answers import DecisionQuery
from hitrate.domain.erasure import ErasureRequest
from hitrate.files.archives import Archive
from hitrate.files.export_models import ExportQuery
from hitrate.judges.model_judge import ModelJudge
from hitrate.settings import CategorySettings
from hitrate.transfer.export import export_archive, export_csv
from hitrate.transfer.restore import restore_archive
from tests.decisions.test_text_copies import SECRET, places
from tests.support.books import Books
from tests.support.doors import Refused

THOUSAND = [f"label {number}" for number in range(1000)]
QUEUES = [f"{SECRET} {number}" for number in range(77)]
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def settings(settings):
    categories = {"textless": CategorySettings(store_text=False), "brief": CategorySettings(retain_text_days=1)}
    return settings.model_copy(update={"categories": categories})


def count(ledger, rows):
    with ledger.store.reading() as tx:
        return tx.exec_driver_sql(f"SELECT count(*) FROM {rows}").scalar_one()


def first_option(ledger, caller, ref):
    return list_decisions(ledger, caller, DecisionQuery(ref=ref)).decisions[0].options[0].description


@sqlite_only
def test_every_door_records_a_thousand_options_and_no_more(door):
    answer = door.record(options=THOUSAND, choice="label 27", confidence=0.9)
    assert (answer["choice"], answer["option"]) == ("AB", "label 27")
    assert door.report_outcome(job_id=answer["job_id"], best="AB")["outcome"] == "hit"
    with pytest.raises(Refused, match="limit of 1,000 options"):
        door.record(options=[*THOUSAND, "one more"], choice="A", confidence=0.9)
    with pytest.raises(Refused, match=r"options\.77\.description holds a NUL"):
        door.record(options=[*QUEUES, "a\0"], choice="A", confidence=0.9)


@sqlite_only
@pytest.mark.parametrize("category", ["default", "textless"])
def test_letters_do_not_capture_answers_that_were_never_offered(books, category):
    words = ["NO", "OK", "no", "NA", "all"]
    refs = books.record(len(words), options=THOUSAND, category=category)
    assert all(receipt.outside_options for receipt in books.settle(refs, best=words.__getitem__))
    with_ids = [{"id": text, "description": text} for text in THOUSAND]
    assert books.settle(books.record(options=with_ids, category=category), best="DE")[0].outside_options


@sqlite_only
def test_a_language_model_names_its_limit_before_a_row_is_made(api, judge, ledger):
    judge.check_options = lambda offered: ModelJudge.check_options(judge, offered)
    for ref in (None, "r"):
        with pytest.raises(Refused, match="26"):
            api.decide(options=QUEUES, ref=ref)
    assert count(ledger, "decisions") == 0


def test_a_list_is_stored_once_and_goes_with_its_last_user(books, ledger, admin):
    first, last = books.record(2, options=QUEUES)
    assert (count(ledger, "option_lists"), count(ledger, "details WHERE options IS NOT NULL")) == (1, 0)
    assert count(ledger, f"joined_decisions WHERE CAST(options AS text) LIKE '%%{SECRET} 76%%'") == 2
    assert b"".join(export_csv(ledger, admin, ExportQuery())).decode().count(QUEUES[-1]) == 2

    erase.erase(ledger, admin, ErasureRequest(ref=first))
    assert first_option(ledger, admin, last) == QUEUES[0]
    erase.erase(ledger, admin, ErasureRequest(ref=last))
    assert places(ledger) == []
    assert [receipt.outcome for receipt in books.settle([first, last], best=QUEUES.__getitem__)] == ["hit", "miss"]


def test_a_list_obeys_the_text_rules(books, ledger, clock):
    books.record(options=QUEUES, category="textless")
    assert places(ledger) == []
    books.record(2, options=QUEUES, category="brief")
    assert "option_lists" in places(ledger)
    clock.advance(days=2)
    erase.erase_expired(ledger)
    assert places(ledger) == []


def test_a_restored_project_has_a_list_of_its_own(books, ledger, admin, monkeypatch):
    monkeypatch.setattr("hitrate.transfer.restore.wait_for_remembered_callers", lambda: None)
    refs, copy = books.record(3, options=QUEUES), replace(admin, project="copy")
    restore_archive(ledger, copy, Archive(io.BytesIO(b"".join(export_archive(ledger, admin)))))
    assert count(ledger, "option_lists") == 2
    erase.erase(ledger, admin, ErasureRequest(category="default"))
    assert first_option(ledger, copy, refs[0]) == QUEUES[0]
    erase.erase(ledger, copy, ErasureRequest(category="default"))
    assert places(ledger) == []


@pytest.mark.parametrize("database", ["postgres"])
def test_a_list_outlasts_erasures_that_race_with_its_new_users(ledger, open_replica, admin):
    def record_and_erase(name):
        books = Books(replicas[name], admin)
        for number in range(15):
            [ref] = books.record(ref=f"{name}{number}", options=QUEUES)
            assert first_option(books.ledger, admin, ref) == QUEUES[0]
            erase.erase(books.ledger, admin, ErasureRequest(ref=ref))

    replicas = {"a": ledger, "b": open_replica()}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(record_and_erase, replicas))
    assert places(ledger) == []
