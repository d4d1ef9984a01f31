"""Errors in the words of a Python call."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.files.renaming import BETWEEN_PAIRS

_SWITCHES = ("percent", "as-written")


def as_keyword(option: OptionHint) -> str:
    """Spell an option as `hitrate.report` and its result take it."""
    if option.name == "map":
        return _columns(option.value) if option.value else "a keyword argument"
    if option.name == "set":
        field, _, cell = "".join(shlex.split(option.value)).partition("=")
        return f"a column {field} that holds {cell} in every row"
    text = "".join(shlex.split(option.value))
    if option.name == "labels" and text:
        return f"labels={ {old: new or None for old, new in _pairs(text)} }"
    is_text = option.value and (option.name == "missing" or not text.isdecimal())
    value = "True" if option.name in _SWITCHES else repr(text) if is_text else text
    return f"{option.name.replace('-', '_')}={value}"


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Make an error name keyword arguments where it would name flags."""
    try:
        yield
    except Invalid as error:
        message = error.worded(as_keyword)
        if error.args[0] == OptionHint("map"):
            message = message[0].upper() + message[1:]
        raise Invalid(message, fields=error.fields) from None


def _columns(quoted_pairs: str) -> str:
    return ", ".join(f"{field}={column!r}" for field, column in _pairs("".join(shlex.split(quoted_pairs))))


def _pairs(text: str) -> list[tuple[str, str]]:
    return [pair.partition("=")[::2] for pair in BETWEEN_PAIRS.split(text)]
