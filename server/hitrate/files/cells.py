"""How a cell becomes the value of a field. A reader raises `ValueError` with the rest of a sentence."""

import json
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from hitrate.domain.importing import FileOptions
from hitrate.files.safe_csv import unguard
from hitrate.files.times import read_time

Reader = Callable[[Any], Any]
SCORE_FIELDS = ("confidence", "separation", "probabilities")

_FLAGS = {
    **dict.fromkeys(["1", "1.0", "1,0", "1.00", "1,00", "true", "t", "yes", "y", "hit", "correct"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "0.00", "0,00", "false", "f", "no", "n", "miss", "incorrect"], False),
    # Excel saves TRUE and FALSE in its own language.
    **dict.fromkeys(["wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda", "истина"], True),
    **dict.fromkeys(["falsch", "faux", "falso", "onwaar", "falskt", "fałsz", "ложь"], False),
}
_SPREADSHEET_ERRORS = frozenset(["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"])
_NOT_A_SCORE = "is not a number from 0 to 1"


def text_reader(field: str, options: FileOptions) -> Reader:
    """The reader of a table's cells, which are text and not blank."""
    match field:
        case "confidence" | "separation":
            return lambda text: _score(text, options.percent)
        case "probabilities":
            return lambda text: _scores(_json(text), options.percent)
        case "options" | "metadata":
            return _json
        case "correct" | "void" | "correction":
            return lru_cache(16)(_flag)
        case "decided_at" | "occurred_at" | "settles_at":
            return lru_cache(256)(lambda text: read_time(text.strip(), options.dates))
        case "step":
            return _whole_number
        case "signal":
            return lambda text: text.strip().lower()
        case "category" | "judge":
            # An accent typed in two ways must not split a table in two.
            return lru_cache(256)(lambda text: unicodedata.normalize("NFC", _name(text)))
        case "task" | "rationale" | "note" | "optionA" | "optionB":
            return unguard
    return _name


def json_reader(field: str, options: FileOptions) -> Reader:
    """The reader of a JSON value that is not null. Text is kept exactly, as it would be over HTTP."""
    read = text_reader(field, options)
    match field:
        case "probabilities":
            return lambda value: read(value) if isinstance(value, str) else _scores(value, options.percent)
        case "options" | "metadata":
            return lambda value: read(value) if isinstance(value, str) else value
        case "ref" | "job_id" | "category" | "judge" | "trace" | "choice" | "best" | "outcome_id":
            return as_text
        case "task" | "rationale" | "note" | "optionA" | "optionB":
            return as_text
    return (lambda value: value) if field.startswith("metadata.") else (lambda value: read(as_text(value)))


def as_text(value: object) -> str:
    """A number or a truth value as a person would have typed it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise ValueError("must be one value. Name a part of it with --map FIELD=KEY.PART")
    if isinstance(value, float) and value != value:
        raise ValueError("is not a value. Write null for one that is missing")
    return json.dumps(value).removesuffix(".0")


def plain_number(text: str) -> float | None:
    """The number in a cell that has no percent sign."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _score(text: str, percent: bool) -> float:
    if not percent and (score := plain_number(text)) is not None:
        if 1 < score <= 100:
            raise ValueError(f"{_NOT_A_SCORE}. If the file holds percentages, add --percent")
    else:
        number = text.strip()
        if not percent and not number.endswith("%"):
            raise ValueError(f"{_NOT_A_SCORE}, such as 0.85 or 85%")
        try:
            # 70.1 / 100 is not the float nearest to 0.701, and a score on an edge would change bins.
            score = float(Decimal(number.removesuffix("%").replace(",", ".")).scaleb(-2))
        except (ArithmeticError, ValueError):
            score = -1
        if not 0 <= score <= 1:
            raise ValueError("is not a percentage from 0 to 100")
    if not 0 <= score <= 1:
        raise ValueError(_NOT_A_SCORE)
    return score


def _scores(values: object, percent: bool) -> list[float]:
    if not isinstance(values, list):
        raise ValueError("is not a list such as [0.8, 0.2]")
    try:
        return [_score(str(value), percent) for value in values]
    except ValueError as error:
        raise ValueError(f"holds a value that {error}") from None


def _flag(text: str) -> bool:
    flag = _FLAGS.get(text.strip().lower())
    if flag is None:
        raise ValueError("is not true or false, yes or no, 1 or 0. If it is not known, leave it empty or use --missing")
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
        raise ValueError("is a spreadsheet's error. Mend the formula, or use --missing")
    return unguard(text)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError('is not JSON, such as ["yes", "no"] or {"team": "web"}') from None
