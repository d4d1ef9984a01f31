"""The `.eval` logs of Inspect: zip archives with a JSON file for each sample."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from hitrate.domain import limits
from hitrate.domain.errors import Invalid, TooLarge
from hitrate.files.json_rows import DOCUMENT_CHARACTERS, Objects, parse_object

_SAMPLE = re.compile(r"samples/.+\.json")
_MARKS = frozenset(["header.json", "_journal/start.json"])
_METHODS = {0: "stored", 8: "Deflate", 93: "Zstandard"}
# zipfile unpacks whole as many compressed bytes as it is asked to read. Zstandard grows these to 128 MiB at most.
_READ_AT_ONCE = 4_096


def eval_log_samples(file: BinaryIO) -> Callable[[], Objects] | None:
    """Return what reads the samples of a log, or `None` for any other zip archive. A sample's line is its number."""
    with _damage_named():
        archive = _open(file)
    if _MARKS.isdisjoint(archive.namelist()):
        return None
    # A sample that was run again is in the archive twice, and reading by name gives the later one.
    names = [name for name in dict.fromkeys(archive.namelist()) if _SAMPLE.fullmatch(name)]
    if not names:
        raise Invalid("The Inspect log holds no samples.")
    for number, entry in enumerate(map(archive.getinfo, names), 1):
        # No more of a member is read than the size that it declares.
        if entry.file_size > DOCUMENT_CHARACTERS:
            raise TooLarge(f"Sample {number} is past the limit of {DOCUMENT_CHARACTERS // limits.MIB} MiB.")
        if entry.compress_type not in _METHODS:
            raise Invalid(f"Sample {number} is compressed with neither Deflate nor Zstandard, which Inspect uses.")

    def samples() -> Objects:
        for number, name in enumerate(names, 1):
            with _damage_named(), archive.open(name) as member:
                content = b"".join(iter(partial(member.read, _READ_AT_ONCE), b""))
            yield number, parse_object(content, "sample"), len(content)

    return samples


def _open(file: BinaryIO) -> Any:
    # Inspect compresses with Zstandard.
    if sys.version_info >= (3, 14):
        from zipfile import ZipFile
    else:
        from backports.zstd.zipfile import ZipFile

    return ZipFile(file)


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each method of compression has an error of its own.
        raise Invalid(f"The file is not a whole xlsx workbook or Inspect log ({error}). Save it again.") from error
