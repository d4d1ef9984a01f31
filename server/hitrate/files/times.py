"""Times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import chain, islice

from hitrate.domain.errors import OptionHint
from hitrate.files.import_models import BadCell, DateOrder

TIME_FIELDS = ("decided_at", "occurred_at", "settles_at")
_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
_SECONDS = re.compile(r"\d{10}(\.\d+)?")
_MILLISECONDS = re.compile(r"\d{13}")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_NUMBER = re.compile(r"[\d\s]*([.,]\d*)?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)(?:[-/]|\. ?| )(\d\d?)(?:[-/]|\. ?| )(\d{4}|\d\d?)(?![\d:])")
# dateutil reads GMT+1 as POSIX does, an hour behind; everyone who writes it in a file means an hour ahead.
_NAME_BEFORE_OFFSET = re.compile(r"(GMT|UTC)\s*(?=[+-])")
# A part that the text leaves out comes from the default, so two defaults show it up.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
_UNREADABLE = "is not a whole date. Write it as 2026-03-01 or 2026-03-01T23:30:00Z"
_LONGEST = 100
_SAMPLED = 1_000


def read_time(text: str, order: DateOrder | None) -> datetime:
    """Parse a time. Raises `ValueError` for what is no date, and for a date that can be read in two ways."""
    if text[4:5].isdigit():
        if _SECONDS.fullmatch(text):
            return _EPOCH + timedelta(seconds=float(text))
        if _MILLISECONDS.fullmatch(text):
            return _EPOCH + timedelta(milliseconds=int(text))
        if _DAY_NUMBER.fullmatch(text):
            raise ValueError("looks like a spreadsheet's count of days. Format the column as dates, and save it again")
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _LONGEST or _NUMBER.fullmatch(text):
            raise ValueError(_UNREADABLE) from None
    if _YEAR_FIRST.match(text):
        return _read_in_order(text, "ymd")
    if not (orders := _possible_orders(text)):
        if _THREE_NUMBERS.search(text):
            raise ValueError(_UNREADABLE)
        return _read_in_order(text, order or "dmy")  # The month has a name.
    if order and order not in orders:
        raise ValueError(f"is no date in the order {order}")
    readings = sorted({_read_in_order(text, possible) for possible in ([order] if order else orders)})
    if len(readings) > 1:
        raise BadCell(
            f"could be {readings[0].date()} or {readings[1].date()}. Say which with ",
            OptionHint("dates", "dmy"),
            ", mdy or ymd, or write it as YYYY-MM-DD",
        )
    return readings[0]


def microseconds(time: datetime) -> int:
    """Return a time as a column holds it: in microseconds since 1970."""
    return (time - _EPOCH) // _MICROSECOND


def order_of(texts: Iterable[str]) -> DateOrder | None:
    """Return the one order that all of a file's dates allow, if any: 25/11/2026 settles what 02/01/2026 means."""
    orders = map(_possible_orders, texts)
    sample = list(islice(orders, _SAMPLED))
    if not any(sample):
        return None
    left = frozenset.intersection(*set(filter(None, chain(sample, orders))))
    return min(left) if len(left) == 1 else None


def _possible_orders(text: str) -> frozenset[DateOrder]:
    if _YEAR_FIRST.match(text) or not (found := _THREE_NUMBERS.search(text, 0, _LONGEST)):
        return frozenset()
    first, second, third = map(int, found.groups())
    months_and_days: dict[DateOrder, tuple[int, int]] = {
        "dmy": (second, first),
        "mdy": (first, second),
        "ymd": (second, third if len(found[1]) == 2 else 0),
    }
    return frozenset(order for order, (month, day) in months_and_days.items() if 1 <= month <= 12 and 1 <= day <= 31)


def _read_in_order(text: str, order: DateOrder) -> datetime:
    from dateutil import parser

    text = _NAME_BEFORE_OFFSET.sub(" ", text)
    try:
        first, second = (
            parser.parse(text, default=default, dayfirst=order == "dmy", yearfirst=order == "ymd", tzinfos=_zone)
            for default in _DEFAULTS
        )
    except LookupError:
        raise ValueError("names its zone in letters, which differ by country. Write an offset such as -05:00") from None
    except (ValueError, ArithmeticError):
        raise ValueError(_UNREADABLE) from None
    if first != second:
        raise ValueError(_UNREADABLE)
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if name is not None and offset is None:
        raise LookupError(name)
    return timezone(timedelta(seconds=offset or 0))
