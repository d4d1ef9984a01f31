import pytest

from hitrate.policy.rules import DEFAULT_POLICY
from tests.support.traffic import Traffic


@pytest.fixture
def traffic(ledger, admin, without_spot_checks):
    return Traffic(ledger, admin)


@pytest.fixture
def without_spot_checks(monkeypatch):
    """Every decision owes an outcome, and a proven one always gets auto."""
    monkeypatch.setitem(DEFAULT_POLICY.project_rules, "spot_check", 0)
