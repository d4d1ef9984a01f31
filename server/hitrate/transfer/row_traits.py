"""What a file's row that has no ref is recognised by, when another version of the file is imported."""

import json
import re
from datetime import time
from typing import NamedTuple

from hitrate.domain.digests import digest
from hitrate.domain.question import comparable
from hitrate.domain.rows import Decision

_MADE_REF = re.compile(r"(?:([0-9a-f]{16}):)?(([0-9a-f]{16}):\d+)")
_LINE_BREAK = re.compile(r"\r\n?")
# A spreadsheet that saves a file again drops the last digits of a score, and the seconds of a time.
_SCORE_DECIMALS = 6


class MadeRef(NamedTuple):
    """A ref that an import made: `FILE:LINE`, or `ORIGIN:FILE:LINE` for a row that a later version added."""

    origin: str
    """The digest of the first version of the file."""
    file: str
    """The digest of the version that first held the row."""
    place: str
    """`FILE:LINE`."""


class RowTraits(NamedTuple):
    """Digests of a row, in which 0 stands for none. Rows with the same `key` may be the same row."""

    key: int
    detail: int
    """The rest of the decision. It is 0 once that is erased."""
    result: int
    answer: int
    """The result, with the `best` and the note that it came with."""
    choice: int
    metadata: int


def read_made_ref(ref: str) -> MadeRef | None:
    found = _MADE_REF.fullmatch(ref)
    return MadeRef(found[1] or found[3], found[3], found[2]) if found else None


def make_ref(origin: str | None, made_ref: MadeRef) -> str:
    return made_ref.place if origin in (None, made_ref.file) else f"{origin}:{made_ref.place}"


def traits_of(
    row: Decision, options: object, metadata: object, result: str | None, text_digest: int | None, *, erased: bool
) -> RowTraits:
    """Digest a row for pairing. Its outcome is given by `result` and `text_digest`, which outlast its text."""
    choice = comparable(row.choice or "") if row.choice_index is None else row.choice_index
    shown = json.dumps([options, metadata], sort_keys=True).replace("\\r\\n", "\\n").replace("\\r", "\\n")
    return RowTraits(
        key_of(row),
        0 if erased else digest(choice, shown, _given_time(row, "microseconds")),
        digest(result) if result else 0,
        digest(result, text_digest) if result else 0,
        digest(choice),
        digest(json.dumps(metadata, sort_keys=True)) if metadata else 0,
    )


def key_of(row: Decision) -> int:
    """A digest of the parts of a decision that neither erasure nor saving the file again changes."""
    scores = ["" if score is None else f"{score:.{_SCORE_DECIMALS}f}" for score in (row.confidence, row.separation)]
    when = _given_time(row, "minutes")
    return digest(row.category, row.judge, row.question_digest, scores, when, row.trace, row.step, *_version(row))


def identity_of(row: Decision) -> int:
    """A digest of the task, time of day and trace, which can tell one decision from all others. 0 if it has none."""
    when = None if row.decided_at.time() == time.min else _given_time(row, "microseconds")
    if row.question_digest is None and when is None and row.trace is None:
        return 0
    return digest(row.category, row.judge, row.question_digest, when, row.trace, row.step, *_version(row))


def with_line_ending(text: str, ending: str) -> str:
    return _LINE_BREAK.sub("\n", text).replace("\n", ending)


def _version(row: Decision) -> list[str]:
    return [] if row.version is None else [row.version]


def _given_time(row: Decision, precision: str) -> str | None:
    return None if row.decided_at == row.received_at else row.decided_at.isoformat(timespec=precision)
