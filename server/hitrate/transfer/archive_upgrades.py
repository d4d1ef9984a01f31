"""What an export from an earlier release needs before it fits this one's tables.

A new column that has a server default, or may be NULL, needs nothing here. Any other migration that changes
rows needs a step that does the same to an export's.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from hitrate.domain.choices import key_of_chosen
from hitrate.domain.decisions import options_of
from hitrate.domain.rows import Details
from hitrate.files.export_models import Values
from hitrate.transfer.restore_rows import ReadTable


class Upgrade(NamedTuple):
    revision: str
    """The step runs on every export from a schema before this one."""
    table: str
    step: Callable[[Iterable[Values]], Iterable[Values]]
    """Takes the table's rows as JSON has them, and may change, drop or add some. It runs even if there are none."""


class Fill(NamedTuple):
    """A step that works values out, and so runs once the rows are checked and have every column."""

    revision: str
    table: str
    step: Callable[[Iterator[Values], ReadTable], Iterator[Values]]


def _drop_post_at(alerts: Iterable[Values]) -> Iterator[Values]:
    return ({name: value for name, value in alert.items() if name != "post_at"} for alert in alerts)


def _fill_choices(decisions: Iterator[Values], read: ReadTable) -> Iterator[Values]:
    all_details = read("details")
    details = next(all_details, None)
    for row in decisions:
        while details and details["seq"] < row["seq"]:
            details = next(all_details, None)
        options = options_of(Details(options=details["options"])) if details and details["seq"] == row["seq"] else ()
        key = key_of_chosen(row["choice"], row["choice_index"], row["option_count"], options)
        yield row | {"choice_key": key, "would_auto": row["would_auto"] or row["action"] == "auto"}


def _keep_spot_checks_off(policies: Iterator[Values], read: ReadTable) -> Iterator[Values]:
    first = next((row for row in read("decisions") if row["status"] != "awaited"), None)
    if first is None:
        yield from policies
        return
    defaults: Values = {"version": 1, "project_rules": {}, "category_rules": {}}
    defaults |= {"created_at": first["received_at"], "token_name": "upgrade"}
    for policy in chain([next(policies, defaults)], policies):
        yield policy | {"project_rules": {"spot_check": 0.0} | policy["project_rules"]}


UPGRADES = [
    Upgrade("0007", "alerts", _drop_post_at),
]
"""Oldest first."""
FILLS = [
    Fill("0016", "decisions", _fill_choices),
    Fill("0016", "policies", _keep_spot_checks_off),
]


def upgraded(revision: str, table: str, rows: Iterable[Values]) -> Iterable[Values]:
    """Return one table's rows, exported at `revision`, as this release would have exported them."""
    for upgrade in UPGRADES:
        if upgrade.table == table and revision < upgrade.revision:
            rows = upgrade.step(rows)
    return rows


def filled(revision: str, table: str, rows: Iterator[Values], read: ReadTable) -> Iterator[Values]:
    """Return one table's checked rows, exported at `revision`, with the values that later migrations work out."""
    for fill in FILLS:
        if fill.table == table and revision < fill.revision:
            rows = fill.step(rows, read)
    return rows
