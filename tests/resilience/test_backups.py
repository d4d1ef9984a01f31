"""The commands of docs/operations/reliability.md, run as they stand while clients write."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hitrate.settings import load_settings
from hitrate.wiring import open_ledger
from tests.resilience.audit import audit
from tests.resilience.clients import traffic
from tests.support.common import code_blocks, eventually, require
from tests.support.traffic import Traffic


def run_block(word, folder, **variables):
    """The one example that holds `word`."""
    [block] = [block for block in code_blocks("docs/operations/reliability.md", "sh") if word in block]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | variables
    ran = subprocess.run(["sh", "-ec", block], cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.fixture
def back_up_and_restore(database, environment, new_database, tmp_path):
    """A function that takes the backup, and one that restores it and gives its URL and the commands' output."""
    live = environment["HITRATE_DATABASE_URL"]
    if database == "postgres":
        require(shutil.which("pg_dump"), "pg_dump")
        empty = new_database("postgres", migrated=False)
        return (
            lambda: run_block("pg_dump", tmp_path, HITRATE_DATABASE_URL=live),
            lambda: (empty, run_block("pg_restore", tmp_path, EMPTY_DATABASE_URL=empty)),
        )
    require(shutil.which("sqlite3"), "the sqlite3 command")
    return (
        lambda: run_block("VACUUM INTO", tmp_path, LEDGER=live.removeprefix("sqlite:///")),
        lambda: (f"sqlite:///{tmp_path}/restored.db", run_block("restored.db", tmp_path)),
    )


def test_a_backup_taken_during_writes_restores_all_that_came_before(ledger, url, admin, clock, back_up_and_restore):
    back_up, restore = back_up_and_restore
    caller = replace(admin, project="proving")
    Traffic(ledger, caller).prove()
    with traffic([url], seed=1, deciding=False) as memory:
        eventually(lambda: memory.counts["requests acknowledged"] > 30)
        before = dict(memory.acknowledged)
        back_up()
    memory.acknowledged = before

    restored_url, output = restore()
    assert "the tallies match" in output
    with open_ledger(load_settings({"HITRATE_DATABASE_URL": restored_url}), clock=clock) as restored:
        assert audit(restored, memory) == []
        assert Traffic(restored, caller).policy() == Traffic(ledger, caller).policy()
        assert Traffic(restored, caller).ask().action == "auto"
