"""The stored counts of every bin."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from sqlalchemy import BigInteger, Executable, Text, bindparam, cast, delete, func, select

from hitrate.domain.tallies import Cell, Tally
from hitrate.store.bulk import add_rows, in_parameter, in_values
from hitrate.store.database import Transaction, is_postgres, lock, lock_key
from hitrate.store.engines import dump_json
from hitrate.store.hidden_projects import HIDDEN_SQL, list_hidden
from hitrate.store.tables.tallies import tallies

_KEYS = len(Cell._fields)
_REPAIR_SLOT = -1
_SLOT_LOCKS = 0x68697472
_JOIN_WRITERS = (
    # A batch finds every row by key. Statistics that lag a growing table would have it scan instead.
    "SELECT set_config('enable_seqscan', 'off', true), "
    f"pg_advisory_xact_lock_shared({lock_key('writers')}), "
    f"(SELECT n FROM generate_series(0, 255) AS n WHERE pg_try_advisory_xact_lock({_SLOT_LOCKS}, n) LIMIT 1); "
    # A statement of its own, so that its snapshot is taken after the wait for the lock, which a restore may hold.
    f"{HIDDEN_SQL}"
)


class Joined(NamedTuple):
    slot: int
    """A slot of the tallies that no other open transaction is using."""
    hidden_projects: list[str]
    """The projects that take no writes, since they are being restored."""


def join_writers(tx: Transaction) -> Joined:
    """Register the transaction as a writer, in one round trip. Call it before reading the specs to tally for."""
    if not is_postgres(tx):
        return Joined(slot=0, hidden_projects=list_hidden(tx))
    # SQLAlchemy gives only the first result of several statements.
    cursor = tx.connection.cursor()
    cursor.execute(_JOIN_WRITERS)
    [(_, _, slot)] = cursor.fetchall()
    cursor.nextset()
    return Joined(slot=slot or 0, hidden_projects=[project for (project,) in cursor.fetchall()])


def wait_for_writers(tx: Transaction) -> None:
    """Wait for the open batches to end, and hold new ones back until this transaction ends."""
    lock(tx, "writers")


def add_tallies(tx: Transaction, slot: int, deltas: Mapping[Cell, Tally]) -> None:
    """Add each delta to its cell's counts in `slot`."""
    rows = [(*cell, slot, *tally) for cell, tally in sorted(deltas.items()) if any(tally)]
    if rows:
        add_rows(tx, tallies, rows)


@cache
def _sums(postgres: bool, names: tuple[str, ...], repairs: bool) -> Executable:
    keys = [tallies.c[name] for name in Cell._fields]
    query = select(*keys, *(cast(func.sum(tallies.c[name]), BigInteger) for name in names))
    wanted = in_parameter(postgres, tallies.c.series_id, bindparam("ids", type_=Text))
    query = query.where(wanted, tallies.c.spec == bindparam("spec"))
    return (query if repairs else query.where(tallies.c.slot != _REPAIR_SLOT)).group_by(*keys)


def read_tallies(
    tx: Transaction, series_ids: Collection[int], spec: str, *, repairs: bool = True, only_hits: bool = False
) -> dict[Cell, Tally]:
    """Return the series' stored tallies for a spec, summed over their slots.

    With `only_hits`, all but `n` and `hits` are left at 0. Without `repairs`, what `set_repairs` stored is left out.
    """
    query = _sums(is_postgres(tx), ("n", "hits") if only_hits else Tally._fields, repairs)
    rows = tx.execute(query, {"ids": dump_json(list(series_ids)), "spec": spec}).all()
    return {Cell._make(row[:_KEYS]): Tally(*row[_KEYS:]) for row in rows}


def set_repairs(tx: Transaction, series_ids: Collection[int], spec: str, repairs: Mapping[Cell, Tally]) -> None:
    """Set what must be added to the writers' slots to equal the rows.

    Writes change rows and slots alike, so this difference holds whenever it was measured. A repair
    therefore stops no writer, and two at once do no harm.
    """
    repair_rows = (
        in_values(tx, tallies.c.series_id, series_ids),
        tallies.c.spec == spec,
        tallies.c.slot == _REPAIR_SLOT,
    )
    lock(tx, "repair")
    tx.execute(delete(tallies).where(*repair_rows))
    add_tallies(tx, _REPAIR_SLOT, repairs)
