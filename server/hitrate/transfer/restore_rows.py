"""An archive's rows as a restore stores them: checked, and without the text that the rules forbid."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any, TypeVar

from hitrate.domain.erasure import erase_text
from hitrate.domain.errors import Invalid
from hitrate.domain.examples import ERASED
from hitrate.domain.grades import GRADE_TEXTS
from hitrate.domain.rows import Decision, Details, OutcomeRecord
from hitrate.domain.text_rules import TextRule, may_store_text
from hitrate.files.export_models import ArchivedRow, Values
from hitrate.transfer.queries.restore import STORED_IN_STEPS

T = TypeVar("T", Decision, Details, OutcomeRecord)
ReadTable = Callable[[str], Iterator[Values]]


def rows_to_store(read: ReadTable, rules: Mapping[str, TextRule], now: datetime) -> Iterator[ArchivedRow]:
    """Yield each row. A decision comes with its details and history, so that they are blanked together in memory."""
    for table in STORED_IN_STEPS:
        if table == "decisions":
            yield from _decisions(read, rules, now)
        elif table not in ("details", "outcomes", "examples", "grades"):
            yield from (ArchivedRow(table, values) for values in read(table))


def _decisions(read: ReadTable, rules: Mapping[str, TextRule], now: datetime) -> Iterator[ArchivedRow]:
    all_details, all_entries = _BySeq(read("details")), _BySeq(read("outcomes"))
    all_examples, all_grades = _BySeq(read("examples")), _BySeq(read("grades"))
    for row in read("decisions"):
        details, entries = all_details.take(row["seq"]), all_entries.take(row["seq"])
        examples, grades = all_examples.take(row["seq"]), all_grades.take(row["seq"])
        if row["category"] in rules and not may_store_text(rules, _as(Decision, row), now):
            _blank_values(row, details, entries, now)
            examples = [values | ERASED for values in examples]
            grades = [values | dict.fromkeys(GRADE_TEXTS) for values in grades]
        yield ArchivedRow("decisions", row)
        yield from (ArchivedRow("details", values) for values in details)
        yield from (ArchivedRow("outcomes", values) for values in entries)
        yield from (ArchivedRow("examples", values) for values in examples)
        yield from (ArchivedRow("grades", values) for values in grades)
    if all_details.waiting or all_entries.waiting:
        raise Invalid("The export has details or outcomes that are out of order, or belong to none of its decisions.")
    if all_examples.waiting or all_grades.waiting:
        raise Invalid("The export has examples or grades that are out of order, or belong to none of its decisions.")


class _BySeq:
    """A table's rows, taken a decision at a time. An archive lists them in the order of their decisions."""

    def __init__(self, rows: Iterator[Values]) -> None:
        self._rows = rows
        self.waiting = next(rows, None)

    def take(self, seq: int) -> list[Values]:
        taken = []
        while self.waiting is not None and self.waiting["seq"] == seq:
            taken.append(self.waiting)
            self.waiting = next(self._rows, None)
        return taken


def _blank_values(row: Values, details: list[Values], entries: list[Values], now: datetime) -> None:
    """Erase the text of a decision's rows in place. One with no details gains them, to mark its erasure."""
    decision, history = _as(Decision, row), [_as(OutcomeRecord, values) for values in entries]
    blanked = erase_text(decision, _as(Details, details[0]) if details else None, history, now)
    details[:] = [] if blanked is None else [asdict(blanked) | {"seq": row["seq"]}]
    changed: list[tuple[Values, Any]] = [(row, decision), *zip(entries, history, strict=True)]
    for values, record in changed:
        values.update({field.name: getattr(record, field.name) for field in fields(record) if field.name in values})


def _as(kind: type[T], values: Values) -> T:
    # An archive's rows have no project.
    known: Values = {field.name: values.get(field.name) for field in fields(kind)}
    return kind(**known)
