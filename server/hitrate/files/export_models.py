"""What an export covers, and what a restore did."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hitrate.domain.fields import Name
from hitrate.domain.filters import PeriodFilter

Values = dict[str, Any]
"""A row, by the names of its columns."""


class ExportQuery(PeriodFilter):
    version: Name | None = None
    """Only this version of the caller's prompt or release."""


class ArchivedRow(NamedTuple):
    """A row of a project's table, without what depends on the database that holds it."""

    table: str
    values: Values


@dataclass(frozen=True, slots=True)
class Manifest:
    """What a whole archive says of itself."""

    project: str
    revision: str
    """Of the schema that it was exported from."""
    span: int
    """No `seq` in it is higher."""
    sha256: str
    """Of its rows."""


@dataclass(slots=True)
class RestoreSummary:
    project: str
    restored: dict[str, int]
    """How many rows, by table."""
    duplicate: bool = False
    """The project was restored from this archive before, or holds exactly what the archive does."""
    dry_run: bool = False
