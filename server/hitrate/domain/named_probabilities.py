"""Probabilities that come with their classes' names, as classifiers give them."""

from typing import Any

from hitrate.domain import limits
from hitrate.domain.question import LETTERS, comparable, number_as_text

_LABEL_KEYS = ("label", "class", "name", "token")
_SCORE_KEYS = ("score", "probability", "prob", "confidence", "logprob")
_FORMS = 'must be numbers, an object such as {"joy": 0.7, "fear": 0.3}, or objects with a label and a score'


def named_scores(value: object) -> list[tuple[str, Any]] | None:
    """Return the names and scores of `{"joy": 0.7}` or `[{"label": "joy", "score": 0.7}]`, and else `None`.

    Raises `ValueError` with the rest of a sentence.
    """
    parts = names_and_scores(value)
    if parts is None:
        return None
    pairs = list(zip(*parts, strict=True))
    if len(pairs) > limits.OPTIONS:
        raise ValueError(f"is past the limit of {limits.OPTIONS:,} options")
    named = [(name, score) for label, score in pairs if isinstance(name := number_as_text(label), str)]
    if len(named) < len(pairs):
        raise ValueError(_FORMS)
    if not all(0 < len(name.strip()) <= limits.NAME_CHARACTERS for name, _ in named):
        raise ValueError(f"needs labels of 1 to {limits.NAME_CHARACTERS} characters")
    if len({comparable(name) for name, _ in named}) < len(named):
        raise ValueError("names a label twice")
    return named


def names_and_scores(value: object) -> tuple[list[Any], list[Any]] | None:
    """Take apart what `named_scores` does, and leave the names unchecked."""
    if isinstance(value, dict):
        return list(value), list(value.values())
    if isinstance(value, list) and value and isinstance(value[0], dict):
        items = value[: limits.OPTIONS + 1]
        return [_part(item, _LABEL_KEYS) for item in items], [_part(item, _SCORE_KEYS) for item in items]
    return None


def with_listed_probabilities(request: Any) -> Any:
    """Rewrite a request's named probabilities as a list. The names become its options, or must be those it has."""
    if not isinstance(request, dict) or "probabilities" not in request:
        return request
    try:
        named = named_scores(request.get("probabilities"))
    except ValueError as error:
        raise ValueError(f"probabilities {error}") from None
    if named is None:
        return request
    options = request.get("options")
    if options is None and request.get("optionA") is None:
        options = [{"id": name, "description": name} for name, _ in named]
        return request | {"options": options, "probabilities": [score for _, score in named]}
    options = options if isinstance(options, list) else [request.get("optionA"), request.get("optionB")]
    scores = {comparable(name): score for name, score in named}
    for part in ("description", "id"):
        names = [_name(option, part, place) for place, option in enumerate(options[: limits.OPTIONS + 1])]
        if sorted(names) == sorted(scores):
            return request | {"probabilities": [scores[name] for name in names]}
    raise ValueError("probabilities must name each of the options once, all by text or all by id")


def _part(item: object, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if isinstance(item, dict) and key in item:
            return item[key]
    raise ValueError(_FORMS)


def _name(option: object, part: str, place: int) -> str:
    if isinstance(option, dict):
        option = option.get(part)
    elif part == "id":
        option = LETTERS[place] if place < len(LETTERS) else ""
    return comparable(str(number_as_text(option)))
