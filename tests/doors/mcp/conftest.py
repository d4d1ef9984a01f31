import pytest

from tests.support.node import node_folder


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(params=["2026-07-28", "2025-11-25"])
def protocol(request):
    """The current version of MCP, and the one before."""
    return request.param


@pytest.fixture
def tools_folder():
    return node_folder("tests/doors/mcp")
