"""The lines of a text file."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import BinaryIO

from hitrate.domain import limits
from hitrate.domain.errors import Invalid, OptionHint, TooLarge

# Room for a decision at its limits with every character escaped. It bounds what one row can cost in memory.
LINE_CHARACTERS = 32 * limits.MIB


class TextFile:
    def __init__(self, file: BinaryIO, encoding: str | None) -> None:
        file.seek(0)
        encoding = encoding or json.detect_encoding(file.read(4))
        try:
            self._text = io.TextIOWrapper(file, encoding, newline="")
            self.is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
        except (LookupError, ValueError):
            raise Invalid(f"{encoding[:60]!r} is not an encoding. Try utf-8, cp1252 or utf-16.") from None

    def lines(self) -> Iterator[str]:
        """Yield the lines from the start of the file, on every call."""
        self._text.seek(0)
        try:
            while line := self._text.readline(LINE_CHARACTERS):
                if len(line) == LINE_CHARACTERS:
                    raise TooLarge(f"A line is past the limit of {LINE_CHARACTERS // limits.MIB} MiB.")
                yield line
        except UnicodeError:
            raise self._not_text() from None

    def read(self, characters: int) -> str:
        """Return the start of the file."""
        self._text.seek(0)
        try:
            return self._text.read(characters)
        except UnicodeError:
            raise self._not_text() from None

    def _not_text(self) -> Invalid:
        return Invalid(
            f"The file is not {self._text.encoding} text, Parquet or an xlsx workbook. Save it as one of those, "
            "or name its encoding, as in ",
            OptionHint("encoding", "cp1252"),
            ".",
        )

    def close(self) -> None:
        """Release the decoder, and leave the file itself open."""
        self._text.detach()
