from contextlib import ExitStack

import httpx
import pytest

from tests.doors.web.dashboard import Dashboard
from tests.support.common import ADMIN_TOKEN
from tests.support.traffic import Traffic


@pytest.fixture
def new_visitor(url):
    """A function from a token, or none, to a driver with a cookie jar of its own."""
    with ExitStack() as stack:

        def arrive(token=None, base_url=url):
            client = httpx.Client(base_url=base_url, follow_redirects=True, timeout=60, verify=False)
            dashboard = Dashboard(stack.enter_context(client))
            if token:
                dashboard.sign_in(token)
            return dashboard

        yield arrive


@pytest.fixture
def dashboard(new_visitor):
    return new_visitor(ADMIN_TOKEN)


@pytest.fixture
def traffic(ledger, admin):
    return Traffic(ledger, admin)
