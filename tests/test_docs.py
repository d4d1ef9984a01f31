import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from hitrate.doors.cli import build_cli
from hitrate.scheduler import TASKS
from hitrate.settings import Settings
from hitrate.store.tables import metadata
from tests.support.common import ADMIN_TOKEN, ROOT, code_blocks, require
from tests.support.postgres import free_port

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = sorted([*ROOT.glob("*.md"), *MANUAL, *ROOT.glob("examples/*.md"), *ROOT.glob("clients/*/*.md")])
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_every_source_path_in_the_docs_exists():
    """A path is given from the root or from the package. A bare file name may be a user's own, unless it is Python."""
    package = ROOT / "server" / "hitrate"
    folders = {path.name for base in (ROOT, package) for path in base.iterdir() if path.is_dir()}
    named = {
        (page.relative_to(ROOT).as_posix(), path)
        for page in [*MANUAL, ROOT / "README.md", ROOT / "CONTRIBUTING.md"]
        for path in re.findall(r"`([\w.][\w./*-]*)`", text_of(page))
        if path.endswith(".py") or ("/" in path and path.partition("/")[0] in folders - {".venv"})
    }
    assert len(named) > 50

    def exists(path):
        in_tests = "/" not in path and any((ROOT / "tests").glob(f"*/{path}"))
        return in_tests or any(any(base.glob(path.rstrip("/"))) for base in (ROOT, package))

    assert sorted((page, path) for page, path in named if not exists(path)) == []


def test_the_internals_page_has_every_table_and_task_and_only_real_names():
    page = text_of("docs/internals.md")
    named = set(re.findall(r"`(\w+)`", page))
    sources = [*ROOT.glob("server/**/*.py"), *ROOT.glob("migrations/**/*.py")]
    in_source = {word for path in sources for word in re.findall(r"\w+", text_of(path))}
    assert set(metadata.tables) - named == set()
    assert named - in_source == set()
    assert dict(re.findall(r"^\| `(\w+)` \| (\d+) \|", page, re.M)) == {
        task.__name__: str(seconds) for task, seconds in TASKS
    }


def test_the_readme_lists_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in MANUAL]
    assert [path for path in paths if f"({path}" not in text_of("README.md")] == []


@sqlite_only
def test_the_routes_in_the_docs_are_those_served(http):
    paths = http.get("/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert set(re.findall(r"`((?:GET|POST|PUT|DELETE) /[^`]*)`", text_of("docs/reference/http.md"))) == served


def test_the_docs_name_every_command_and_setting():
    named = set(re.findall(r"`(\w+)`", text_of("docs/reference/cli.md")))
    variables = {f"HITRATE_{name.upper()}" for name in list(Settings.model_fields)[:-4]}
    assert {*typer.main.get_command(build_cli()).commands, *variables} <= named


def test_every_command_in_the_docs_has_the_flags_shown():
    root = typer.main.get_command(build_cli())
    shown = [block for page in PAGES for block in code_blocks(page, "sh")]
    lines = re.findall(r"(?:^|[ /])hitrate ([a-z][^#|>&\n]*)", "\n".join(shown).replace("\\\n", " "), re.M)
    assert len(lines) > 30
    for line in (line for line in lines if not line.startswith("http")):
        first, *words = line.split()
        command = root.commands[first]
        command = getattr(command, "commands", {}).get((words and words[0]) or "", command)
        known = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


@sqlite_only
def test_the_http_examples_join_an_outcome(url):
    require(shutil.which("curl"), "curl")
    script = "\n".join(code_blocks("docs/reference/http.md", "sh")).replace("curl -s", r"curl -s -w '\n' --fail")
    variables = {"PATH": os.environ["PATH"], "HITRATE_URL": url, "HITRATE_TOKEN": ADMIN_TOKEN}
    output = subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, text=True, check=True).stdout
    decision, outcome, bins, array = map(json.loads, output.splitlines())
    assert (decision["action"], outcome["outcome"], bins["tables"][0]["n"]) == ("review", "miss", 1)
    assert (array["duplicate"], array["held"]) == (1, 1)


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path):
    require(shutil.which("curl"), "curl")
    steps = "".join(code_blocks("docs/tutorial.md", "sh")).replace("8000", str(free_port()))
    script = f"""trap 'kill "$SERVER" 2> /dev/null || true' EXIT\n{steps}"""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HITRATE_")}
    variables |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "120"}
    run = subprocess.run(["sh", "-ec", script], env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

    def masked(text):
        """Drops what the draws decide: every figure but 0, and so the widths of the columns."""
        text = re.sub(r"@[0-9a-f]{6}", "", text)
        return " ".join(re.sub(r"(?<![\d.])(?!0\b(?!\.\d))\d+([.,]\d+)*", "N", text).split())

    printed, place = masked(run.stdout), 0
    for shown in masked("".join(code_blocks("docs/tutorial.md", "text"))).split("…"):
        place = printed.find(shown.strip(), place)
        assert place >= 0, f"{shown!r} is not in its place in:\n{run.stdout}"
        place += len(shown.strip())
