"""A traceback shows where a bug is, and none of the text that the code was given."""

import asyncio
import gc
import io
import logging
import os
import subprocess
import sys
import threading
import warnings
from contextlib import closing

import pytest
from mcp.shared.exceptions import MCPError
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from hitrate.doors.logs import Formatter
from hitrate.doors.tracebacks import format_traceback, private_tracebacks
from tests.support.common import ADMIN_TOKEN, ROOT, eventually
from tests.support.doors import Refused, mcp_door
from tests.support.processes import Server

# In a variable, since a traceback does show lines of source.
SECRET = "hush-hush"
FAULTY = (sys.executable, str(ROOT / "tests/deployment/faulty.py"))
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def fail(value=SECRET):
    raise KeyError(value)


def tangled_error():
    try:
        try:
            TypeAdapter(int).validate_python(SECRET)
        except ValidationError:
            fail()
    except KeyError as error:
        error.add_note(SECRET)
        group = ExceptionGroup(SECRET, [error, FileNotFoundError(2, SECRET, SECRET)])
    outer = RuntimeError(SECRET)
    outer.__cause__, group.__context__ = group, outer
    return outer


@pytest.mark.parametrize("as_json", [False, True])
def test_causes_notes_and_groups_keep_their_frames_and_types(as_json):
    error = tangled_error()
    line = Formatter(as_json).format(logging.makeLogRecord({"exc_info": (type(error), error, None)}))
    kept = ["ValidationError", "in fail", "KeyError", "FileNotFoundError [ENOENT]", "direct cause", "RuntimeError"]
    assert [word for word in kept if word not in line] == []
    assert SECRET not in line


def test_a_database_error_keeps_its_code(ledger, database):
    statement = "SELECT json_extract('{}', :v)" if database == "sqlite" else "SELECT CAST(CAST(:v AS text) AS integer)"
    with pytest.raises(DBAPIError, match=SECRET) as raised, ledger.store.reading() as tx:
        tx.execute(text(statement), {"v": SECRET})
    shown = format_traceback(raised.value)
    assert ("[SQLITE_ERROR]" if database == "sqlite" else "[22P02]") in shown
    assert SECRET not in shown


def test_threads_finalisers_tasks_and_libraries_quote_nothing(capsys, monkeypatch):
    class Finalised:
        def __del__(self):
            fail()

    async def failing():
        fail()

    async def leave_errors_unread():
        asyncio.get_running_loop().call_soon(fail, SECRET)
        await asyncio.wait([asyncio.create_task(failing())])

    # A handler with no formatter of ours, as a library may add.
    logged = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged)])
    with private_tracebacks():
        thread = threading.Thread(target=fail)
        thread.start()
        thread.join()
        Finalised()
        asyncio.run(leave_errors_unread())
        gc.collect()
        logging.getLogger("library").warning("Could not read %r in %d tries: %s", SECRET, 3, KeyError(SECRET))
        logging.getLogger("library").error(KeyError(SECRET))
        warning = warnings.formatwarning(SECRET, UserWarning, "module.py", 7)
    printed = capsys.readouterr().err
    assert (printed.count("in fail\n"), logged.getvalue().count("in fail\n")) == (2, 2)
    assert "in 3 tries: KeyError" in logged.getvalue()
    assert warning == "module.py:7: UserWarning\n"
    assert SECRET not in printed + logged.getvalue()


@sqlite_only
def test_a_bug_behind_each_door_quotes_nothing_in_logs_or_traces(environment, collector):
    tracing = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}"}
    tracing |= {"OTEL_BSP_SCHEDULE_DELAY": "50", "HITRATE_LOG_LEVEL": "debug"}
    with closing(Server(environment | tracing, command=FAULTY)) as server:
        server.wait_until_healthy()
        assert server.http.get("/v1/bins", params={"category": SECRET}).status_code == 500
        with mcp_door(server.url, ADMIN_TOKEN) as mcp:
            with pytest.raises(Refused, match="internal"):
                mcp.bin_table(category=SECRET)
            with pytest.raises(MCPError):
                mcp.portal.call(mcp.client.read_resource, "hitrate://bins")
        eventually(lambda: b"resources/read" in collector.received)
        assert server.output().count("raise KeyError") == 3
        assert SECRET not in server.output()
        assert SECRET.encode() not in collector.received


@sqlite_only
def test_a_command_that_crashes_quotes_nothing(environment):
    command = [*FAULTY, "bins", "--category", SECRET]
    ran = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=60)
    assert (ran.returncode, "in bin_table" in ran.stderr, ran.stderr.split()[-1]) == (1, True, "KeyError")
    assert SECRET not in ran.stdout + ran.stderr
