"""What the first rows of a file hold in each column, and at each path into a column's JSON."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from hitrate.domain.named_probabilities import named_scores
from hitrate.domain.question import comparable, number_as_text
from hitrate.files.label_checks import MISSING_MARKS
from hitrate.files.nested_cells import read_nested
from hitrate.files.places import squeeze
from hitrate.files.scales import ROUNDING_ERROR, plain_number

Records = Callable[[], Iterable[Mapping[str, Any]]]
"""Gives a file's rows from its top, each as its cells by heading."""

WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_ROWS = 1_000
_CELLS = 100_000
_PATHS_IN_A_ROW = 1_200
_DEEPEST = 8
_KEYS = 50
_NAME_CHARACTERS = 100
_PARSED_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Column:
    name: str
    """Its heading, or a path that begins with one."""
    cells: dict[int, Any]
    """By row. A cell that is blank, or a mark for a missing value, is left out."""
    marks: set[str]
    """The marks for a missing value that it holds, with the empty text for a blank."""
    is_path: bool

    @cached_property
    def words(self) -> set[str]:
        """The words of its name. Of a path, only those of its last key."""
        name = [part for part in self.name.split(".") if not part.isdecimal()][-1:] if self.is_path else [self.name]
        return _words_of("".join(name))

    @cached_property
    def numbers(self) -> dict[int, float]:
        """Its cells by row if all are numbers, and else nothing."""
        numbers = {row: number for row, cell in self.cells.items() if (number := as_number(cell)) is not None}
        return numbers if len(numbers) == len(self.cells) else {}

    @cached_property
    def is_within_unit(self) -> bool:
        return bool(self.numbers) and all(-ROUNDING_ERROR <= n <= 1 + ROUNDING_ERROR for n in self.numbers.values())

    @cached_property
    def is_fractions(self) -> bool:
        return self.is_within_unit and not all(number.is_integer() for number in self.numbers.values())

    @cached_property
    def labels(self) -> dict[str, str]:
        """Its distinct cells, by how they are compared, if they could be classes or answers. Else nothing."""
        if any(isinstance(cell, list | dict) for cell in self.cells.values()):
            return {}
        # A tie is written 0.5.
        if any(number % 1 not in (0, 0.5) for number in self.numbers.values()):
            return {}
        texts = (str(number_as_text(cell)) for cell in self.cells.values())
        return {comparable(text): text for text in texts}

    @cached_property
    def score_lists(self) -> dict[int, list[tuple[str | None, float]]]:
        """For each row the names, if any, and scores of several classes. Nothing unless all rows have them."""
        lists: dict[int, list[tuple[str | None, float]]] = {}
        for row, cell in self.cells.items():
            if isinstance(cell, list) and len(cell) == 1:
                [cell] = cell
            try:
                named = named_scores(cell)
            except ValueError:
                return {}
            unnamed = [(None, score) for score in cell] if isinstance(cell, list) else []
            pairs: Sequence[tuple[str | None, Any]] = named or unnamed
            lists[row] = [(name, number) for name, score in pairs if (number := _as_score(score)) is not None]
            if not 2 <= len(lists[row]) == len(pairs):
                return {}
        return lists


def is_named(name: str, usual: re.Pattern[str], words: Iterable[str] | None = None) -> bool:
    """Tell whether a name, or one of its words, is among the usual ones."""
    return any(map(usual.fullmatch, (squeeze(name), *(_words_of(name) if words is None else words))))


def _words_of(name: str) -> set[str]:
    return {word.lower() for word in WORD.findall(name)}


def as_number(cell: object) -> float | None:
    number = None if isinstance(cell, list | dict) else plain_number(str(cell))
    return number if number is not None and math.isfinite(number) else None


def _as_score(cell: object) -> float | None:
    # The logarithm of an option that was ruled out.
    return -math.inf if cell == -math.inf else as_number(cell)


def sample_columns(records: Iterable[Mapping[str, Any]]) -> list[Column]:
    """Return the columns and paths that hold a value in the first rows, the headings first."""
    cells: dict[tuple[str, bool], dict[int, Any]] = defaultdict(dict)
    marks: dict[str, set[str]] = defaultdict(set)
    count = characters = 0
    for row, record in enumerate(islice(records, _ROWS)):
        for name, is_path, cell in islice(_flattened(record), _PATHS_IN_A_ROW):
            count += 1
            if cell is None or (isinstance(cell, str) and (not cell or cell in MISSING_MARKS)):
                marks[name].add(cell or "")
            else:
                cells[name, is_path][row] = cell
        characters += sum(len(cell) for cell in record.values() if isinstance(cell, str))
        if count > _CELLS or characters > _PARSED_CHARACTERS:
            break
    return [Column(name, found, marks[name], is_path) for (name, is_path), found in cells.items()]


def _flattened(record: Mapping[str, Any]) -> Iterator[tuple[str, bool, Any]]:
    """Yield each cell, and then what is inside the cells, level by level. Of a list, only the first item."""
    waiting = deque((heading.strip(), 0, cell) for heading, cell in record.items() if heading.strip())
    while waiting:
        name, depth, cell = waiting.popleft()
        if len(name) > _NAME_CHARACTERS:
            continue
        if isinstance(cell, str) and (cell := cell.strip()).startswith(("[", "{", "(")):
            with suppress(ValueError):
                cell = read_nested(cell)
        yield name, depth > 0, cell
        parts = cell.items() if isinstance(cell, dict) else [("0", cell[0])] if isinstance(cell, list) and cell else []
        if depth < _DEEPEST:
            waiting += [(f"{name}.{key}", depth + 1, part) for key, part in islice(parts, _KEYS) if "." not in key]
