"""Users' text in a figure or a table."""

from collections.abc import Sequence

from hitrate.domain.bins import Table
from hitrate.reports.models.calibration import names_within_category


def one_line(text: str) -> str:
    """Replace line breaks and other control characters, which XML, LaTeX and Markdown's tables cannot hold."""
    return "".join(character if character.isprintable() else " " for character in text)


def table_names(tables: Sequence[Table]) -> list[str]:
    """Name each table by what tells it from the others."""
    names = names_within_category(tables)
    if len({table.category for table in tables}) == 1:
        return names
    return [
        f"{table.category} · {name}".removesuffix(" · All decisions") for table, name in zip(tables, names, strict=True)
    ]
