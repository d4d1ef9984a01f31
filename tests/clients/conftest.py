import inspect
from contextlib import ExitStack

import httpx
import pytest
from anyio.from_thread import start_blocking_portal

from hitrate_client import AsyncClient, Client, _wire
from tests.support.common import ADMIN_TOKEN


@pytest.fixture
def database():
    return "sqlite"


class Awaited:
    """Lets a test that is written for `Client` drive an `AsyncClient`."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def __getattr__(self, name):
        method = getattr(self._client, name)
        assert inspect.iscoroutinefunction(method)
        return lambda *args, **kwargs: self._portal.call(lambda: method(*args, **kwargs))


@pytest.fixture(params=["sync", "async"])
def connect(request, monkeypatch):
    """A function from `Client`'s arguments to a client of each kind."""
    monkeypatch.setattr(_wire, "_FIRST_PAUSE_SECONDS", 0.001)
    with ExitStack() as stack:

        def connect(*arguments, **options):
            if request.param == "sync":
                return stack.enter_context(Client(*arguments, verify=False, **options))
            portal = stack.enter_context(start_blocking_portal())
            client = AsyncClient(*arguments, verify=False, **options)
            return Awaited(portal, stack.enter_context(portal.wrap_async_context_manager(client)))

        yield connect


@pytest.fixture
def client(url, connect):
    return connect(url, ADMIN_TOKEN)


@pytest.fixture
def through(url, http, connect):
    """A function that gives a client whose requests go to `network(request, forward)` on their way to the server."""

    def forward(request):
        response = http.send(request)
        return httpx.Response(response.status_code, headers=response.headers, content=response.content)

    def through(network, **options):
        transport = httpx.MockTransport(lambda request: network(request, forward))
        return connect(url, ADMIN_TOKEN, transport=transport, **options)

    return through
