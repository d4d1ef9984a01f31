"""Writing to the terminal. Results go to stdout, and everything else to stderr."""

import re
import sys

from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads no markup, so that brackets in users' text stay text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def plain(text: str) -> str:
    """Escape the characters in users' text that would steer the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(plain(text), flush=True)


def note(text: str = "") -> None:
    print(plain(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    note(f"hitrate: {text}")


def print_json(value: object) -> None:
    print(to_json(value, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())


def new_table(*headings: str) -> Table:
    """Start a table. A heading that begins with `>` is aligned to the right, as figures are."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(heading.lstrip(">"), justify="right" if heading[:1] == ">" else "left", overflow="fold")
    return table


def figure(value: float | None, places: int = 3) -> str:
    return "–" if value is None else f"{value:z.{places}f}"


def interval(low: float | None, high: float | None, places: int = 3) -> str:
    return "" if low is None else f"{figure(low, places)} to {figure(high, places)}"
