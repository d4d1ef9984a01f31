"""Reading a table whose rows differ in little but their refs, confidences and times, checking the rest once."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from hitrate.domain.bins import METADATA_PREFIX
from hitrate.domain.errors import HitrateError
from hitrate.domain.fields import Name, Score, Time
from hitrate.domain.requests import OutcomeRequest, RecordRequest
from hitrate.files.cells import Reader
from hitrate.files.import_models import FileRow
from hitrate.files.mapping import RowReader
from hitrate.files.places import Cells, Place, is_blank

_OWN_FIELDS = ("ref", "confidence", "decided_at")
# A field belongs here only if nothing that is stored of it depends on the row's own fields, or on other rows.
_SHARED_FIELDS = ("category", "judge", "version", "signal", "choice", "best", "correct", "metadata")
_PATTERNS_KEPT = 2_000
_PATTERN_CHARACTERS = 1_000
_OWN_VALUES = TypeAdapter[tuple[str, float, datetime | None]](tuple[Name, Score, Time | None])


@dataclass(frozen=True, slots=True, eq=False)
class Pattern:
    """The requests of a row that was read in full."""

    record: RecordRequest
    outcome: OutcomeRequest | None
    correct: bool | None


@dataclass(slots=True, kw_only=True)
class AlikeRow(FileRow):
    """A row that is its pattern with another ref, confidence and time. It has no requests of its own."""

    pattern: Pattern
    confidence: float
    decided_at: datetime | None


def in_full(row: FileRow) -> FileRow:
    """Return the row as `RowReader` reads it."""
    if not isinstance(row, AlikeRow):
        return row
    pattern, own = row.pattern, {"ref": row.ref, "confidence": row.confidence, "decided_at": row.decided_at}
    return FileRow(
        row.line,
        row.size,
        ref=row.ref,
        ref_is_made=row.ref_is_made,
        record=pattern.record.model_copy(update=own),
        outcome=pattern.outcome and pattern.outcome.model_copy(update={"ref": row.ref}),
        correct=pattern.correct,
    )


def may_have_alike_rows(reader: RowReader) -> bool:
    """Tell whether `AlikeReader` may stand in for a reader of text cells."""
    relabelled = reader.options.positive is not None or reader.options.index_from is not None
    others = reader.fields.difference(_OWN_FIELDS, _SHARED_FIELDS)
    return "confidence" in reader.places and not relabelled and all(name.startswith(METADATA_PREFIX) for name in others)


class AlikeReader(RowReader):
    """Gives an `AlikeRow` for each good row that has the shared cells of an earlier one."""

    @cached_property
    def _patterns(self) -> dict[tuple[str, ...], Pattern]:
        return {}

    @cached_property
    def _shared_columns(self) -> list[int]:
        return sorted(self.columns_of(self.fields.difference(_OWN_FIELDS)))

    @cached_property
    def _own_cells(self) -> list[tuple[Place, Reader]]:
        fields = [field for field in ("confidence", "decided_at") if field in self.places]
        return [(self.places[field], self.cell_reader(field, self.places[field])) for field in fields]

    def read(self, line: int, cells: Cells, size: int) -> FileRow:
        shared = tuple([cells[column] for column in self._shared_columns])
        if (pattern := self._patterns.get(shared)) is not None:
            return self._read_alike(pattern, line, cells, size) or super().read(line, cells, size)
        row = super().read(line, cells, size)
        if row.record is not None and sum(map(len, shared)) <= _PATTERN_CHARACTERS:
            if len(self._patterns) >= _PATTERNS_KEPT:
                self._patterns.clear()
            self._patterns[shared] = Pattern(row.record, row.outcome, row.correct)
        return row

    def _read_alike(self, pattern: Pattern, line: int, cells: Cells, size: int) -> AlikeRow | None:
        """Return `None` if one of the row's own cells is blank or bad, which a full reading will deal with."""
        missing = self.options.missing
        values: list[Any] = [None, pattern.record.decided_at]
        try:
            for index, (place, read) in enumerate(self._own_cells):
                if is_blank(cell := place.cell(cells, missing), missing):
                    return None
                values[index] = read(cell)
            given = self._key(line, cells).get("ref")
            ref, confidence, decided_at = _OWN_VALUES.validate_python((given or self._made_ref(line), *values))
        except (ValueError, HitrateError):
            return None
        return AlikeRow(
            line, size, ref=ref, ref_is_made=not given, pattern=pattern, confidence=confidence, decided_at=decided_at
        )
