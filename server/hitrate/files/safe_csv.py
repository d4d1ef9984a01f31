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
_PIECE_CHARACTERS = 64 * 1024


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The file, piece by piece. `None` is an empty cell, a time is ISO 8601, and a list or dict is JSON."""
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
    return text[1:] if text[0] == "'" and _FORMULA.match(text, 1) else text


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return compact_json(value) if isinstance(value, list | dict) else value
