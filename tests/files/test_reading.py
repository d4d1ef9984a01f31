import io
import json
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook

from hitrate.domain.errors import Invalid
from hitrate.files.import_models import FileOptions
from hitrate.files.sources import open_source

CLEAN = "ref,category,confidence,correct\na,café,0.85,true\nb,café,0,false\n"
EXPECTED = [("a", "café", 0.85, True), ("b", "café", 0.0, False)]


def rows_of(content, **options):
    data = content.encode() if isinstance(content, str) else content
    with open_source(io.BytesIO(data), FileOptions(**options)) as source:
        return list(source.rows)


def facts(content, **options):
    rows = rows_of(content, **options)
    assert [row.error for row in rows] == [None] * len(rows)
    return [(row.ref, row.record.category, row.record.confidence, row.outcome.correct) for row in rows]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


SHEET = [["ref", "category", "confidence", "correct"], *EXPECTED]
LINES = "".join(json.dumps(dict(zip(SHEET[0], row, strict=True))) + "\n" for row in EXPECTED)
SAVED_AS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.85", "0,85"),
    "spaces": CLEAN.replace(",", ", "),
    "title": "Results, March\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\nb", "\n,,,\n\nb") + "\n  \n",
    "repeated header": CLEAN.replace("\nb", "\nref,category,confidence,correct\nb"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "letter case": CLEAN.replace("confidence", " Confidence ").replace("true", "YES").replace("false", "0"),
    "spanish excel": CLEAN.replace("true", "VERDADERO").replace("false", "FALSO"),
    "polish excel": CLEAN.replace("true", "PRAWDA").replace("false", "FAŁSZ"),
    "two decimals": CLEAN.replace("true", "1.00").replace("false", "0.00"),
    "percent sign": CLEAN.replace("0.85", "85%"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "json lines": LINES,
    "json lines from powershell": LINES.replace("\n", "\r\n").encode("utf-16"),
    "workbook": workbook(Data=SHEET),
    "workbook with notes": workbook(Notes=[["Read me"]], Data=[["A title"], [], *([None, *row] for row in SHEET)]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(name):
    assert facts(SAVED_AS[name]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "advice", "options"),
    [
        (CLEAN.encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
        (CLEAN.replace("confidence,correct", "p,ok"), "--map", {"columns": {"confidence": "p", "correct": "ok"}}),
        (workbook(March=SHEET, April=SHEET[:2]), "--sheet", {"sheet": "march"}),
    ],
    ids=["encoding", "map", "sheet"],
)
def test_a_flag_settles_what_the_file_does_not(content, advice, options):
    with pytest.raises(Invalid, match=advice):
        rows_of(content)
    assert facts(content, **options) == EXPECTED


def test_percentages_are_judged_on_the_whole_file_and_land_on_edges():
    content = "confidence\n1\n70.1\n30\n"
    with pytest.raises(Invalid, match="add --percent"):
        rows_of(content)
    assert [row.record.confidence for row in rows_of(content, percent=True)] == [0.01, 0.701, 0.3]
    with pytest.raises(Invalid, match="Leave --percent off"):
        rows_of(CLEAN, percent=True)


def test_na_is_a_label_unless_it_is_named_as_missing():
    content = "choice,best,confidence\nNA,NA,0.5\nNone,null,0.5\n"
    assert [(row.record.choice, row.outcome.best) for row in rows_of(content)] == [("NA", "NA"), ("None", "null")]
    assert rows_of(content, missing=frozenset(["NA"]))[0].outcome is None


def test_a_bad_row_is_named_by_the_line_it_begins_on():
    content = 'task,confidence\n"two\nlines",0.5\nx,high\nx,0.5,extra\nx,\nlast,0.5\n"open,0.5\nlost,0.5\n'
    causes = {row.line: row.error and row.error.message for row in rows_of(content)}
    assert (causes[2], causes[7]) == (None, None)
    assert "confidence: 'high' is not a number from 0 to 1" in causes[4]
    assert "this row has 3" in causes[5]
    assert "no confidence" in causes[6]
    assert "Lines 8 to 9 are not valid CSV" in causes[8]


def test_json_lines_may_nest_and_differ_and_one_bad_line_spares_the_rest():
    content = '# a run\n{"id": 1, "out": {"p": 0.5}}\n{"id": 2,\n[1]\n{"out": {"p": 1}, "id": 3, "correct": false}\n'
    rows = rows_of(content, columns={"confidence": "out.p", "ref": "id"})
    assert [row.line for row in rows if row.error] == [1, 3, 4]
    assert [(row.ref, row.record.confidence) for row in rows if row.record] == [("1", 0.5), ("3", 1.0)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        ('"confidence,correct\n0.5,1\n', "Lines 1 to 2 are not valid CSV"),
        ("a,b\n1,2\n", "columns are: a, b"),
        ("confidence,Confidence\n1,1\n", "could both be confidence"),
        ('[{"confidence": 1}', "not JSON"),
        (workbook(Data=SHEET)[:-200], "not a whole xlsx"),
        ("confidence" + "," * 20_000, "limit of 16,384 columns"),
    ],
    ids=range(7),
)
def test_a_file_that_no_row_could_come_from_is_refused_with_the_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        rows_of(content)


def times(*texts, **options):
    rows = rows_of("confidence;decided_at\n" + "".join(f"1;{text}\n" for text in texts), **options)
    return [row.error.message if row.error else row.record.decided_at for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01T23:30:00-05:00",
        "2026/03/02 04:30",
        "2 March 2026 4:30 AM",
        "2-Mar-26 04:30",
        "Mar 2, 2026 05:30 GMT+1",
        "Mon, 02 Mar 2026 04:30:00 GMT",
        "1772425800",
        "1772425800000",
    ],
)
def test_a_time_may_be_spelt_in_many_ways(text):
    assert times(text) == [datetime(2026, 3, 2, 4, 30, tzinfo=UTC)]


def test_the_order_of_day_and_month_comes_from_the_file_or_a_flag_and_never_from_a_guess():
    january, february = datetime(2026, 1, 2, tzinfo=UTC), datetime(2026, 2, 1, tzinfo=UTC)
    assert times("02.01.2026", "25.11.2026")[0] == january
    assert times("2/1/26", "11/25/26")[0] == february
    assert times("02/01/2026", dates="mdy") == [february]
    assert "--dates" in times("02/01/2026")[0]
    assert "--dates" in times("02/01/2026", "25/11/2026", "11/25/2026")[0]
    assert "no date in the order dmy" in times("11/25/2026", dates="dmy")[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("46024", "count of days"),
        ("March 2026", "whole date"),
        ("31/02/2026", "whole date"),
        ("2 Mar 2026 4:30 CST", "zone"),
    ],
)
def test_what_is_not_one_time_is_refused(text, cause):
    assert cause in times(text)[0]


def test_a_row_keeps_its_answer_where_only_other_rows_have_samples():
    content = '{"ref": "a", "answer": "x", "samples": ["x"]}\n{"ref": "b", "answer": "y", "correct": true}\n'
    assert [row.record.answer for row in rows_of(content)] == ["x", "y"]
