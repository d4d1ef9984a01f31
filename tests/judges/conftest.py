from contextlib import ExitStack, closing

import httpx
import pytest

from hitrate.domain.judge_config import JudgesConfig
from hitrate.judges.registry import Judges
from tests.support.providers import KEY, Anthropic, OpenAI


@pytest.fixture
def start():
    """A function that starts a mock provider of one kind."""
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(closing(kind()))


@pytest.fixture
def provider(start):
    return start(OpenAI)


@pytest.fixture
def waits():
    """The waits between attempts, which are recorded and not slept."""
    return []


@pytest.fixture
def open_judges(waits):
    with ExitStack() as stack:

        def open_one(config, transport=None, **more):
            # Loading certificates would cost more than most tests, and these URLs are plain HTTP.
            transport = transport or httpx.AsyncHTTPTransport(verify=False)
            judges = Judges(JudgesConfig.model_validate(config), transport=transport, sleep=waits.append, **more)
            return stack.enter_context(closing(judges))

        yield open_one


@pytest.fixture
def judge_on(open_judges):
    """A function from a mock provider, and any fields of a judge's table, to a judge."""

    def make(provider, **table):
        model = "anthropic:some-model" if isinstance(provider, Anthropic) else "openai:some-model"
        table = {"model": model, "url": provider.url, "api_key": KEY, **table}
        return open_judges({"default": "it", "named": {"it": table}}).get("it")

    return make
