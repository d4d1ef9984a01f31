"""The histories of outcomes and of actions taken."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Select, delete, func, select, tuple_

from hitrate.domain.requests import Taken
from hitrate.domain.rows import ActionEntry, Entry
from hitrate.store.bulk import among, insert_objects
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import actions, decisions, outcomes

ENTRY_COLUMNS = [outcomes.c[field.name] for field in fields(Entry)]


def find_histories(tx: Transaction, seqs: Collection[int]) -> dict[int, list[Entry]]:
    histories: dict[int, list[Entry]] = defaultdict(list)
    if seqs:
        query = select(*ENTRY_COLUMNS).where(among(tx, outcomes.c.seq, seqs))
        for row in tx.execute(query.order_by(outcomes.c.seq, outcomes.c.position)):
            histories[row[0]].append(Entry(*row))
    return histories


def insert_entries(tx: Transaction, entries: Sequence[Entry]) -> None:
    insert_objects(tx, outcomes, entries)


def delete_histories(tx: Transaction, seqs: Collection[int]) -> None:
    """Only for a transaction that then writes the same entries again, amended."""
    if seqs:
        tx.execute(delete(outcomes).where(among(tx, outcomes.c.seq, seqs)))


def _held(project: str) -> Select[*tuple[Any, ...]]:
    return (
        select(decisions.c.ref, *ENTRY_COLUMNS)
        .join_from(outcomes, decisions, decisions.c.seq == outcomes.c.seq)
        # One that could not join needs no more attention once the decision has another outcome.
        .where(outcomes.c.result.is_(None), decisions.c.project == project, decisions.c.outcome_at.is_(None))
    )


def list_held(tx: Transaction, project: str, after: tuple[int, int], limit: int) -> list[tuple[str, Entry]]:
    """Entries that have not joined a decision, with their refs, oldest first."""
    place = (outcomes.c.seq, outcomes.c.position)
    query = _held(project).where(tuple_(*place) > after).order_by(*place).limit(limit)
    return [(row[0], Entry(*row[1:])) for row in tx.execute(query)]


def count_held(tx: Transaction, project: str) -> int:
    return tx.execute(_held(project).with_only_columns(func.count())).scalar_one()


def find_actions(tx: Transaction, seqs: Collection[int]) -> set[tuple[int, Taken]]:
    if not seqs:
        return set()
    rows = tx.execute(select(actions.c.seq, actions.c.taken).where(among(tx, actions.c.seq, seqs)))
    return {(row.seq, row.taken) for row in rows}


def insert_actions(tx: Transaction, entries: Sequence[ActionEntry]) -> None:
    insert_objects(tx, actions, entries)
