import itertools
import os
import shutil
from contextlib import ExitStack, closing
from typing import NamedTuple

import pytest
from hypothesis import settings as hypothesis_settings

from hitrate.access.tokens import authenticate, create_token
from hitrate.domain.access import SCOPES, Caller, NewToken
from hitrate.doors.app import tune_gc
from hitrate.doors.cli import main
from hitrate.reports.verify_tallies import verify
from hitrate.settings import load_settings
from hitrate.store.database import Store
from hitrate.store.migrate import migrate
from hitrate.wiring import open_ledger
from tests.support.common import ADMIN_TOKEN, require
from tests.support.dashboard import visiting
from tests.support.dashboard_door import DashboardDoor
from tests.support.doors import HttpDoor, http_client, mcp_door, python_door, serving
from tests.support.fakes import Clock, ScriptedJudge, ScriptedJudges
from tests.support.postgres import Postgres, find_binaries
from tests.support.processes import Server

pytest_plugins = ["tests.support.books", "tests.support.browser", "tests.support.shared_work"]
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
_numbers = itertools.count()
# Each needs a browser, Node or a server process.
_SLOW_FIXTURES = {"browser", "tools_folder", "start_server"}
_BEYOND_THE_PYTHON_CLIENT = {
    # Its `decide` waits until the decision is done.
    "test_a_slow_judge_gives_running_and_a_resent_ref_is_judged_once",
    # It gives every outcome an id.
    "test_an_id_tells_a_retry_from_a_return_to_an_earlier_answer",
}


def pytest_configure():
    # A developer's own ledger and judge must be out of every test's reach.
    for name in [name for name in os.environ if name.startswith(("HITRATE_", "OTEL_"))]:
        del os.environ[name]
    # PyTorch's threads spin while they wait for each other, which is ruinous beside other test processes.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def _parameters(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark Postgres variants and slow fixtures as slow, and keep only the scenarios that each door can express.

    The dashboard and the Python client run theirs on one database. The client only wraps HTTP, and the
    dashboard's own tests run its queries on both.
    """

    def wanted(item):
        params = _parameters(item)
        match params.get("open_door"):
            case "python":
                expressible = item.originalname not in _BEYOND_THE_PYTHON_CLIENT
            case "dashboard":
                expressible = item.get_closest_marker("also_on_dashboard")
            case _:
                return True
        return expressible and params.get("database") != "postgres"

    items[:] = filter(wanted, items)
    for item in items:
        if _parameters(item).get("database") == "postgres" or not _SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    # As in a server, or each full collection would walk every library that any test imports.
    tune_gc()


@pytest.fixture(scope="session")
def postgres():
    require(find_binaries(), "the Postgres server (initdb)")
    with closing(Postgres()) as server:
        server.execute("CREATE DATABASE migrated")
        with closing(Store(server.url("migrated"))) as store:
            migrate(store)
        yield server


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "migrated.db"
    with closing(Store(f"sqlite:///{path}")) as store:
        migrate(store)
    return path


@pytest.fixture
def new_database(request, tmp_path):
    """A function that makes a database of one kind and returns its URL."""
    with ExitStack() as stack:

        def make(kind, *, migrated=True):
            name = f"ledger_{next(_numbers)}"
            if kind == "sqlite":
                if migrated:
                    shutil.copy(request.getfixturevalue("migrated_sqlite"), tmp_path / f"{name}.db")
                return f"sqlite:///{tmp_path / name}.db"
            server = request.getfixturevalue("postgres")
            server.execute(f"CREATE DATABASE {name}" + " TEMPLATE migrated" * migrated)
            stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
            return server.url(name)

        yield make


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """Parametrise this with ["sqlite"] alone where the store is not what is being tested."""
    return request.param


@pytest.fixture
def environment(database, new_database):
    return {"HITRATE_DATABASE_URL": new_database(database), "HITRATE_ADMIN_TOKEN": ADMIN_TOKEN}


@pytest.fixture
def settings(environment):
    return load_settings(environment)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def judge():
    return ScriptedJudge()


@pytest.fixture
def open_replica(settings, judge, clock):
    """A function that opens another ledger on the same database, with any settings changed."""
    with ExitStack() as stack:

        def open_one(**changes):
            own = settings.model_copy(update=changes)
            return stack.enter_context(open_ledger(own, judges=ScriptedJudges(own.judges, judge), clock=clock))

        yield open_one
        judge.gate.set()


@pytest.fixture
def ledger(open_replica):
    """After every test that has one, the tallies must equal a recount."""
    ledger = open_replica()
    yield ledger
    assert [check for check in verify(ledger, None, repair=False) if check.wrong_bins] == []


@pytest.fixture
def admin():
    return Caller("default", "admin", frozenset(SCOPES))


@pytest.fixture
def url(ledger):
    with serving(ledger) as url:
        yield url


@pytest.fixture
def http(url):
    """An httpx client with the admin's token."""
    with http_client(url, ADMIN_TOKEN) as client:
        yield client


@pytest.fixture
def api(http):
    return HttpDoor(http)


@pytest.fixture
def new_token(ledger):
    def make(*scopes, name="agent", project="default"):
        return create_token(ledger, NewToken(name=name, project=project, scopes=list(scopes)))

    return make


@pytest.fixture(params=["http", "mcp", "python", "dashboard"])
def open_door(request, url, ledger):
    """A function from a token to a driver."""
    with ExitStack() as stack:
        if request.param == "mcp":
            yield lambda token: stack.enter_context(mcp_door(url, token))
        elif request.param == "python":
            yield lambda token: stack.enter_context(python_door(url, token))
        elif request.param == "dashboard":
            yield lambda token: DashboardDoor(
                stack.enter_context(visiting(url, token)), ledger, authenticate(ledger, token)
            )
        else:
            yield lambda token: HttpDoor(stack.enter_context(http_client(url, token)))


@pytest.fixture
def door(open_door):
    return open_door(ADMIN_TOKEN)


@pytest.fixture
def start_server(environment, tmp_path):
    """A function that runs `hitrate serve` on the test's database, with any flags and further variables."""
    with ExitStack() as stack:

        def start(*flags, **variables):
            server = stack.enter_context(closing(Server(environment | variables, *flags, cwd=tmp_path)))
            return server.wait_until_healthy()

        yield start


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(environment, monkeypatch, capsys, tmp_path):
    """Runs a command in this process, on the test's database, with the real clock."""
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run
