"""Where in a row a value is: in one column, inside a column's JSON, or spread over a column for each class."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hitrate.domain.errors import Invalid
from hitrate.files.nested_cells import read_nested

Cells = Sequence[Any]
_SPACING = re.compile(r"[\s_\-\ufeff]++")
_INDEX = re.compile(r"-?[0-9]{1,9}")


@dataclass(frozen=True, slots=True)
class Place:
    columns: tuple[int, ...]
    path: tuple[str, ...] = ()
    """Keys, indexes and `*`, which lead into the column's JSON."""
    classes: tuple[str, ...] = ()
    """The class that each of the columns stands for."""

    def cell(self, cells: Cells, missing: Collection[str]) -> Any:
        cell = cells[self.columns[0]]
        if self.classes:
            named = zip(self.classes, map(cells.__getitem__, self.columns), strict=True)
            return {name: score for name, score in named if not is_blank(score, missing)} or cell
        return self.inside(cell, missing) if self.path else cell

    def inside(self, cell: Any, missing: Collection[str]) -> Any:
        """Return what the path leads to in a cell, or the cell itself if it is blank."""
        return cell if is_blank(cell, missing) else _reach(cell, self.path)


def is_blank(cell: object, missing: Collection[str]) -> bool:
    if isinstance(cell, str):
        return not (bare := cell.strip()) or bare in missing
    # Python writes NaN into JSON.
    return cell is None or ("nan" in missing and isinstance(cell, float) and math.isnan(cell))


def squeeze(heading: str) -> str:
    """Normalise a heading for comparison, so that `Decided At` is `decided_at`."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", heading)).casefold()


def find_place(headings: Sequence[str], name: str) -> Place | None:
    """Find the column with this name, or else the one that a path such as `out.p` begins with."""
    parts = name.split(".")
    for end in range(len(parts), 0, -1):
        # A name such as `.pred_cat` is no path into the blank heading of an index.
        if (heading := ".".join(parts[:end])) and (column := _find_column(headings, heading)) is not None:
            return Place((column,), tuple(parts[end:]))
    return None


def find_class_columns(headings: Sequence[str], name: str, taken: Collection[int] = ()) -> Place | None:
    """Find a column for each class, by a pattern such as `p_*` or a list such as `cat,dog`."""
    if name.count("*") == 1:
        ends = (_SPACING.pattern.join(map(re.escape, _SPACING.split(end))) for end in name.split("*"))
        pattern = re.compile("(.+)".join(ends), re.IGNORECASE)
        matches = ((column, pattern.fullmatch(heading.strip())) for column, heading in enumerate(headings))
        found = [(column, match[1].strip()) for column, match in matches if match and column not in taken]
    elif "," in name:
        named = [(_find_column(headings, part.strip()), part.strip()) for part in name.split(",")]
        found = [(column, label) for column, label in named if column is not None]
        if len(found) < len(named):
            return None
    else:
        return None
    if len({label for _, label in found}) < len(found):
        raise Invalid(f"Two of the columns {name!r} have the same name. Rename one of them.")
    return Place(tuple(column for column, _ in found), classes=tuple(label for _, label in found)) if found else None


def _find_column(headings: Sequence[str], name: str) -> int | None:
    found = [index for index, heading in enumerate(headings) if heading.strip() == name] or [
        index for index, heading in enumerate(headings) if squeeze(heading) == squeeze(name)
    ]
    if len(found) > 1:
        raise Invalid(f"{len(found)} columns are named {name!r}. Rename all but one.")
    return found[0] if found else None


@lru_cache(256)
def _index(part: str) -> int | None:
    return int(part) if _INDEX.fullmatch(part) else None


def _reach(value: Any, path: Sequence[str]) -> Any:
    """Follow a path into a value, or into one that is written as text. `None` if it leads nowhere."""
    for depth, part in enumerate(path, 1):
        if isinstance(value, str):
            try:
                value = read_nested(value)
            except ValueError:
                return None
        if isinstance(value, dict):
            if part == "*":
                return {key: _reach(item, path[depth:]) for key, item in value.items()}
            value = value.get(part)
        elif isinstance(value, list) and part == "*":
            rest = path[depth:]
            return [_reach(item, rest) for item in value]
        elif isinstance(value, list) and (index := _index(part)) is not None and -len(value) <= index < len(value):
            value = value[index]
        else:
            return None
    return value
