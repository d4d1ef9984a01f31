"""JSON Lines: an object a line, whose keys may differ from line to line."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from hitrate.domain.errors import HitrateError, Invalid
from hitrate.files.columns import wanted_columns
from hitrate.files.import_models import FileOptions, FileRow
from hitrate.files.mapping import RowReader
from hitrate.files.text import TextFile

_CHECKED_LINES = 1_000
_IGNORED_KEPT = 1_000


class JsonLines:
    def __init__(self, text: TextFile, options: FileOptions, file_digest: Callable[[], str]) -> None:
        self._text = text
        self._paths = [name for name in wanted_columns(options) if "." in name]
        self.ignored: dict[str, None] = {}

        @lru_cache(256)
        def reader_for(keys: tuple[str, ...]) -> RowReader:
            reader = RowReader(keys, options, file_digest, typed=True)
            if len(self.ignored) < _IGNORED_KEPT:
                self.ignored |= dict.fromkeys(reader.ignored)
            return reader

        self._reader_for = reader_for
        first = (value for _, value, _ in islice(self._objects(), _CHECKED_LINES) if isinstance(value, dict))
        keys = {key: None for value in first for key in value}
        if not keys:
            raise Invalid("No line is a JSON object. `jq -c` writes one a line, and `jq -c '.[]'` does from an array.")
        self._first_lines = RowReader(list(keys), options, file_digest, typed=True)
        self._first_lines.check()
        self.fields = self._first_lines.fields

    def rows(self) -> Iterator[FileRow]:
        for line, value, size in self._objects():
            try:
                if isinstance(value, HitrateError):
                    raise value
                reader = self._reader_for(tuple(value))
                row = reader.read(line, list(value.values()), size)
                if not (row.record or row.outcome or row.error):
                    reader.check()
            except HitrateError as error:
                row = FileRow(line, error=error.with_traceback(None))
            yield row

    def cells(self, fields: Sequence[str]) -> Iterator[str]:
        """Yield the unparsed text of some fields from every line."""
        for _, value, _ in self._objects() if self._first_lines.places_of(fields) else ():
            if isinstance(value, dict):
                with suppress(HitrateError):
                    cells = list(value.values())
                    yield from (str(cells[place]).strip() for place in self._reader_for(tuple(value)).places_of(fields))

    def _objects(self) -> Iterator[tuple[int, dict[str, Any] | HitrateError, int]]:
        for line, text in enumerate(self._text.lines(), 1):
            if not text.isspace():
                yield line, self._object(text), len(text)

    def _object(self, text: str) -> dict[str, Any] | HitrateError:
        try:
            value = json.loads(text)
        except json.JSONDecodeError as error:
            return Invalid(f"The line is not JSON: {error.msg}, at character {error.pos + 1}.")
        except (ValueError, RecursionError):
            return Invalid("The line is nested too deeply, or holds a number that is too long.")
        if not isinstance(value, dict):
            return Invalid("The line must be a JSON object.")
        for path in self._paths:
            *parents, last = path.split(".")
            inner: Any = value
            for key in parents:
                inner = inner.get(key) if isinstance(inner, dict) else None
            if isinstance(inner, dict) and last in inner:
                value.setdefault(path, inner[last])
        return value
