"""The signs that a file's answers are not in the terms of the classes that its probabilities are for."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice, pairwise

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import LETTERS, Option, comparable
from hitrate.domain.requests import RecordRequest
from hitrate.files.import_models import FileRow
from hitrate.files.label_checks import AS_WRITTEN, shown_labels

_ROWS_SEEN = 200
_OPTIONS_SEEN = 5_000
_FEWEST_OUTSIDE = 3
_NOTABLE_SHARE = 0.05


def first_with_classes(rows: Iterable[FileRow]) -> list[RecordRequest]:
    """Return those of the first rows that have options, with a probability for each."""
    records: list[RecordRequest] = []
    options = 0
    for row in islice(rows, _ROWS_SEEN):
        if (record := row.record) is not None and record.probabilities and record.offered:
            records.append(record)
            if (options := options + len(record.offered)) > _OPTIONS_SEEN:
                break
    return records


def are_ranked(records: Sequence[RecordRequest]) -> bool:
    """Whether each row lists its classes from the likeliest down, so that a class has no place of its own."""
    places = {(option.description, place) for record in records for place, option in enumerate(record.offered)}
    moves = len({name for name, _ in places}) < len(places)
    return moves and all(high >= low for record in records for high, low in pairwise(record.probabilities or ()))


def numbers_of_ranked_classes() -> Invalid:
    return Invalid(
        "best holds numbers, but each row lists its classes from the likeliest down, so a number is no place among "
        "them. Give each number its class, as in ",
        OptionHint("labels", "0=cat,1=dog"),
        " or ",
        OptionHint("labels", "'LABEL_*=*'"),
        ". ",
        *AS_WRITTEN,
    )


def check_answers_name_classes(
    first: Sequence[RecordRequest], answers: Collection[str], rows: Callable[[], Iterator[FileRow]]
) -> None:
    """Refuse a file in which a class is never the answer, while many answers are no class.

    `answers` has the texts of `best`, which spare reading the rows of a file that shows no such sign.
    """
    if not first or any(_names(record) != _names(first[0]) for record in first):
        return
    classes = first[0].offered
    if not all(_unmatched(classes, answers)):
        return
    counts: Counter[str] = Counter()
    for row in rows():
        if row.record and row.outcome and row.outcome.best is not None and _names(row.record) == _names(first[0]):
            counts[row.outcome.best] += row.count
    never_right, outside = _unmatched(classes, [answer for answer, _ in counts.most_common()])
    misses = sum(counts[answer] for answer in outside)
    if never_right and misses >= max(_FEWEST_OUTSIDE, _NOTABLE_SHARE * counts.total()):
        raise Invalid(
            f"In {misses:,} rows best names no class ({shown_labels(outside)}), and no row's best is "
            f"{shown_labels(never_right)}. If those are the same classes, spell them alike with ",
            OptionHint("labels", "ANSWER=CLASS"),
            ". ",
            *AS_WRITTEN,
        )


def _names(record: RecordRequest) -> set[str]:
    return {option.description for option in record.offered}


def _unmatched(classes: Sequence[Option], answers: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the classes that no answer names, and the answers that name no class."""
    places = {comparable(name): at for at, option in enumerate(classes) for name in (option.id, option.description)}
    letters = {comparable(letter): at for at, letter in enumerate(LETTERS[: len(classes)])}
    keys = set(map(comparable, answers))
    # Among H, D and A, the A is no letter of an option.
    if keys.isdisjoint(places) and keys <= letters.keys():
        places = letters
    named = {places.get(key) for key in keys}
    never_right = [option.description for at, option in enumerate(classes) if at not in named]
    return never_right, [answer for answer in answers if comparable(answer) not in places]
