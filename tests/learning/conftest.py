from contextlib import ExitStack

import pytest

from hitrate.domain.errors import JudgeUnavailable
from hitrate.judges.embedding import shared_embedder
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger
from tests.support.common import ADMIN_TOKEN, require


@pytest.fixture(scope="session")
def embedder():
    """The real default model."""
    try:
        shared_embedder().locate()
    except JudgeUnavailable:
        require(False, "the default embedding model (`hitrate judge pull learned`)")
    return shared_embedder()


@pytest.fixture
def environment(database, new_database, embedder):
    url = new_database(database)
    return {"HITRATE_DATABASE_URL": url, "HITRATE_ADMIN_TOKEN": ADMIN_TOKEN, "HITRATE_JUDGE": "learned"}


@pytest.fixture
def open_replica(environment, clock):
    """A function that opens another ledger, with the real judges, and with any variables changed."""
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(open_ledger(load_settings(environment | changes), clock=clock))
