"""Turns the cells of a row into the requests that they stand for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from hitrate.domain.bins import METADATA_PREFIX
from hitrate.domain.errors import HitrateError, Invalid, OptionHint
from hitrate.domain.fields import parse
from hitrate.domain.question import ErasedOption
from hitrate.domain.requests import Keyed, OutcomeRequest, RecordRequest
from hitrate.files.cells import DECISION_MARKS, SCORE_FIELDS, Reader, json_reader, marked_class, text_reader
from hitrate.files.columns import (
    KEY_FIELDS,
    OUTCOME_FIELDS,
    OUTCOME_ID,
    check_columns,
    listed,
    match_columns,
    suggestion,
    template_parts,
)
from hitrate.files.import_models import BadCell, FileOptions, FileRow
from hitrate.files.places import Cells, Place, find_place, is_blank
from hitrate.files.samples import Records
from hitrate.files.unmapped_choices import check_no_threshold

_Plan = list[tuple[Place, str, Reader]]

_KEY, _RECORD, _OUTCOME = range(3)
_SHOWN_CHARACTERS = 60
_WRONG_SUM = "probabilities must sum to 1"
_NO_SCORE = (
    "The row has no confidence, separation or probabilities. To skip it, add ",
    OptionHint("missing", "''"),
    ".",
)


class RowReader:
    """Reads the rows under one set of headings. The cells are text, or JSON values where `typed`."""

    def __init__(
        self, headings: Sequence[str], options: FileOptions, file_digest: Callable[[], str], *, typed: bool = False
    ) -> None:
        self.headings, self.options, self.file_digest, self._typed = headings, options, file_digest, typed
        self.places = match_columns(headings, options)
        self.fields = {*self.places, *options.constants}
        self.columns = {column for place in self.places.values() for column in place.columns}
        """The indexes of the columns that are read."""
        self._has_score = not self.fields.isdisjoint(DECISION_MARKS)
        self._status = self.place_of("status")
        self._metadata = sorted(field for field in self.fields if field.startswith(METADATA_PREFIX))
        self._template = [] if options.ref is None else [self._part(*part) for part in template_parts(options.ref)]

        self._plans: tuple[_Plan, _Plan, _Plan] = ([], [], [])
        self._constants: tuple[dict[str, Any], ...] = ({}, {}, {})
        for field, place in self.places.items():
            self._plans[_group(field)].append((place, field, self.cell_reader(field, place)))
        for field, text in options.constants.items():
            try:
                if (value := text_reader(field, options)(text)) is not None:
                    self._constants[_group(field)][field] = value
            except ValueError as error:
                raise _bad_cell(field, f"--set {field}", text, error) from None

    @property
    def ignored(self) -> list[str]:
        return [
            name.strip() for column, name in enumerate(self.headings) if column not in self.columns and name.strip()
        ]

    def suggestion(self, records: Records) -> list[str | OptionHint]:
        return suggestion(self.headings, self.places, self.options, records)

    def columns_of(self, fields: Iterable[str]) -> set[int]:
        return {column for field in fields if field in self.places for column in self.places[field].columns}

    def place_of(self, name: str) -> Place | None:
        return find_place(self.headings, name)

    def cell_reader(self, field: str, place: Place) -> Reader:
        if place.classes and field != "probabilities":
            return partial(marked_class, options=self.options)
        return (json_reader if self._typed or place.path or place.classes else text_reader)(field, self.options)

    def texts(self, fields: Iterable[str], cells: Cells) -> Iterator[str]:
        """Yield the unparsed text of those of the fields that the row has."""
        for field in fields:
            if (place := self.places.get(field)) and place.classes and field != "probabilities":
                yield from place.classes
            elif place and (cell := place.cell(cells, ())) is not None:
                yield str(cell).strip()

    def check(self, records: Records = tuple) -> None:
        """Refuse headings that lack what every row would need, with the flags that `records` suggest."""
        check_columns(self.headings, self.places, self.fields, self.options, records)

    def check_score_is_of_choice(self, records: Records) -> None:
        """Refuse a file with no choice whose ignored columns show that its score is the chance of one class."""
        places = [place for field in ("confidence", "correct") if (place := self.places.get(field))]
        settled = self.options.as_written or self.options.positive is not None
        if len(places) == 2 and not settled and self.fields.isdisjoint(("choice", "probabilities", "answer", "job_id")):
            names = [".".join([self.headings[place.columns[0]].strip(), *place.path]) for place in places]
            check_no_threshold(records, names[0], names[1], self.ignored)

    def read(self, line: int, cells: Cells, size: int) -> FileRow:
        try:
            return self._read(line, cells, size)
        except HitrateError as error:
            return FileRow(line, error=error.with_traceback(None))

    def _read(self, line: int, cells: Cells, size: int) -> FileRow:
        key, outcome = self._key(line, cells), self._values(_OUTCOME, cells)
        row = FileRow(line, size, key.get("job_id"), key.get("ref"))
        has_outcome = "correct" in outcome or "best" in outcome or outcome.get("void")
        if key and (row.job_id is not None or not self._has_score):
            parse(Keyed, key)

        if self._has_score:
            try:
                row.record = self._record(row, cells, outcome)
            except HitrateError as error:
                if row.job_id is None:
                    raise
                row.error_if_new = error.with_traceback(None)
            if row.record is not None:
                row.ref = row.record.ref
                key = {"ref": row.ref}
            elif row.error_if_new is None:
                row.error_if_new = Invalid(*_NO_SCORE)
                row.unscored = self._score_is_named_missing(cells)
                if row.job_id is None and not (key and has_outcome):
                    if row.unscored:
                        return FileRow(line, error_if_new=row.error_if_new, unscored=True)
                    raise row.error_if_new

        if has_outcome:
            if not key and "item" in self.fields:
                key = self._values(_RECORD, cells)
                key = {"item": key["item"]} if "item" in key else {}
            if "best" in outcome:
                row.correct = outcome.pop("correct", None)
            if OUTCOME_ID in outcome:
                outcome["id"] = outcome.pop(OUTCOME_ID)
            row.outcome = parse(OutcomeRequest, outcome | key)
        return row

    def _key(self, line: int, cells: Cells) -> dict[str, Any]:
        key = self._values(_KEY, cells)
        if self._template:
            key["ref"] = "".join([part(line, cells) for part in self._template])
        return key

    def _made_ref(self, line: int) -> str:
        return f"{self.file_digest()}:{line}"

    def _score_is_named_missing(self, cells: Cells) -> bool:
        return any(text in self.options.missing for text in [*self.texts(SCORE_FIELDS, cells)] or [""])

    def _is_exported_as_done(self, cells: Cells) -> bool:
        """Tell whether an export's row is of a finished decision, which need have neither a score nor its text."""
        return self._status is not None and self._status.cell(cells, ()) == "done"

    def _record(self, row: FileRow, cells: Cells, outcome: dict[str, Any]) -> RecordRequest | None:
        record = self._values(_RECORD, cells)
        if record.keys().isdisjoint(DECISION_MARKS):
            if not (row.job_id and self._is_exported_as_done(cells)):
                return None
            if record.keys().isdisjoint(("choice", "task", "judge")):
                # Erasure left nothing that a request could be made of.
                record["task"] = ""
        # An exported decision that had no ref is known by its old job id.
        row.ref_is_made = not (row.ref or row.job_id)
        record["ref"] = row.ref or row.job_id or self._made_ref(row.line)
        if self._metadata:
            self._gather_metadata(record)
        names_a_choice = self.options.positive or not record.keys().isdisjoint(("choice", "probabilities", "answer"))
        if "correct" in outcome and not names_a_choice:
            outcome.pop("best", None)
        request = _parse_record(record)
        # An export of an erased decision has no best, so a row with both columns kept its text.
        if row.job_id and not ("best" in outcome and "correct" in outcome):
            return _with_erasure_marked(request)
        return request

    def _values(self, group: int, cells: Cells) -> dict[str, Any]:
        values = self._constants[group].copy()
        missing = self.options.missing
        for place, field, read in self._plans[group]:
            if is_blank(cell := place.cell(cells, missing), missing):
                continue
            try:
                if (value := read(cell)) is not None:
                    values[field] = value
            except ValueError as error:
                heading = self.options.columns.get(field, "") if place.path or place.classes else ""
                heading = heading or self.headings[place.columns[0]].strip()
                where = field if heading == field else f"{field} (column {heading})"
                raise _bad_cell(field, where, cell, error) from None
        return values

    def _gather_metadata(self, record: dict[str, Any]) -> None:
        keys = {field.removeprefix(METADATA_PREFIX): record.pop(field) for field in self._metadata if field in record}
        if keys and isinstance(whole := record.get("metadata", {}), dict):
            record["metadata"] = whole | keys

    def _part(self, text: str, name: str | None) -> Callable[[int, Cells], str]:
        if name is None:
            return lambda _line, _cells: text
        if (place := self.place_of(name)) is None:
            if name == "line":
                return lambda line, _cells: f"{text}{line}"
            if name == "file":
                return lambda _line, _cells: text + self.file_digest()
            raise Invalid(f"--ref names the column {name!r}, which is not among: {listed(self.headings)}.")
        self.columns.update(place.columns)
        read = self.cell_reader("ref", place)

        def fill(_line: int, cells: Cells) -> str:
            cell = place.cell(cells, ())
            if cell is None or not str(cell).strip():
                raise Invalid(f"The column {name} is empty, and --ref needs it.")
            try:
                return f"{text}{read(cell)}"
            except ValueError as error:
                raise _bad_cell("ref", f"ref (column {name})", cell, error) from None

        return fill


def _parse_record(record: dict[str, Any]) -> RecordRequest:
    try:
        return parse(RecordRequest, record)
    except Invalid as error:
        if not error.complaints.get((), "").startswith(_WRONG_SUM):
            raise
        advice = " If they are all of the options, divide by that with ", OptionHint("scale", "sum"), "."
        raise Invalid(*error.args, *advice, fields=error.fields) from None


def _with_erasure_marked(exported: RecordRequest) -> RecordRequest:
    """Mark the options as erased if neither they nor the task have text, so that a later `best` is refused."""
    options = exported.options
    if not options or exported.task or any(option.description for option in options):
        return exported
    return exported.model_copy(update={"options": [ErasedOption(id=option.id, description="") for option in options]})


def _group(field: str) -> int:
    return _KEY if field in KEY_FIELDS else _OUTCOME if field in OUTCOME_FIELDS else _RECORD


def _bad_cell(field: str, where: str, cell: object, error: ValueError) -> Invalid:
    complaint = error.args if isinstance(error, BadCell) else [str(error)]
    return Invalid(f"{where}: {_shown(cell)} ", *complaint, ".", fields=[field])


def _shown(cell: object) -> str:
    text = str(cell)
    return repr(text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…")
