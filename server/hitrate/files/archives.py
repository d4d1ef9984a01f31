"""A whole project as JSON Lines: a line that names the format, a line for each row, and a checksum."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, BinaryIO, Literal

from pydantic import Field
from pydantic_core import to_json

from hitrate.domain.errors import Invalid
from hitrate.domain.exporting import ArchivedRow, Manifest
from hitrate.domain.fields import Name, Request, parse
from hitrate.files.text import TextFile

VERSION = 1
"""Raise this when a change to the tables would give an older archive another meaning."""
_MARK = "hitrate_export"
_ROW = '{"table":'


class _Head(Request):
    hitrate_export: Literal[1]
    project: Name
    span: int = Field(ge=0, lt=2**53)


class _Row(Request):
    table: Name
    row: dict[str, Any]


def archive_lines(project: str, span: int, rows: Iterable[ArchivedRow]) -> Iterator[bytes]:
    """In ASCII, so that a shell's redirection cannot change the text."""
    yield to_json({_MARK: VERSION, "project": project, "span": span}, ensure_ascii=True) + b"\n"
    checksum = hashlib.sha256()
    for line in map(_line, rows):
        checksum.update(line)
        yield line + b"\n"
    yield to_json({"sha256": checksum.hexdigest()}) + b"\n"


def checksum_of(rows: Iterable[ArchivedRow]) -> str:
    checksum = hashlib.sha256()
    for line in map(_line, rows):
        checksum.update(line)
    return checksum.hexdigest()


def is_archive(file: BinaryIO) -> bool:
    with closing(TextFile(file, None)) as text:
        try:
            first = next((line for line in text.lines() if not line.isspace()), "")
        except Invalid:
            return False
    return first.lstrip().startswith((f'{{"{_MARK}"', f'{_ROW}"series","row":', f'{_ROW}"decisions","row":'))


class Archive:
    """Opening one reads it through, so that a part of an archive is refused before anything is stored."""

    def __init__(self, text: TextFile) -> None:
        self._text = text
        head = _json(next(self._lines())[1])
        if not isinstance(head, dict) or _MARK not in head:
            raise _damaged("its first line is missing or cut")
        if head[_MARK] != VERSION:
            raise Invalid(f"The export has format {head[_MARK]!r}, and this hitrate reads {VERSION}. Upgrade hitrate.")
        checked = parse(_Head, head)
        for _ in self._row_lines():
            pass
        self.manifest = Manifest(checked.project, checked.span, self._sha256)

    def rows(self) -> Iterator[ArchivedRow]:
        for number, line in self._row_lines():
            try:
                row = parse(_Row, _json(line))
            except Invalid:
                raise _damaged(f"line {number} is no row") from None
            yield ArchivedRow(row.table, row.row)

    def _lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line.strip()) for number, line in enumerate(self._text.lines(), 1) if not line.isspace())

    def _row_lines(self) -> Iterator[tuple[int, str]]:
        lines, checksum = self._lines(), hashlib.sha256()
        number, line = next(lines)
        for number, line in lines:
            if not line.startswith(_ROW):
                break
            checksum.update(line.encode())
            yield number, line
        end = _json(line)
        if not isinstance(end, dict) or end.keys() != {"sha256"}:
            raise _damaged(f"it breaks off at line {number:,}, before its checksum")
        self._sha256 = checksum.hexdigest()
        if end["sha256"] != self._sha256:
            raise _damaged("its rows do not match its checksum")
        if next(lines, None):
            raise _damaged(f"more follows its checksum on line {number:,}")


def _line(row: ArchivedRow) -> bytes:
    return to_json({"table": row.table, "row": row.values}, ensure_ascii=True)


def _json(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _damaged(reason: str) -> Invalid:
    return Invalid(f"The export is cut short or changed: {reason}. Nothing was restored. Export it again.")
