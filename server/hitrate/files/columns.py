"""Which column of a file holds which field."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from string import Formatter

from hitrate.domain.bins import METADATA_PREFIX
from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.requests import OutcomeRequest, RecordRequest
from hitrate.files.cells import SCORE_FIELDS
from hitrate.files.import_models import FileOptions

KEY_FIELDS = ("job_id", "ref")
RECORD_FIELDS = tuple(name for name in RecordRequest.model_fields if name not in KEY_FIELDS)
OUTCOME_ID = "outcome_id"
"""The name in files of an outcome's `id`, since a column called id is usually the item's."""
OUTCOME_FIELDS = (*(name for name in OutcomeRequest.model_fields if name not in (*KEY_FIELDS, "id")), OUTCOME_ID)
RESULT_FIELDS = ("correct", "best", "void")
_SPACING = re.compile(r"[\s_\-\ufeff]+")
# A comma divides pairs only where another pair follows, so that a value may hold one.
_BETWEEN_PAIRS = re.compile(r",(?=[^,=]+=)")
_NAMES_SHOWN = 30


def squeeze(heading: str) -> str:
    """Normalise a heading for comparison, so that `Decided At` is `decided_at`."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", heading)).casefold()


_FIELDS = {squeeze(name): name for name in (*KEY_FIELDS, *RECORD_FIELDS, *OUTCOME_FIELDS)}


def field_named(name: str) -> str | None:
    name = name.strip()
    if name.lower().startswith(METADATA_PREFIX) and (key := name[len(METADATA_PREFIX) :]):
        return METADATA_PREFIX + key
    return _FIELDS.get(squeeze(name))


def read_pairs(given: Iterable[str], option: str) -> dict[str, str]:
    """Parse texts such as `choice=pred,best=gold` into a value for each field. Errors name `option`."""
    pairs: dict[str, str] = {}
    for pair in (pair for text in given for pair in _BETWEEN_PAIRS.split(text)):
        name, equals, value = pair.partition("=")
        if not equals:
            raise Invalid(OptionHint(option), f" takes pairs with = between them, and {pair!r} has none.")
        if (field := field_named(name)) is None:
            raise Invalid(
                OptionHint(option),
                f" takes a field before the =, and {name!r} is none. "
                f"The fields are {', '.join(_FIELDS.values())} and metadata.KEY.",
            )
        if field in pairs:
            raise Invalid(OptionHint(option), f" names {field} twice.")
        pairs[field] = value.strip()
    return pairs


def template_parts(template: str) -> list[tuple[str, str | None]]:
    """Split a ref's template into pairs of literal text and the name in braces that follows it."""
    try:
        parts = [(text, f"{name}:{rest}" if rest else name) for text, name, rest, _ in Formatter().parse(template)]
    except ValueError:
        parts = []
    if not any(name for _, name in parts) or any(name == "" for _, name in parts):
        raise Invalid("--ref needs columns in braces, such as '{model}:{item}'. For one column, '{id}' will do.")
    return parts


def wanted_columns(options: FileOptions) -> list[str]:
    """The columns that the options name."""
    in_ref = [name for _, name in template_parts(options.ref)] if options.ref is not None else []
    return [name for name in (*options.columns.values(), *in_ref) if name]


def count_known(headings: Iterable[str], options: FileOptions) -> int:
    """Count the headings that are fields or are named by the options, to tell which row is the header."""
    known = _FIELDS.keys() | map(squeeze, wanted_columns(options))
    return len(known & {squeeze(heading) for heading in headings if len(heading) < 1000})


def find_column(headings: Sequence[str], name: str) -> int | None:
    found = [index for index, heading in enumerate(headings) if heading.strip() == name] or [
        index for index, heading in enumerate(headings) if squeeze(heading) == squeeze(name)
    ]
    if len(found) > 1:
        raise Invalid(f"{len(found)} columns are named {name!r}. Rename all but one.")
    return found[0] if found else None


def match_columns(headings: Sequence[str], options: FileOptions) -> dict[str, int]:
    """Return the index of the column for each field that the file has."""
    places = {
        field: place
        for field, name in options.columns.items()
        if name and field not in options.constants and (place := find_column(headings, name)) is not None
    }
    spoken_for = {*options.columns, *options.constants, *(["ref"] if options.ref else [])}
    # A column that is mapped to a metadata key still means what its name says.
    taken = {place for field, place in places.items() if not field.startswith(METADATA_PREFIX)}
    for place, heading in enumerate(headings):
        field = field_named(heading)
        if field is None or field in spoken_for or place in taken:
            continue
        if field in places:
            raise Invalid(
                f"The columns {headings[places[field]]!r} and {heading!r} could both be {field}. Rename one of them."
            )
        places[field] = place
    if options.outcomes_only or not any(field in places or field in options.constants for field in SCORE_FIELDS):
        return {field: place for field, place in places.items() if field in KEY_FIELDS or field in OUTCOME_FIELDS}
    return places


def check_columns(headings: Sequence[str], fields: set[str], options: FileOptions) -> None:
    """Refuse a file that lacks the columns which every row would need."""
    has = f"The file's columns are: {listed(headings)}."
    for name in options.columns.values():
        if name and find_column(headings, name) is None:
            raise Invalid(OptionHint("map"), f" names the column {name!r}, which is not there. {has}")
    is_outcomes = not fields.isdisjoint(RESULT_FIELDS) and (options.ref or not fields.isdisjoint(KEY_FIELDS))
    if options.outcomes_only and not is_outcomes:
        raise Invalid(f"Outcomes need a column job_id or ref, and a column correct, best or void. {has}")
    meant_decisions = any(field in RECORD_FIELDS for field in (*options.columns, *options.constants))
    if fields.isdisjoint(SCORE_FIELDS) and (meant_decisions or not is_outcomes):
        raise Invalid(
            "Decisions need a column confidence, separation or probabilities; outcomes alone need job_id or ref, "
            f"and correct, best or void. {has} Say which is which, as in ",
            OptionHint("map", "confidence=p,choice=pred,best=gold"),
            ".",
        )


def listed(names: Sequence[str]) -> str:
    named = [name.strip()[:60] for name in names if name.strip()]
    more = f" and {len(named) - _NAMES_SHOWN:,} more" if len(named) > _NAMES_SHOWN else ""
    return ", ".join(named[:_NAMES_SHOWN]) + more
