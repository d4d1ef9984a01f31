"""A whole project as JSON Lines: a line that names the format, a line for each row, and a checksum."""

import hashlib
import io
import json
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, BinaryIO, Literal

from pydantic import Field
from pydantic_core import to_json

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Name, Request, parse
from hitrate.files.export_models import ArchivedRow, Manifest, Values
from hitrate.files.text import TextFile

VERSION = 2
"""Of the file's layout. A change to the tables shows in the revision: see transfer/archive_upgrades.py."""
_REVISION_OF_FORMAT_1 = "0006"
_CHARACTERS_SEEN = 4_096
_MARK = "hitrate_export"
_ROW = '{"table":'


class _Head(Request):
    hitrate_export: Literal[1, 2]
    revision: str = Field(pattern=r"^[0-9]{4}$")
    project: Name
    span: int = Field(ge=0, lt=2**53)


class _Row(Request):
    table: Name
    row: dict[str, Any]


def archive_lines(project: str, revision: str, span: int, rows: Iterable[ArchivedRow]) -> Iterator[bytes]:
    """Yield an archive's lines, in ASCII so that a shell's redirection cannot change the text."""
    yield to_json({_MARK: VERSION, "revision": revision, "project": project, "span": span}, ensure_ascii=True) + b"\n"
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
            first = text.read(_CHARACTERS_SEEN)
        except Invalid:
            return False
    return first.lstrip().startswith((f'{{"{_MARK}"', f'{_ROW}"series","row":', f'{_ROW}"decisions","row":'))


def too_new(has: str, known: str) -> Invalid:
    return Invalid(
        f"The export was made by a newer hitrate: it has {has}, and this one reads {known}. "
        "Nothing was restored. Upgrade hitrate."
    )


@dataclass(slots=True)
class _Section:
    """Where one table's rows are, counted in lines that are not blank."""

    start: int
    stop: int
    checksum: "hashlib._Hash" = field(default_factory=hashlib.sha256)


class Archive:
    """Reads an archive.

    Opening it checks the whole file, so that a partial one is refused before anything is stored.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._sections: dict[str, _Section] = {}
        self.characters = self.characters_read = 0
        """Of all its rows, and of those that `rows` has given."""
        with closing(self._lines()) as lines:
            head = _read_head(next(lines)[1])
            self.manifest = Manifest(head.project, head.revision, head.span, self._survey(lines))

    @property
    def tables(self) -> set[str]:
        return set(self._sections)

    def rows(self, table: str) -> Iterator[Values]:
        """Yield one table's rows. Several tables may be read side by side."""
        if (section := self._sections.get(table)) is None:
            return
        checksum = hashlib.sha256()
        with closing(self._lines()) as lines:
            for number, line in islice(lines, section.start, section.stop):
                try:
                    row = parse(_Row, _json(line))
                except Invalid:
                    raise _damaged(f"line {number} is no row") from None
                checksum.update(line.encode())
                self.characters_read += len(line)
                yield row.row
        if checksum.digest() != section.checksum.digest():
            raise _damaged("it changed while it was being read")

    def _lines(self) -> Generator[tuple[int, str]]:
        with closing(TextFile(io.BufferedReader(_OwnPosition(self._file)), None)) as text:
            yield from ((number, line.strip()) for number, line in enumerate(text.lines(), 1) if not line.isspace())

    def _survey(self, lines: Iterator[tuple[int, str]]) -> str:
        """Find each table's rows, and return the checksum of them all."""
        checksum, number, line = hashlib.sha256(), 1, ""
        for place, (number, line) in enumerate(lines, 1):
            if not line.startswith(_ROW):
                break
            table = line[len(_ROW) : 100].partition(",")[0].strip('" ')
            if (section := self._sections.get(table)) is None:
                section = self._sections[table] = _Section(place, place)
            if section.stop != place:
                raise _damaged(f"line {number:,} is apart from the rest of its table")
            section.stop += 1
            section.checksum.update(encoded := line.encode())
            checksum.update(encoded)
            self.characters += len(line)
        end = _json(line)
        if not isinstance(end, dict) or end.keys() != {"sha256"}:
            raise _damaged(f"it breaks off at line {number:,}, before its checksum")
        if end["sha256"] != checksum.hexdigest():
            raise _damaged("its rows do not match its checksum")
        if next(lines, None):
            raise _damaged(f"more follows its checksum on line {number:,}")
        return checksum.hexdigest()


class _OwnPosition(io.RawIOBase):
    """A reader of a shared file that other readers do not move."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._position)
        self._position = self._file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _read_head(line: str) -> _Head:
    head = _json(line)
    if not isinstance(head, dict) or _MARK not in head:
        raise _damaged("its first line is missing or cut")
    if head[_MARK] not in range(1, VERSION + 1):
        raise too_new(f"format {head[_MARK]!r}", f"formats up to {VERSION}")
    return parse(_Head, head | {"revision": _REVISION_OF_FORMAT_1} if head[_MARK] == 1 else head)


def _line(row: ArchivedRow) -> bytes:
    return to_json({"table": row.table, "row": row.values}, ensure_ascii=True)


def _json(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _damaged(reason: str) -> Invalid:
    return Invalid(f"The export is cut short or changed: {reason}. Nothing was restored. Export it again.")
