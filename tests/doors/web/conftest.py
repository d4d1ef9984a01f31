from contextlib import ExitStack

import pytest

from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import visiting
from tests.support.traffic import Traffic


@pytest.fixture
def new_visitor(url):
    """A function from a token, or none, to a driver with a cookie jar of its own."""
    with ExitStack() as stack:
        yield lambda token=None, base_url=url: stack.enter_context(visiting(base_url, token))


@pytest.fixture
def dashboard(new_visitor):
    return new_visitor(ADMIN_TOKEN)


@pytest.fixture
def traffic(ledger, admin):
    return Traffic(ledger, admin)
