"""CSV in which no text can run as a spreadsheet's formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from hitrate.domain.fields import compact_json

# Apostrophes before the sign count too, so that the guard can always be told from the text and taken off again.
_FORMULA = re.compile(r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]|'*[\t\r\n]")
# A spreadsheet that splits on semicolons or tabs does not see a cell's quotes, so a new cell or row begins after each.
_BEFORE_SIGN = r"""(?=(?:['"]|[^\S\t\r\n])*+[=+\-@\uff1d\uff0b\uff0d\uff20])"""
_INNER_FORMULA = re.compile(rf"([;\t\r\n]){_BEFORE_SIGN}")
_INNER_GUARD = re.compile(rf"([;\t\r\n])'{_BEFORE_SIGN}")
_PIECE_CHARACTERS = 64 * 1024


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield CSV in pieces. `None` is an empty cell, a time is ISO 8601, and a list or dict is JSON."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([headings], rows):
        writer.writerow(map(_cell, row))
        if buffer.tell() >= _PIECE_CHARACTERS:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def unguard(text: str) -> str:
    """Remove the apostrophes that `csv_text` added to keep text from running as a formula."""
    if "'" not in text:
        return text
    return _INNER_GUARD.sub(r"\1", text[1:] if text[0] == "'" and _FORMULA.match(text, 1) else text)


def _cell(value: object) -> object:
    if isinstance(value, str):
        text = _INNER_FORMULA.sub(r"\1'", value)
        return f"'{text}" if _FORMULA.match(text) else text
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, list | dict):
        # JSON has escaped its tabs and line breaks already, and any parser reads this escape as a semicolon.
        return _INNER_FORMULA.sub(r"\\u003b", compact_json(value))
    return value
