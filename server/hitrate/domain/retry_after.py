"""Reads how long a server asks its caller to wait."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def retry_after_seconds(headers: Mapping[str, str]) -> float | None:
    """The wait in `retry-after-ms`, or else in `Retry-After`, which is seconds or a date. `None` if neither is usable.

    The result is finite and not negative, but has no upper limit.
    """
    values = {name.lower(): value for name, value in headers.items()}
    for name, per_second in (("retry-after-ms", 1_000), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(number := float(values.get(name, ""))):
                return max(0.0, number / per_second)
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(values.get("retry-after", ""))
        # HTTP's dates are all in GMT, and its oldest form names no zone.
        return max(0.0, (until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None
