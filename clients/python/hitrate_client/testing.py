"""A release gate for a test suite. It needs no plugin, and reads well in pytest's report."""

from typing import Unpack

from hitrate_client import Client
from hitrate_client.types import Check, CheckQuery


def assert_check(client: Client, /, *, allow_insufficient: bool = False, **query: Unpack[CheckQuery]) -> Check:
    """Fail, with the findings, unless the check passes. Too little evidence fails too, unless it is allowed."""
    __tracebackhide__ = True
    check = client.check(**query)
    if check["status"] == "pass" or (check["status"] == "insufficient" and allow_insufficient):
        return check
    findings = (
        f"  {finding['status']} ({finding['category'] or '-'}, {finding['judge'] or '-'}): {finding['text']}"
        for finding in check["findings"]
    )
    raise AssertionError("\n".join([f"hitrate check: {check['status']}", *findings]))
