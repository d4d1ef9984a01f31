"""Times as people and spreadsheets write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from hitrate.domain.importing import DateOrder

_EPOCH = datetime.fromtimestamp(0, UTC)
_SECONDS = re.compile(r"\d{10}(\.\d+)?")
_MILLISECONDS = re.compile(r"\d{13}")
_NUMBER = re.compile(r"[\d\s]*[.,]?\d*")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_FULL_YEAR_OR_MONTH_NAME = re.compile(r"(?<![+\-\d])\d{4}|\d-\d\d?-\d{4}|[A-Za-z]{3}.*\d")
# dateutil reads GMT+1 as POSIX does, an hour behind; everyone who writes it in a file means an hour ahead.
_NAME_BEFORE_OFFSET = re.compile(r"(GMT|UTC)\s*(?=[+-])")
# A part that the text leaves out comes from the default, so two defaults show it up.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
_UNREADABLE = "is not a whole date. Write it as 2026-03-01 or 2026-03-01T23:30:00Z"


def read_time(text: str, order: DateOrder | None) -> datetime:
    """Raises `ValueError` for what is no date, and for a date that can be read in two ways."""
    if text[4:5].isdigit():
        if _SECONDS.fullmatch(text):
            return _EPOCH + timedelta(seconds=float(text))
        if _MILLISECONDS.fullmatch(text):
            return _EPOCH + timedelta(milliseconds=int(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if _NUMBER.fullmatch(text):
            raise ValueError(_UNREADABLE) from None
    orders: tuple[DateOrder, ...] = ("dmy", "mdy") if _FULL_YEAR_OR_MONTH_NAME.search(text) else ("dmy", "mdy", "ymd")
    if _YEAR_FIRST.match(text):
        orders = ("ymd",)
    elif order:
        orders = (order,)
    readings = sorted({_read_in_order(text, one) for one in orders})
    if len(readings) > 1:
        raise ValueError(
            f"could be {readings[0].date()} or {readings[1].date()}. Say which with --dates dmy, mdy or ymd, "
            "or write it as YYYY-MM-DD"
        )
    return readings[0]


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
