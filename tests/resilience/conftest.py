from contextlib import closing

import pytest

from tests.support.providers import OpenAI


@pytest.fixture
def provider():
    with closing(OpenAI()) as provider:
        yield provider


@pytest.fixture
def judge_variables(provider):
    """What a server needs to ask the mock provider as often as it likes."""
    return {
        "HITRATE_JUDGE": "openai:some-model",
        "HITRATE_JUDGE_URL": provider.url,
        "HITRATE_DECIDE_PER_MINUTE": "1000000",
    }
