"""Small things that many tests need."""

import os
import re
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ADMIN_TOKEN = "the-admin-token-of-the-tests"


def require(present, what):
    """A real part that is missing skips the test, except in CI, where it fails it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    require(path.exists(), f"the public data ../shared/data/{name} beside the checkout")
    return path


def eventually(condition, seconds=30):
    """Wait for `condition` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return value


def code_blocks(page, language):
    """The examples in a page of the docs."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
