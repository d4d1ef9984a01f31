"""Reading a labelled file as the cases of a simulation, in the order in which they are to come."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from random import Random
from typing import BinaryIO

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.decisions import recorded
from hitrate.domain.errors import HitrateError, Invalid, OptionHint, TooLarge
from hitrate.domain.fields import parse
from hitrate.domain.outcomes import new_entry, resolve
from hitrate.domain.question import Option, comparable, find_option
from hitrate.domain.requests import DecideRequest, OutcomeRequest, RecordRequest
from hitrate.files.import_models import BadRow, FileOptions, FileRow
from hitrate.files.sources import open_source
from hitrate.files.unscored import has_scores, unscored
from hitrate.savings.read import LATEST_DECISIONS
from hitrate.simulation.models import Asked, Case, Cases, Order, Scored

MOST_ROWS = LATEST_DECISIONS
_BAD_ROWS_KEPT = 10


def read_cases(
    caller: Caller,
    file: BinaryIO,
    options: FileOptions,
    *,
    judged: bool = False,
    offered: Sequence[str] = (),
    order: Order | None = None,
    limit: int | None = None,
) -> Cases:
    """Read the file's own decisions or, if it has no scores or is to be `judged`, its questions."""
    own = not judged and has_scores(file, options)
    if own and offered:
        raise Invalid("The file has its own scores, so --option needs --judge.")
    found, refs = Cases(), set()
    with open_source(file, options if own else unscored(options)) as source:
        if not own and "task" not in source.reader.fields:
            hint = OptionHint("map", "task=COLUMN,best=COLUMN")
            raise Invalid("A judge needs each row's task and its right answer. Name their columns with ", hint, ".")
        for count, row in enumerate(source.rows, 1):
            if count > MOST_ROWS:
                raise TooLarge(f"The file is past the limit of {MOST_ROWS:,} rows for a simulation. Give a part of it.")
            try:
                case = _case_of(caller, row, own=own)
                if case is not None and row.ref in refs:
                    raise Invalid(
                        "An earlier row has this ref. To take every row, add ", OptionHint("map", "ref="), "."
                    )
            except HitrateError as error:
                found.rejected += 1
                if len(found.bad_rows) < _BAD_ROWS_KEPT:
                    found.bad_rows.append(BadRow(row.line, error.code, error.message))
                continue
            if case is None:
                found.unanswered += 1
            else:
                refs.add(row.ref)
                found.cases.append(case)
    if not found.cases and found.bad_rows:
        raise Invalid(f"No row can be used. Line {found.bad_rows[0].line}: {found.bad_rows[0].message}")
    if not found.cases:
        raise Invalid("No row says what was right. Name that column with ", OptionHint("map", "best=COLUMN"), ".")
    _give_options([case for case in found.cases if isinstance(case, Asked)], offered)
    found.order = order or _natural_order(found.cases)
    found.cases = _ordered(found.cases, found.order)[:limit]
    return found


def _case_of(caller: Caller, row: FileRow, *, own: bool) -> Case | None:
    """Return a row's case, or `None` if it does not say what was right."""
    record, outcome = row.record, row.outcome
    if row.error is not None or record is None:
        raise row.error or row.error_if_new or Invalid("The row has no decision.")
    if outcome is None or outcome.void:
        return None
    if own:
        return _scored(caller, record, outcome, row.correct)
    if (best := record.choice if outcome.correct else outcome.best) is None:
        return None
    if record.task is None or not record.task.strip():
        raise Invalid("The row has no task.")
    if record.offered:
        parse(DecideRequest, {"task": record.task, "options": list(record.offered)})
        find_option(record.offered, best, "best")
    return Asked(record.category, record.task, record.offered, best, record.decided_at)


def _scored(caller: Caller, record: RecordRequest, outcome: OutcomeRequest, correct: bool | None) -> Scored:
    if record.answer is not None:
        raise Invalid("A free-text answer can't be simulated. Leave it out with ", OptionHint("map", "answer="), ".")
    now = datetime.now(UTC)
    decision, _ = recorded(caller, record, now, "import")
    entry = new_entry(decision, outcome, caller.name, now)
    resolve(entry, decision, record.offered)
    hit = entry.result == "hit"
    if correct not in (None, hit):
        raise Invalid(f"correct is {str(correct).lower()}, but best makes the choice a {entry.result}.")
    return Scored(record, hit, outcome.best, record.decided_at)


def _give_options(cases: Sequence[Asked], offered: Sequence[str]) -> None:
    """Give every question the `offered` options or, if it has none of its own, the answers of its category."""
    by_category = defaultdict(list)
    for case in cases:
        if offered or not case.options:
            by_category[case.category].append(case)
    for category, own in by_category.items():
        spellings = {comparable(text): text for text in reversed(offered or [case.best for case in own])}
        if not 2 <= len(spellings) <= limits.OPTIONS:
            raise Invalid(
                f"A question needs 2 to {limits.OPTIONS:,} options, and the category {category!r} would have "
                f"{len(spellings):,}. Check which column is best, or give each with --option."
            )
        # An option without an id would be known by its letter, which may be another's text.
        listed = [
            {"id": text, "description": text} if len(text) <= limits.NAME_CHARACTERS else text
            for text in sorted(spellings.values())
        ]
        options: tuple[Option, ...] = parse(DecideRequest, {"task": own[0].task, "options": listed}).offered
        for case in own:
            case.options = options


def _natural_order(cases: Sequence[Case]) -> Order:
    """Go by the rows' times, or else by the file, unless it is sorted as no traffic would be."""
    if all(case.decided_at for case in cases) and len({case.decided_at for case in cases}) > 1:
        return "time"
    scored = [case for case in cases if isinstance(case, Scored)]
    scores = [case.record.confidence or case.record.separation or 0 for case in scored]
    by_score = len(set(scores)) > 1 and sorted(scores) in (scores, scores[::-1])
    by_answer = _is_grouped([case.best for case in cases]) or _is_grouped([case.hit for case in scored])
    return "random" if by_score or by_answer else "file"


def _is_grouped(values: Sequence[object]) -> bool:
    """Tell whether neighbours differ under half as often as they would in a random order."""
    if not values:
        return False
    by_chance = len(values) - sum(count**2 for count in Counter(values).values()) / len(values)
    return sum(left != right for left, right in pairwise(values)) < by_chance / 2


def _ordered(cases: list[Case], order: Order) -> list[Case]:
    if order == "random":
        return Random(0).sample(cases, len(cases))
    if order == "file":
        return cases
    timed = [(case.decided_at, place) for place, case in enumerate(cases) if case.decided_at is not None]
    if len(timed) < len(cases):
        raise Invalid("--order time needs a time in every row, as in ", OptionHint("map", "decided_at=COLUMN"), ".")
    return [cases[place] for _, place in sorted(timed)]
