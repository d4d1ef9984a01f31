import pytest

from tests.support.traffic import Traffic


@pytest.fixture
def traffic(ledger, admin):
    return Traffic(ledger, admin)
