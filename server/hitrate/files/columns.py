"""Which column of a file holds which field."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from string import Formatter

from hitrate.domain.bins import METADATA_PREFIX
from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.requests import OutcomeRequest, RecordRequest
from hitrate.files.cells import DECISION_MARKS, SCORE_FIELDS
from hitrate.files.import_models import FileOptions
from hitrate.files.places import Place, find_class_columns, find_place, squeeze
from hitrate.files.renaming import BETWEEN_PAIRS
from hitrate.files.samples import Records
from hitrate.files.suggestions import suggest_flags

KEY_FIELDS = ("job_id", "ref")
_OUTCOME_KEYS = (*KEY_FIELDS, "item")
RECORD_FIELDS = tuple(name for name in RecordRequest.model_fields if name not in KEY_FIELDS)
OUTCOME_ID = "outcome_id"
"""The name in files of an outcome's `id`, since a column called id is usually the item's."""
OUTCOME_FIELDS = (
    *(name for name in OutcomeRequest.model_fields if name not in (*KEY_FIELDS, "id", "item")),
    OUTCOME_ID,
)
RESULT_FIELDS = ("correct", "best", "void")
# These may have a column for each class. The answers come first, since prob* would match prob1_outcome too.
_CLASS_FIELDS = ("best", "probabilities")
_ANSWER_FIELDS = ("answer", "samples", "logprobs", "hedged", "abstained", "input_tokens", "output_tokens", "latency_ms")
_NAMES_SHOWN = 30


_FIELDS = {squeeze(name): name for name in (*KEY_FIELDS, *RECORD_FIELDS, *OUTCOME_FIELDS)}


def field_named(name: str) -> str | None:
    name = name.strip()
    if name.lower().startswith(METADATA_PREFIX) and (key := name[len(METADATA_PREFIX) :]):
        return METADATA_PREFIX + key
    return _FIELDS.get(squeeze(name))


def read_pairs(given: Iterable[str], option: str) -> dict[str, str]:
    """Parse texts such as `choice=pred,best=gold` into a value for each field. Errors name `option`."""
    pairs: dict[str, str] = {}
    for pair in (pair for text in given for pair in BETWEEN_PAIRS.split(text)):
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


def count_known(headings: Sequence[str], options: FileOptions) -> int:
    """Count the headings that are fields or are named by the options, to tell which row is the header."""
    wanted = wanted_columns(options)
    parts = [part for name in wanted for part in (name.partition(".")[0], *name.split(","))]
    short = [heading for heading in headings if len(heading) < 1000]
    count = len((_FIELDS.keys() | map(squeeze, [*wanted, *parts])) & set(map(squeeze, short)))
    pattern = options.columns.get("probabilities", "")
    # Split at the wrong separator, a whole header may look like one class's column.
    classes = (
        find_class_columns(list(set(map(str.strip, short))), pattern) if pattern.strip("*") and "*" in pattern else None
    )
    return count + (classes is not None and len(classes.columns) > 1)


def match_columns(headings: Sequence[str], options: FileOptions) -> dict[str, Place]:
    """Return the place of each field that the file has."""
    named = {field: name for field, name in options.columns.items() if name and field not in options.constants}
    places = {field: place for field, name in named.items() if (place := find_place(headings, name))}
    # A column that is mapped to a metadata key still means what its name says.
    taken = {place.columns[0] for field, place in places.items() if not field.startswith(METADATA_PREFIX)}
    for by_class in [field for field in _CLASS_FIELDS if field in named and field not in places]:
        others = taken | {place.columns[0] for place in places.values()}
        if classes := find_class_columns(headings, named[by_class], others):
            places[by_class] = classes
            taken.update(classes.columns)
    spoken_for = {*options.columns, *options.constants, *(["ref"] if options.ref else [])}
    # So does `metadata`, of which a path maps only a part.
    taken -= {
        place.columns[0]
        for place in places.values()
        if place.path and squeeze(headings[place.columns[0]]) == "metadata"
    }
    if not _holds_answers({*map(field_named, headings), *named, *options.constants}, options):
        spoken_for.update(_ANSWER_FIELDS)
    for column, heading in enumerate(headings):
        field = field_named(heading)
        if field is None or field in spoken_for or column in taken:
            continue
        if field in places:
            first = headings[places[field].columns[0]]
            raise Invalid(f"The columns {first!r} and {heading!r} could both be {field}. Rename one of them.")
        places[field] = Place((column,))
    if options.outcomes_only or not any(field in places or field in options.constants for field in DECISION_MARKS):
        return {field: place for field, place in places.items() if field in _OUTCOME_KEYS or field in OUTCOME_FIELDS}
    return places


def _holds_answers(fields: set[str | None], options: FileOptions) -> bool:
    """Whether the file is of free-text answers. Elsewhere a column called answer is usually the right answer."""
    if "job_id" in fields or options.columns.get("answer"):
        return True
    if not fields.isdisjoint([*SCORE_FIELDS, "choice", "options", "optionA"]):
        return False
    return "samples" in fields or "logprobs" in fields or fields >= {"task", "best"}


def suggestion(
    headings: Sequence[str], places: Mapping[str, Place], options: FileOptions, records: Records
) -> list[str | OptionHint]:
    """Return the parts of a sentence with the flags that the columns suggest, if they suggest any."""
    known = {
        field: name
        for field, name in options.columns.items()
        if _is_there(headings, field, name) and (name or field in map(field_named, headings))
    }
    by_name = {field: headings[place.columns[0]].strip() for field, place in places.items()}
    return suggest_flags(records, by_name | known)


def check_columns(
    headings: Sequence[str],
    places: Mapping[str, Place],
    fields: Collection[str],
    options: FileOptions,
    records: Records,
) -> None:
    """Refuse a file that lacks the columns which every row would need."""
    absent = [name for field, name in options.columns.items() if not _is_there(headings, field, name)]
    has = f"The columns are: {listed(headings)}."
    if absent:
        advice = suggestion(headings, places, options, records)
        raise Invalid(f"The column {absent[0]!r} is named, but it is not there. {has}", *advice)
    is_outcomes = any(field in fields for field in RESULT_FIELDS) and (
        options.ref or any(field in fields for field in _OUTCOME_KEYS)
    )
    if options.outcomes_only and not is_outcomes:
        raise Invalid(f"Outcomes need a column job_id or ref (or item), and a column correct, best or void. {has}")
    meant_decisions = any(field in RECORD_FIELDS for field in {*options.columns, *options.constants} - {"item"})
    if not any(field in fields for field in DECISION_MARKS) and (meant_decisions or not is_outcomes):
        example = OptionHint("map", "confidence=p,choice=pred,best=gold")
        raise Invalid(
            "Decisions need a column confidence, separation or probabilities; outcomes alone need job_id or ref, "
            f"and correct, best or void. {has}",
            *(suggestion(headings, places, options, records) or [" Say which is which, as in ", example, "."]),
        )


def _is_there(headings: Sequence[str], field: str, name: str) -> bool:
    return not name or bool(
        find_place(headings, name) or (field in _CLASS_FIELDS and find_class_columns(headings, name))
    )


def listed(names: Sequence[str]) -> str:
    named = [name.strip()[:60] for name in names if name.strip()]
    more = f" and {len(named) - _NAMES_SHOWN:,} more" if len(named) > _NAMES_SHOWN else ""
    return ", ".join(named[:_NAMES_SHOWN]) + more
