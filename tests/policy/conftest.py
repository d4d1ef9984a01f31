import pytest

from tests.policy.traffic import Traffic


@pytest.fixture
def traffic(ledger, admin):
    return Traffic(ledger, admin)
