"""A file with no refs, imported again after it has changed."""

import hashlib
import json
from pathlib import Path

import pytest

from hitrate.transfer import import_file

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
HEAD, HIT, MISS, PENDING = "judge,confidence,correct\n", "m,0.99,1\n", "m,0.99,0\n", "m,0.99,\n"


@pytest.fixture
def load(cli, ledger):
    def run(text, *flags):
        Path("rows.csv").write_bytes(text.encode())
        return cli("import", "rows.csv", *flags)

    return run


@pytest.fixture
def totals(cli):
    """Hits, misses and pending decisions."""

    def read():
        tables = json.loads(cli("bins", "--json").out)["tables"]
        n, hits, pending = (sum(table[name] for table in tables) for name in ("n", "hits", "pending"))
        return hits, n - hits, pending

    return read


def test_a_file_that_has_grown_adds_only_its_new_rows(load, totals, cli, monkeypatch):
    monkeypatch.setattr(import_file, "CHUNK_ROWS", 20)
    monkeypatch.setattr(import_file, "COLUMN_CHUNK_ROWS", 20)
    load(HEAD + HIT * 75, "--as-evidence")
    foretold = load(HEAD + HIT * 76, "--as-evidence", "--dry-run").out
    ran = load(HEAD + HIT * 76, "--as-evidence")
    assert (ran.status, totals()) == (0, (76, 0, 0))
    assert "Taken as already there: 75 rows with no ref" in ran.out
    assert foretold.replace("Dry run: would store", "Stored") == ran.out
    assert "auto" not in {row["action"] for row in json.loads(cli("bins", "--json").out)["tables"][0]["bins"]}
    for version in (HIT * 76, HIT * 75, MISS + HIT * 76, HIT * 76, HIT * 76 + MISS):
        assert load(HEAD + version).status == 0
    assert totals() == (76, 1, 0)


@sqlite_only
@pytest.mark.parametrize(
    "again",
    [
        "confidence,correct\n0.5,1\n0.333333333333,1\n0.7,0\n0.7,1\n0.7,1\n",
        "confidence,correct\r\n0.333333333333,1\r\n0.7,1\r\n0.7,0\r\n0.7,1\r\n0.5,1\r\n",
        "\ufeffn;Correct;Confidence\n1;TRUE;0,333333333\n2;TRUE;0,70\n3;FALSE;0,70\n4;TRUE;0,70\n5;TRUE;0,50\n",
    ],
    ids=["newest first", "crlf", "spreadsheet"],
)
def test_it_may_grow_at_either_end_or_be_saved_another_way(load, totals, again):
    load("confidence,correct\n0.333333333333,1\n0.7,1\n0.7,0\n0.7,1\n")
    assert (load(again).status, totals()) == (0, (4, 1, 0))


@sqlite_only
@pytest.mark.parametrize("endings", [("\n", "\r\n"), ("\r\n", "\n")])
def test_line_endings_may_change_inside_a_task(load, totals, endings):
    text = 'task,optionA,optionB,choice,confidence,best\n"One\ntwo?","a\nb",c,A,0.9,A\n'
    load(text.replace("\n", endings[0]))
    assert (load((text + "Three?,a,b,A,0.9,B\n").replace("\n", endings[1])).status, totals()) == (0, (1, 1, 0))


def test_rows_with_the_refs_of_the_first_release_do_not_double(load, totals):
    text = HEAD + HIT * 3 + MISS
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    rows = text.splitlines()[1:]
    load(f"ref,{HEAD}" + "".join(f"{digest}:{line},{row}\n" for line, row in enumerate(rows, 2)))
    assert (load(text).status, totals()) == (0, (3, 1, 0))
    assert (load(HEAD + MISS + HIT * 4).status, totals()) == (0, (4, 1, 0))


def test_an_outcome_that_is_filled_in_later_joins_its_decision(load, totals):
    load(HEAD + PENDING * 3 + HIT)
    assert (load(HEAD + MISS + PENDING + HIT * 3).status, totals()) == (0, (3, 1, 1))


@sqlite_only
def test_a_correction_made_elsewhere_stands_and_hides_no_new_miss(load, totals, http, api):
    load(HEAD + HIT)
    [decision] = http.get("/v1/decisions").json()["decisions"]
    api.report_outcome(ref=decision["ref"], correct=False, correction=True)
    assert (load(HEAD + MISS + HIT).status, totals()) == (0, (0, 2, 0))


@sqlite_only
def test_erased_rows_are_still_recognised(load, totals, http):
    text = "task,choice,best,confidence,metadata.user\nWho?,Ann,Ann,0.9,u\nWho?,Ann,Bo,0.9,u\n"
    load(text)
    http.post("/v1/erasures", json={"category": "default"}).raise_for_status()
    assert (load(text + "Who?,Ann,Ann,0.9,u\n").status, totals()) == (0, (2, 1, 0))


@sqlite_only
def test_a_file_may_grow_where_no_text_is_stored(load, totals, monkeypatch):
    monkeypatch.setenv("HITRATE_STORE_TEXT", "false")
    text = "task,choice,best,confidence\nWho?,Ann,Ann,0.9\n,Ann,Bo,0.9\n"
    load(text)
    assert (load(text + ",Ann,Ann,0.9\n").status, totals()) == (0, (2, 1, 0))


@sqlite_only
def test_another_file_that_shares_some_rows_is_neither_dropped_nor_added_on_a_guess(load, totals):
    load(HEAD + HIT * 9 + MISS * 2)
    other = HEAD + HIT * 2 + MISS * 2
    ran = load(other)
    assert (ran.status, "4 rows" in ran.err, "--overlap" in ran.err, totals()) == (1, True, True, (9, 2, 0))
    assert (load(other, "--overlap", "new").status, totals()) == (0, (11, 4, 0))
    assert (load(other).status, totals()) == (0, (11, 4, 0))
    assert (load(other + MISS, "--overlap", "new").status, totals()) == (0, (11, 5, 0))


@sqlite_only
def test_an_edited_file_needs_saying_so_and_a_changed_outcome_a_correction(load, totals):
    load(HEAD + HIT * 3 + "m,0.5,1\n")
    assert load(HEAD + HIT * 4).status == 1
    assert (load(HEAD + HIT * 4, "--overlap", "same").status, totals()) == (0, (5, 0, 0))
    edited = HEAD + HIT * 3 + MISS
    assert "correction" in load(edited, "--overlap", "same").err
    assert (load(edited, "--overlap", "same", "--set", "correction=true").status, totals()) == (0, (4, 1, 0))


@sqlite_only
def test_rows_that_name_their_moment_need_no_flag_but_one_task_for_all_names_nothing(load, totals):
    rows = [f"2026-03-01T10:0{minute}:30Z,0.9,1\n" for minute in range(4)]
    load("decided_at,confidence,correct\n" + "".join(rows[:3]))
    assert (load("decided_at,confidence,correct\n" + "".join(rows[1:])).status, totals()) == (0, (4, 0, 0))
    load("task,confidence,correct\nSpam?,0.9,0\nSpam?,0.8,1\n")
    assert "--overlap" in load("task,confidence,correct\nSpam?,0.9,0\nSpam?,0.7,1\n").err


@sqlite_only
def test_the_summary_names_a_way_to_add_rows_that_were_taken_as_already_there(load, totals):
    load(HEAD + HIT + MISS)
    other = HEAD + HIT * 2 + MISS
    assert "--overlap none" in load(other).out
    assert (load(other, "--overlap", "none").status, totals()) == (0, (3, 2, 0))


@sqlite_only
def test_a_longer_file_with_the_same_rows_in_another_order_is_not_taken_for_growth(load, totals):
    load("confidence,correct\n0.7,1\n0.8,1\n0.9,0\n")
    assert (load("confidence,correct\n0.9,0\n0.8,1\n0.7,1\n").status, totals()) == (0, (2, 1, 0))
    other = "confidence,correct\n0.9,0\n0.6,1\n0.7,1\n0.9,1\n0.8,1\n"
    assert ("--overlap" in load(other).err, totals()) == (True, (2, 1, 0))
    assert (load(other, "--overlap", "new").status, totals()) == (0, (6, 2, 0))


@sqlite_only
def test_a_file_whose_bad_row_was_mended_adds_only_that_row(load, totals):
    assert load("confidence,correct\n0.7,1\n0.8,maybe\n0.9,0\n").status == 1
    assert (load("confidence,correct\n0.7,1\n0.8,1\n0.9,0\n").status, totals()) == (0, (2, 1, 0))


@sqlite_only
@pytest.mark.parametrize("column", ["choice", "metadata.id"])
def test_rows_that_share_only_a_score_are_new(load, totals, column):
    load(f"{column},confidence,correct\ncat,0.9,1\ndog,0.9,1\n")
    assert (load(f"{column},confidence,correct\nfish,0.9,1\nbird,0.9,0\n").status, totals()) == (0, (3, 1, 0))


@sqlite_only
def test_a_file_that_gained_its_first_metadata_is_not_counted_twice(load, totals):
    load("confidence,correct\n0.9,1\n")
    assert ("--overlap" in load("metadata.id,confidence,correct\n7,0.9,1\n").err, totals()) == (True, (1, 0, 0))
