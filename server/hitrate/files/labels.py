"""What a file's choices and answers mean, which only the file as a whole or a flag can tell."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from hitrate.domain import limits
from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import LETTERS, Option
from hitrate.domain.requests import RecordRequest
from hitrate.files.cells import SCORE_FIELDS
from hitrate.files.class_checks import (
    are_ranked,
    check_answers_name_classes,
    first_with_classes,
    numbers_of_ranked_classes,
)
from hitrate.files.import_models import FileOptions, FileRow
from hitrate.files.label_checks import (
    MISSING_MARKS,
    Answered,
    are_indexes,
    check_answers_meet_choices,
    check_marks_are_labels,
    check_not_indexes,
    option_at,
    whole_number,
)
from hitrate.files.positive_class import check_scores_are_of_choices, find_negative, with_chance_of_choice
from hitrate.files.renaming import renamed

_ANSWERS_KEPT = 2_000
ReadRows = Callable[[], Iterator[FileRow]]
"""Reads the file from its top, each time that it is called."""
Relabel = Callable[[Iterable[FileRow]], Iterator[FileRow]]


def fit_labels(
    read: ReadRows,
    fields: Collection[str],
    options: FileOptions,
    distinct: ReadRows | None = None,
    *,
    answers: Iterable[str],
) -> Relabel:
    """Return what applies --index-from and --positive to rows. Refuses a file that seems to need one of them.

    `answers` gives the text of the cells of `best`, which is far quicker to read than the rows.
    `distinct` may give one row for all that have the same labels, which spares reading the whole file.
    """
    changes: list[Callable[[FileRow], None]] = []
    relabel, distinct = partial(_changed, changes), distinct or read
    if options.positive is not None and "confidence" not in fields:
        raise Invalid(
            OptionHint("positive"),
            " needs the chance of that class, as in ",
            OptionHint("map", "confidence=COLUMN"),
            ".",
        )
    if options.index_from is not None:
        by_number = "choice" in fields and _choices_are_numbers(distinct(), options.index_from)
        changes.append(partial(_read_indexes, first=options.index_from, choice_too=by_number))
    if options.positive is not None:
        negative = find_negative(relabel(distinct()), options.positive)
        changes.append(partial(_read_positive, positive=options.positive, negative=negative))
    # A file with job ids came from an export.
    if not options.as_written and "job_id" not in fields and any(field in fields for field in SCORE_FIELDS):
        first = first_with_classes(read()) if "probabilities" in fields and "best" in fields else []
        _check(lambda: relabel(read()), lambda: relabel(distinct()), fields, options, first)
        if "best" in fields:
            _check_answers(answers, lambda: relabel(distinct()), options, first)
    return relabel


def _check_answers(
    answers: Iterable[str], distinct: ReadRows, options: FileOptions, first: Sequence[RecordRequest]
) -> None:
    texts: set[str] = set()
    for text in answers:
        if text in MISSING_MARKS or (len(texts) < _ANSWERS_KEPT and len(text) <= limits.NAME_CHARACTERS):
            texts.add(text)
    texts -= options.missing
    if marks := texts & MISSING_MARKS:
        check_marks_are_labels(_answered(distinct()), marks)
    if options.index_from is None:
        check_answers_name_classes(first, {renamed(text, options.labels) for text in texts} - {""}, distinct)


def _check(
    read: ReadRows, distinct: ReadRows, fields: Collection[str], options: FileOptions, first: Sequence[RecordRequest]
) -> None:
    if are_ranked(first) and (options.index_from is not None or are_indexes(_answers_with_options(distinct()))):
        raise numbers_of_ranked_classes()
    if options.index_from is None and "choice" in fields:
        check_not_indexes("choice", ((r.choice, r.offered) for r in _records(distinct()) if r.choice is not None))
    if options.index_from is None and "best" in fields:
        check_not_indexes("best", _answers_with_options(distinct()))
    # A bare list of probabilities has no label to meet, and the check would read every row to find that out.
    has_labels = first or options.positive is not None or any(f in fields for f in ("choice", "options", "optionA"))
    if "best" in fields and has_labels:
        check_answers_meet_choices(_answered(read()))
    if options.positive is None and "confidence" in fields and ("choice" in fields or "best" in fields):
        check_scores_are_of_choices(read())


def _records(rows: Iterator[FileRow]) -> Iterator[RecordRequest]:
    return (row.record for row in rows if row.record is not None)


def _answered(rows: Iterator[FileRow]) -> Iterator[Answered]:
    for row in rows:
        if row.record is not None and row.outcome is not None and row.outcome.best is not None:
            yield Answered(row.record.choice, row.record.offered, row.outcome.best)


def _answers_with_options(rows: Iterator[FileRow]) -> Iterator[tuple[str, Sequence[Option]]]:
    """Yield each answer with its options, which are letters where a row has probabilities alone."""
    for row in rows:
        if (record := row.record) is not None and row.outcome is not None and row.outcome.best is not None:
            letters = LETTERS[: _option_count(record) if record.choice is None else 0]
            yield row.outcome.best, record.offered or [Option(id=letter, description=letter) for letter in letters]


def _changed(changes: Sequence[Callable[[FileRow], None]], rows: Iterable[FileRow]) -> Iterator[FileRow]:
    for row in rows:
        try:
            for change in changes:
                change(row)
        except Invalid as error:
            yield FileRow(row.line, error=error.with_traceback(None))
        else:
            yield row


def _choices_are_numbers(rows: Iterator[FileRow], first: int) -> bool:
    """Whether most choices are options' numbers. A file may number its answers and still spell out its choices."""
    balance = 0
    for row in rows:
        if (record := row.record) is not None and record.choice is not None:
            number = whole_number(record.choice)
            balance += row.count if number is not None and 0 <= number - first < _option_count(record) else -row.count
    return balance > 0


def _option_count(record: RecordRequest) -> int:
    return len(record.offered or record.probabilities or ())


def _read_indexes(row: FileRow, *, first: int, choice_too: bool) -> None:
    record, outcome = row.record, row.outcome
    if record is None:
        row.index_from = first
        return
    if not (count := _option_count(record)):
        raise Invalid(OptionHint("index-from"), " needs options or probabilities to count in.")
    if choice_too and record.choice is not None:
        choice = option_at("choice", record.choice, record.offered, count, first)
        row.record = record.model_copy(update={"choice": choice})
    if outcome is not None and outcome.best is not None:
        row.outcome = outcome.model_copy(update={"best": option_at("best", outcome.best, record.offered, count, first)})


def _read_positive(row: FileRow, *, positive: str, negative: str | None) -> None:
    if row.record is not None:
        row.record = with_chance_of_choice(row, row.record, positive, negative)
