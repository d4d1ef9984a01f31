"""How a cell becomes the value of a field. A reader raises `ValueError` with the rest of a sentence."""

import json
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from hitrate.domain.errors import OptionHint
from hitrate.domain.named_probabilities import named_scores, names_and_scores
from hitrate.files.import_models import BadCell, FileOptions
from hitrate.files.nested_cells import read_nested
from hitrate.files.renaming import renamed
from hitrate.files.safe_csv import unguard
from hitrate.files.scales import plain_number, read_score, read_scores
from hitrate.files.times import read_time

Reader = Callable[[Any], Any]
SCORE_FIELDS = ("confidence", "separation", "probabilities")
DECISION_MARKS = (*SCORE_FIELDS, "answer")
"""A row with any of these is a decision."""

FLAGS = {
    **dict.fromkeys(["1", "1.0", "1,0", "1.00", "1,00", "true", "t", "yes", "y", "hit", "correct"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "0.00", "0,00", "false", "f", "no", "n", "miss", "incorrect"], False),
    # Inspect grades an answer C or I.
    "c": True,
    "i": False,
    # Excel saves TRUE and FALSE in its own language.
    **dict.fromkeys(["wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda", "истина"], True),
    **dict.fromkeys(["falsch", "faux", "falso", "onwaar", "falskt", "fałsz", "ложь"], False),
}
_SPREADSHEET_ERRORS = frozenset(["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"])


def text_reader(field: str, options: FileOptions) -> Reader:
    """Return the field's reader for a table's cells, which are text and not blank. It gives `None` for no value."""
    match field:
        case "confidence" | "separation":
            return lambda text: read_score(text, options)
        case "probabilities":
            return lambda text: _scores(read_nested(text), options)
        case "options" | "metadata" | "samples" | "logprobs":
            return read_nested
        case "correct" | "void" | "correction" | "hedged" | "abstained":
            return lru_cache(16)(_flag)
        case "decided_at" | "occurred_at" | "settles_at":
            return lru_cache(256)(lambda text: read_time(text.strip(), options.dates))
        case "step" | "input_tokens" | "output_tokens" | "latency_ms":
            return _whole_number
        case "choice" | "best" if options.labels:
            return lambda text: renamed(_name(text), options.labels) or None
        case "signal":
            return lambda text: text.strip().lower()
        case "category" | "judge" | "version":
            # An accent typed in two ways must not split a table in two.
            return lru_cache(256)(lambda text: unicodedata.normalize("NFC", _name(text)))
        case "task" | "rationale" | "note" | "optionA" | "optionB" | "answer":
            return unguard
    return _name


def json_reader(field: str, options: FileOptions) -> Reader:
    """Return the field's reader for a JSON value that is not null. Text is kept exactly, as over HTTP."""
    read = text_reader(field, options)
    match field:
        case "probabilities":
            return lambda value: read(value) if isinstance(value, str) else _scores(value, options)
        case "options" | "metadata" | "samples" | "logprobs":
            return lambda value: read(value) if isinstance(value, str) else value
        case "choice" | "best" if options.labels:
            return lambda value: renamed(as_text(value), options.labels) or None
        case "ref" | "job_id" | "item" | "category" | "judge" | "version" | "trace" | "choice" | "best" | "outcome_id":
            return as_text
        case "task" | "rationale" | "note" | "optionA" | "optionB" | "answer":
            return as_text
    return (lambda value: value) if field.startswith("metadata.") else (lambda value: read(as_text(value)))


def marked_class(marks: dict[str, Any], options: FileOptions) -> str | None:
    """Read a column for each class, of which one is 1 or true, as the name of that class."""
    marked = [name for name, mark in marks.items() if _flag(as_text(mark))]
    if len(marked) != 1:
        raise ValueError(f"must mark one class with 1 or true, and marks {len(marked)}")
    return renamed(marked[0], options.labels) or None


def as_text(value: object) -> str:
    """Write a number or a truth value as a person would have typed it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise BadCell("must be one value. Name a part of it with ", OptionHint("map", "FIELD=KEY.PART"))
    if isinstance(value, float) and value != value:
        raise BadCell("is not a value. Write null for one that is missing, or add ", OptionHint("missing", "nan"))
    return json.dumps(value).removesuffix(".0")


def split_scores(values: object) -> tuple[list[Any] | None, list[Any]]:
    """Return the names, if any, and the scores in a cell of probabilities, with neither checked."""
    values = _unwrapped(values)
    return names_and_scores(values) or (None, values if isinstance(values, list) else [])


def _unwrapped(values: object) -> object:
    if isinstance(values, list) and len(values) == 1 and isinstance(values[0], list):
        # A pipeline answers one text with a batch of one.
        [values] = values
    if isinstance(values, dict):
        # Parquet gives every row the keys of all rows.
        values = {name: score for name, score in values.items() if score is not None}
    return values


def _scores(values: object, options: FileOptions) -> list[float] | dict[str, float]:
    values = _unwrapped(values)
    named = named_scores(values)
    scores = values if named is None else [score for _, score in named]
    if not isinstance(scores, list):
        raise ValueError('is not a list such as [0.8, 0.2], or an object such as {"yes": 0.8, "no": 0.2}')
    try:
        probabilities = read_scores([str(score) for score in scores], options)
    except ValueError as error:
        raise BadCell("holds a value that ", *error.args) from None
    if named is None:
        return probabilities
    names = [renamed(name, options.labels) or name for name, _ in named]
    if len(set(names)) < len(names):
        raise BadCell("has two classes that ", OptionHint("labels"), " spells alike")
    return dict(zip(names, probabilities, strict=True))


def _flag(text: str) -> bool:
    flag = FLAGS.get(text.strip().lower())
    if flag is None:
        raise BadCell(
            "is not true or false, yes or no, 1 or 0. If it is not known, leave it empty or use ", OptionHint("missing")
        )
    return flag


def _whole_number(text: str) -> int:
    number = plain_number(text)
    # 1,000 and 1.000 are a thousand in some countries.
    if number is None or not number.is_integer() or text.strip()[-4:] in (",000", ".000"):
        raise ValueError("is not a whole number in plain digits")
    return int(number)


def _name(text: str) -> str:
    text = text.strip()
    if text in _SPREADSHEET_ERRORS:
        raise BadCell("is a spreadsheet's error. Mend the formula, or use ", OptionHint("missing"))
    return unguard(text)
