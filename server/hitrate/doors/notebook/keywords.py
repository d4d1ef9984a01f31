"""Errors in the words of a Python call."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from hitrate.domain.errors import Invalid, OptionHint

_SWITCHES = ("percent", "as-written")


def as_keyword(option: OptionHint) -> str:
    """Spell an option as `hitrate.report` and its result take it."""
    if option.name == "map":
        return _columns(option.value) if option.value else "a keyword argument"
    if option.name == "set":
        field, _, cell = "".join(shlex.split(option.value)).partition("=")
        return f"a column {field} that holds {cell} in every row"
    value = "True" if option.name in _SWITCHES else repr(option.value) if option.value.isalpha() else option.value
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
    places = (pair.partition("=") for pair in "".join(shlex.split(quoted_pairs)).split(","))
    return ", ".join(f"{field}={column!r}" for field, _, column in places)
