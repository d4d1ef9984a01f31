"""One Chromium for each test process, in which every test has contexts of its own."""

import asyncio
import shutil
from contextlib import contextmanager

import pytest

from tests.support.common import require


@contextmanager
def _running(loop):
    """Playwright leaves its event loop marked as running, which would stop other tests from running theirs."""
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(None)


@pytest.fixture(scope="session")
def _chromium():
    from playwright.sync_api import sync_playwright

    # The full program builds a window's toolbar for each context, which takes a second.
    require(program := shutil.which("chromium-headless-shell") or shutil.which("chromium"), "Chromium")
    with _running(None):
        playwright = sync_playwright().start()
        loop = asyncio.get_running_loop()
    try:
        with _running(loop):
            launched = playwright.chromium.launch(executable_path=program)
        yield launched, loop
    finally:
        with _running(loop):
            playwright.stop()


@pytest.fixture
def browser(_chromium):
    """A Playwright browser with no pages or cookies. From its setup on, the test cannot call `asyncio.run`."""
    launched, loop = _chromium
    with _running(loop):
        yield launched
        for context in launched.contexts:
            context.close()
