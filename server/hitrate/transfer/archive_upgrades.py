"""What an export from an earlier release needs before it fits this one's tables.

A new column that has a server default, or may be NULL, needs nothing here. Any other migration that changes
rows needs a step that does the same to an export's.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hitrate.files.export_models import Values


class Upgrade(NamedTuple):
    revision: str
    """The step runs on every export from a schema before this one."""
    table: str
    step: Callable[[Iterable[Values]], Iterable[Values]]
    """Takes the table's rows as JSON has them, and may change, drop or add some. It runs even if there are none."""


def _drop_post_at(alerts: Iterable[Values]) -> Iterator[Values]:
    return ({name: value for name, value in alert.items() if name != "post_at"} for alert in alerts)


UPGRADES = [
    Upgrade("0007", "alerts", _drop_post_at),
]
"""Oldest first."""


def upgraded(revision: str, table: str, rows: Iterable[Values]) -> Iterable[Values]:
    """Return one table's rows, exported at `revision`, as this release would have exported them."""
    for upgrade in UPGRADES:
        if upgrade.table == table and revision < upgrade.revision:
            rows = upgrade.step(rows)
    return rows
