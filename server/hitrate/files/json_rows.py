"""JSON Lines and JSON arrays: an object for each row, whose keys may differ from row to row."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, starmap
from typing import Any, Literal

from pydantic_core import from_json

from hitrate.domain import limits
from hitrate.domain.errors import HitrateError, Invalid, OptionHint, TooLarge
from hitrate.files.import_models import FileOptions, FileRow
from hitrate.files.mapping import RowReader
from hitrate.files.places import find_place
from hitrate.files.text import TextFile

Objects = Iterator[tuple[int, dict[str, Any] | HitrateError, int]]
"""For each row: its line, its object or why it has none, and about how many characters it holds."""
DOCUMENT_CHARACTERS = 256 * limits.MIB
_CHECKED_LINES = 1_000
_IGNORED_KEPT = 1_000
_CHARACTERS_SEEN = 16_384
_REMARKS = ("#", "//", "```")
_ARRAY = re.compile(r"\[\s*(\{|\]$|$)")


class JsonRows:
    def __init__(self, objects: Callable[[], Objects], options: FileOptions, file_digest: Callable[[], str]) -> None:
        self.objects = objects
        self.ignored: dict[str, None] = {}

        @lru_cache(256)
        def reader_for(keys: tuple[str, ...]) -> RowReader:
            reader = RowReader(keys, options, file_digest, typed=True)
            if len(self.ignored) < _IGNORED_KEPT:
                self.ignored |= dict.fromkeys(reader.ignored)
            return reader

        self._reader_for = reader_for
        keys = {key: None for value in self.records() for key in value}
        if not keys:
            raise Invalid("No row is a JSON object. Write one on each line, or an array of them.")
        self.reader = RowReader(list(keys), options, file_digest, typed=True)
        """For all the keys of the first rows."""
        self.reader.check(self.records)
        if "answer" in self.reader.places:
            # What a key called answer means is settled by the whole file, and not by each row's own keys.
            options = replace(options, columns={"answer": "answer", **options.columns})
        self.ignored |= dict.fromkeys(self.reader.ignored)

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield the first rows as they were parsed."""
        return (value for _, value, _ in islice(self.objects(), _CHECKED_LINES) if isinstance(value, dict))

    def rows(self) -> Iterator[FileRow]:
        return starmap(self.read, self.objects())

    def read(self, line: int, value: dict[str, Any] | HitrateError, size: int) -> FileRow:
        try:
            if isinstance(value, HitrateError):
                raise value
            reader = self._reader_for(tuple(value))
            row = reader.read(line, list(value.values()), size)
            if not (row.record or row.outcome or row.error or row.unscored):
                reader.check()
        except HitrateError as error:
            return FileRow(line, error=error.with_traceback(None))
        return row

    def cells(self, fields: Sequence[str]) -> Iterator[str]:
        """Yield the unparsed text of some fields from every row."""
        for _, value, _ in self.objects() if self.reader.places.keys() & fields else ():
            if isinstance(value, dict):
                with suppress(HitrateError):
                    yield from self._reader_for(tuple(value)).texts(fields, list(value.values()))


def json_layout(text: TextFile) -> Literal["lines", "document"] | None:
    """Tell from its start whether the file is JSON Lines, one JSON value, or neither."""
    lines = (
        line.strip()
        for line in text.read(_CHARACTERS_SEEN).splitlines()
        if line.strip() and not line.startswith(_REMARKS)
    )
    first = next(lines, "")
    if first == "{" or _ARRAY.match(first):
        return "document"
    return "lines" if first.startswith("{") else None


def line_objects(text: TextFile) -> Objects:
    for number, line in enumerate(text.lines(), 1):
        if not line.isspace():
            yield number, parse_object(line, "line"), len(line)


def parse_object(text: str | bytes, what: str) -> dict[str, Any] | HitrateError:
    """Parse one row. `what` names it in the error that is returned for a bad one."""
    try:
        # Three times as fast as `json`, which takes a little more, such as half a surrogate pair, and words the errors.
        value = from_json(text)
    except (ValueError, TypeError):
        value = _parse(text, what)
    return value if isinstance(value, Invalid) else _object(value, what)


def document_objects(text: TextFile, path: str | None) -> Callable[[], Objects]:
    """Parse the file as one JSON value, whose rows are the array at `path`. A row's line is its number."""
    content = text.read(DOCUMENT_CHARACTERS + 1)
    if len(content) > DOCUMENT_CHARACTERS:
        raise TooLarge(
            f"A JSON document is past the limit of {DOCUMENT_CHARACTERS // limits.MIB} MiB. "
            "JSON Lines has no limit, and `jq -c '.[]'` writes it."
        )
    document = rows = _parse(content, "file")
    if isinstance(document, Invalid):
        raise document
    if path is not None and isinstance(document, dict):
        place = find_place(list(document), path)
        rows = place and place.cell(list(document.values()), ())
    if not isinstance(rows, list):
        if path is None and not arrays_in(document):
            rows = [document]
        else:
            key = next(iter(arrays_in(document)), "KEY")
            raise Invalid("Name the array that holds the rows, as in ", OptionHint("array", key), ".")
    size = len(content) // max(1, len(rows))
    return lambda: ((number, _object(row, "item"), size) for number, row in enumerate(rows, 1))


def arrays_in(document: object) -> list[str]:
    """Return the keys of an object that hold arrays of objects, the longest first."""
    items = document.items() if isinstance(document, dict) else ()
    sizes = {
        key: len(value) for key, value in items if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    return sorted(sizes, key=lambda key: -sizes[key])


def holds_columns(document: object) -> bool:
    """Tell whether every value of an object is an object with the same keys, as the columns of a data frame are."""
    columns = list(document.values()) if isinstance(document, dict) else []
    return len(columns) > 1 and all(isinstance(each, dict) and each.keys() == columns[0].keys() for each in columns)


def _parse(text: str | bytes, what: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"character {error.pos + 1}" if what == "line" else f"line {error.lineno}, character {error.colno}"
        return Invalid(f"The {what} is not JSON: {error.msg}, at {where}.")
    except (ValueError, RecursionError):
        return Invalid(f"The {what} is nested too deeply, or holds a number that is too long.")


def _object(value: object, what: str) -> dict[str, Any] | HitrateError:
    return value if isinstance(value, dict) else Invalid(f"The {what} must be a JSON object.")
