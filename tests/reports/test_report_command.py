import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
HOSTILE = "<script>alert(1)</script>\"'[bold]\x1b[2J"


def write(rows):
    Path("scores.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "scores.jsonl"


def sample(judges=("a",), labels=("ham", "spam"), n=40):
    return [
        {
            "judge": judge,
            "confidence": 0.8 + i % 2 / 10,
            "choice": labels[i % len(labels)],
            "best": labels[(i + (i % 3 == 0)) % len(labels)],
        }
        for judge in judges
        for i in range(n)
    ]


def test_a_file_gets_the_report_of_its_import_and_nothing_is_stored(cli, http):
    path = write(sample())
    cli("spec", "declare", "halves", "--edges", "0,0.5,1")
    reported = json.loads(cli("report", path, "--json", "--spec", "halves").out)
    assert "No decisions match" in cli("report").out
    cli("import", path)
    assert json.loads(cli("report", "--json", "--spec", "halves").out) == reported
    assert http.get("/v1/report?spec=halves").json() == reported
    assert [bin["n"] for bin in reported["tables"][0]["bins"]] == [0, 40]


def test_a_file_is_read_with_the_flags_of_import_and_needs_no_database(cli, monkeypatch):
    monkeypatch.setenv("HITRATE_DATABASE_URL", "sqlite:///untouched.db")
    Path("runs.csv").write_text("sure,pred,gold\n90,cat,cat\n70,cat,dog\n")
    ran = cli("report", "runs.csv", "--map", "confidence=sure,choice=pred,best=gold", "--percent")
    assert "claims 0.80, is right 0.50 of the time" in ran.out
    assert (ran.status, Path("untouched.db").exists()) == (0, False)


def test_a_bad_row_is_named_and_shows_in_the_status_and_the_page(cli):
    ran = cli("report", write([*sample(), {"confidence": 85, "correct": True}]), "--html", "out.html")
    assert (ran.status, "line 41" in ran.err, "40 with an outcome" in ran.out) == (1, True, True)
    assert "1 of the file’s rows could not be read" in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--percent"], "need a FILE"),
        (["absent.csv"], "absent.csv"),
        (["scores.jsonl", "--spec", "absent"], "No bin spec 'absent'"),
        (["scores.jsonl", "--by", "colour"], "'colour' is named, but it is not there"),
        (["scores.jsonl", "--html", "absent/out.html"], "Cannot write"),
        (["scores.jsonl", "--html", "./scores.jsonl"], "would overwrite"),
    ],
)
def test_a_mistake_is_named(cli, arguments, cause):
    before = Path(write(sample())).read_text()
    ran = cli("report", *arguments)
    assert (ran.status, Path("scores.jsonl").read_text()) == (1, before)
    assert cause in ran.err


def test_a_few_tables_are_printed_in_full_and_many_in_brief(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    path = write(sample(judges="abcd"))
    brief, full = cli("report", path).out, cli("report", path, "--full").out
    assert (brief.count("Overconfident: claims 0.85"), brief.count("Log loss"), full.count("Log loss")) == (4, 0, 4)
    assert "Cohen's kappa 0.300" in cli("report", path, "--judge", "a").out
    assert max(map(len, full.splitlines())) <= 80


def test_a_matrix_too_wide_for_the_terminal_lists_its_mistakes(cli):
    out = cli("report", write(sample(labels=[f"a rather long label {i}" for i in range(9)]))).out
    assert ["a rather long label 0", "a rather long label 1", "5"] in [
        [cell.strip() for cell in line.split("   ") if cell.strip()] for line in out.splitlines()
    ]


def test_the_page_draws_with_nothing_loaded_and_users_text_stays_text(cli, request):
    rows = [{**row, "category": HOSTILE} for row in sample(judges=[HOSTILE, "b"], labels=[HOSTILE, "ham"])]
    rows += [{"category": "many", "judge": judge, "separation": 0.5} for judge in "abcde"]
    ran = cli("report", write(rows), "--html", "out.html", "--full")
    assert (ran.status, "\x1b" in ran.out, "[bold]" in ran.out) == (0, False, True)

    page, events = request.getfixturevalue("browser").new_page(), []
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda sent: events.append(sent.url))
    address = Path("out.html").absolute().as_uri()
    page.goto(address)
    assert events == [address]
    assert page.locator("script, [style], svg style").count() == 0
    assert page.locator("h2").all_text_contents() == [HOSTILE, "many"]
    assert page.locator(".chart-reliability.chart-overlaid > g").count() == 2
    assert page.locator(".chart-small").count() == 5

    page.locator("figcaption a").last.click()
    assert page.locator("#group-2-5").is_visible()
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.locator(".chart .chart-point").first.evaluate("mark => getComputedStyle(mark).fill"))
    assert len(colours) == 2
