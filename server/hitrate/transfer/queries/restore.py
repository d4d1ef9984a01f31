"""The steps that put an archive's rows into an empty project, or take them out again. Each is a short transaction.

The project is hidden from the first step to the last, so users see all of the archive or none of it.
"""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Table, delete, insert, select, tuple_, update

from hitrate.decisions.queries.retention import list_again
from hitrate.domain.access import Caller
from hitrate.domain.decisions import placeholder
from hitrate.domain.errors import Conflict, Invalid
from hitrate.domain.text_rules import NO_RULE, TextRule
from hitrate.files.export_models import ArchivedRow, Manifest, Values
from hitrate.store.bulk import insert_rows
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.decisions import insert_decisions, last_seq
from hitrate.store.marks import mark_series
from hitrate.store.option_lists import share_lists
from hitrate.store.tables import metadata
from hitrate.store.tables.restores import restores
from hitrate.store.tables.tallies import series
from hitrate.store.tallies import wait_for_writers
from hitrate.store.text_rules import read_text_rules, tighten_text_rule
from hitrate.transfer.queries.archive import ARCHIVED, rows_of, seq_columns

STORED_IN_STEPS = tuple(name for name in ARCHIVED if name not in ("jobs", "text_rules"))
"""Servers act on jobs and text rules as soon as they see them, so `finish` stores those."""
_REMOVED = ("tallies", "option_lists", *reversed(STORED_IN_STEPS))
_REMOVED_AT_ONCE = 500
_NOBODY = Caller("", "restore", frozenset())


@dataclass(slots=True)
class Restore:
    """One attempt to restore a project, or to undo what an attempt left."""

    project: str
    first_seq: int
    last_seq: int
    owner: str = field(default_factory=lambda: secrets.token_hex(8))
    series_ids: dict[int, int] = field(default_factory=dict)
    """This database's id for each of the archive's."""

    @property
    def is_mine(self) -> ColumnElement[bool]:
        return (restores.c.project == self.project) & (restores.c.owner == self.owner) & ~restores.c.finished


def is_empty(tx: Transaction, project: str) -> bool:
    tables = (metadata.tables[name] for name in STORED_IN_STEPS)
    return not any(tx.execute(rows_of(table, project).limit(1)).first() for table in tables if "project" in table.c)


def restored_checksum(tx: Transaction, project: str) -> str | None:
    """Return the checksum of the export that the project came from, if it came from one."""
    finished = select(restores.c.sha256).where(restores.c.project == project, restores.c.finished)
    sha256: str | None = tx.scalar(finished)
    return sha256


def begin(tx: Transaction, project: str, manifest: Manifest, now: datetime) -> Restore:
    """Hide the project, and set seqs aside for the archive's decisions."""
    wait_for_writers(tx)
    first_seq = _reserve_seqs(tx, manifest.span, now)
    restore = Restore(project, first_seq, first_seq + manifest.span - 1)
    row = {name: getattr(restore, name) for name in ("project", "owner", "first_seq", "last_seq")}
    tx.execute(delete(restores).where(restores.c.project == project, restores.c.finished))
    tx.execute(insert(restores).values(**row, sha256=manifest.sha256, finished=False))
    return restore


def _reserve_seqs(tx: Transaction, count: int, now: datetime) -> int:
    if is_postgres(tx):
        jump = f"SELECT setval('decisions_seq_seq', nextval('decisions_seq_seq') + {count:d})"
        return int(tx.exec_driver_sql(jump).scalar_one()) - count
    # SQLite counts on from the highest row, so a placeholder in no project stands at the end of the range.
    # It stays even after an undo, since cursors and restarts may have passed the range by then.
    first_seq = last_seq(tx) + 1
    insert_decisions(tx, [replace(placeholder(_NOBODY, f"seq {first_seq + count}", now), seq=first_seq + count)])
    return first_seq


def hold(tx: Transaction, restore: Restore) -> None:
    """Keep the project for this attempt until the transaction ends. Call it first in every step."""
    if not tx.execute(update(restores).where(restore.is_mine).values(owner=restore.owner)).rowcount:
        raise Conflict("The restore stood still for so long that it was undone. Nothing was restored. Run it again.")


def insert_archived(tx: Transaction, restore: Restore, rows: Iterable[ArchivedRow]) -> None:
    """Store checked rows, whose series must have come before them."""
    by_table: dict[str, list[Values]] = {}
    for name, values in rows:
        by_table.setdefault(name, []).append(values)
    for name, table_rows in by_table.items():
        table = metadata.tables[name]
        placed = _placed(table, table_rows, restore)
        if name == "details":
            keys = share_lists(tx, restore.project, [values["options"] for values in placed])
            for values, key in zip(placed, keys, strict=True):
                values.update(options=None if key else values["options"], option_list=key)
        if table is series:
            for values in placed:
                old = values.pop("id")
                added = tx.execute(insert(series).values(values).returning(series.c.id))
                restore.series_ids[old] = added.scalar_one()
        else:
            names = tuple(placed[0])
            insert_rows(tx, table, names, ([values[key] for key in names] for values in placed))


def _placed(table: Table, rows: Sequence[Values], restore: Restore) -> list[Values]:
    added: Values = {
        name: value for name, value in (("project", restore.project), ("tallied", True)) if name in table.c
    }
    placed, seqs = [row | added for row in rows], seq_columns(table)
    for values in placed:
        for key in seqs:
            # A mark before the first decision stays where it is.
            values[key] = values[key] and values[key] + restore.first_seq - 1
        if (old := values.get("series_id")) is not None:
            if old not in restore.series_ids:
                raise Invalid(f"The export's {table.name} name the series {old}, which it does not hold.")
            values["series_id"] = restore.series_ids[old]
    return placed


def finish(tx: Transaction, restore: Restore, jobs: Collection[Values], rules: Mapping[str, TextRule]) -> None:
    """Show the project, and take on those of the archive's text rules that are stricter than the ledger's."""
    insert_archived(tx, restore, (ArchivedRow("jobs", job) for job in jobs))
    in_force = read_text_rules(tx, restore.project)
    for category, rule in rules.items():
        if (current := in_force.get(category, NO_RULE)) != current.stricter(rule):
            tighten_text_rule(tx, restore.project, category, rule)
    list_again(tx)
    mark_series(tx, restore.series_ids.values())
    tx.execute(update(restores).where(restore.is_mine).values(finished=True))


def take_over(tx: Transaction, project: str) -> Restore | None:
    """Take an unfinished restore from its owner, who can then store no more."""
    unfinished = update(restores).where(restores.c.project == project, ~restores.c.finished)
    taken = unfinished.values(owner=secrets.token_hex(8))
    row = tx.execute(taken.returning(*restores.c["project", "first_seq", "last_seq", "owner"])).first()
    return None if row is None else Restore(*row)


def remove_some(tx: Transaction, restore: Restore) -> bool:
    """Delete a few of the rows that a restore stored, and tell whether there were any."""
    own_series = select(series.c.id).where(series.c.project == restore.project)
    for table in (metadata.tables[name] for name in _REMOVED):
        if "seq" in table.c:
            restored: ColumnElement[bool] = table.c.seq.between(restore.first_seq, restore.last_seq)
        else:
            restored = table.c.project == restore.project if "project" in table.c else table.c.series_id.in_(own_series)
        some = select(*table.primary_key).where(restored).limit(_REMOVED_AT_ONCE).correlate(None)
        if tx.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount:
            return True
    return False


def abandon(tx: Transaction, restore: Restore) -> None:
    """Show the project again, once it holds none of the archive's rows."""
    tx.execute(delete(restores).where(restore.is_mine))
