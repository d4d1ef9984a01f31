"""Errors in the words of a Python call. The readers of files name the command line's flags."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from hitrate.domain.errors import Invalid

_SWITCH = re.compile(r"(?<!\S)--(percent|as-written)\b")
_MAP = re.compile(r"(?<!\S)--map (?:'([^']*=[^']*)'|([^\s=]+=\S*?)(?=[.,]?(?:\s|$)))")
_BARE_MAP = re.compile(r"(?<!\S)--map\b")
_VALUED = re.compile(
    r"(?<!\S)--(scale|positive|index-from|words|missing|dates|chart|rows|by)\b(?: (\d+|logit|log|dmy|classes)\b)?"
)


def in_keywords(message: str) -> str:
    """Spell each flag in a message as `hitrate.report` and its result take it."""
    message = message.replace("The file's", "The frame's").replace("the file's", "the frame's")
    message = _SWITCH.sub(lambda flag: f"{flag[1].replace('-', '_')}=True", message)
    message = _MAP.sub(lambda flag: _columns(flag[1] or flag[2]), message)
    message = _BARE_MAP.sub(lambda flag: "a keyword argument" if flag.start() else "A keyword argument", message)
    return _VALUED.sub(lambda flag: _keyword(flag[1].replace("-", "_"), flag[2] or ""), message)


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Make an error name keyword arguments where it would name flags."""
    try:
        yield
    except Invalid as error:
        raise Invalid(in_keywords(error.message)) from None


def _columns(pairs: str) -> str:
    places = (pair.partition("=") for pair in pairs.split(","))
    return ", ".join(f"{field}={column!r}" for field, _, column in places)


def _keyword(name: str, value: str) -> str:
    return f"{name}={value!r}" if value.isalpha() else f"{name}={value}"
