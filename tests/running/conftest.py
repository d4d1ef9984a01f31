import threading
from contextlib import closing

import pytest

from tests.judges.providers import OpenAI


@pytest.fixture
def provider():
    """A mock provider. Clear its `gate` to hold its replies back."""
    with closing(OpenAI()) as provider:
        provider.gate = threading.Event()
        provider.gate.set()

        def hold(_body):
            provider.gate.wait(60)

        provider.intercept = hold
        provider.variables = {"HITRATE_JUDGE": "openai:some-model", "HITRATE_JUDGE_URL": provider.url}
        yield provider
        provider.gate.set()
