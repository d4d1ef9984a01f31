"""The histories of outcomes and of actions taken."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, case, func, null, select, tuple_, update

from hitrate.domain import limits
from hitrate.domain.matching import answer_digest
from hitrate.domain.requests import Taken
from hitrate.domain.rows import ActionEntry, Decision, OutcomeRecord
from hitrate.store.bulk import in_values, insert_objects, update_objects
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import actions, decisions, outcomes

ENTRY_COLUMNS = [outcomes.c[field.name] for field in fields(OutcomeRecord)]
# A held `best` that is short may become a label when it joins its decision.
_HELD_LABEL = case(
    (outcomes.c.result.is_not(None), null()), (func.length(outcomes.c.best) <= limits.NAME_CHARACTERS, outcomes.c.best)
)
_COLUMNS_WITHOUT_TEXT = [{"best": _HELD_LABEL, "note": null()}.get(column.name, column) for column in ENTRY_COLUMNS]
_LACKS_DIGEST = and_(outcomes.c.best_digest.is_(None), outcomes.c.best.is_not(None))
_AMENDED_FIELDS = ("result", "best_index", "best_label", "outside_options", "problem", "retracted_at", "best_digest")
# A `best` may hold a MiB.
_TEXTS_AT_ONCE = 16
_other = outcomes.alias().c
_CURRENT_POSITION = select(func.max(_other.position)).where(
    _other.seq == decisions.c.seq, _other.result.is_not(None), _other.retracted_at.is_(None)
)
IS_CURRENT_ENTRY = and_(outcomes.c.seq == decisions.c.seq, outcomes.c.position == _CURRENT_POSITION.scalar_subquery())
"""Joins a decision to its current outcome entry. It is `current_entry` of domain/outcomes.py, in SQL."""


def find_histories(tx: Transaction, seqs: Collection[int]) -> dict[int, list[OutcomeRecord]]:
    histories: dict[int, list[OutcomeRecord]] = defaultdict(list)
    if seqs:
        query = select(*ENTRY_COLUMNS).where(in_values(tx, outcomes.c.seq, seqs))
        for row in tx.execute(query.order_by(outcomes.c.seq, outcomes.c.position)):
            histories[row[0]].append(OutcomeRecord(*row))
    return histories


def find_histories_without_text(tx: Transaction, rows: Iterable[Decision]) -> dict[int, list[OutcomeRecord]]:
    """Read what the rules need of each history. An entry has no `note`, and its `best` is a digest."""
    by_seq = {row.seq: row for row in rows if row.entries}
    histories: dict[int, list[OutcomeRecord]] = defaultdict(list)
    if not by_seq:
        return histories
    undigested: dict[tuple[int, int], OutcomeRecord] = {}
    query = select(_LACKS_DIGEST, *_COLUMNS_WITHOUT_TEXT).where(in_values(tx, outcomes.c.seq, by_seq))
    for lacks_digest, *values in tx.execute(query.order_by(outcomes.c.seq, outcomes.c.position)):
        entry = OutcomeRecord(*values)
        histories[entry.seq].append(entry)
        if lacks_digest:
            undigested[entry.seq, entry.position] = entry
    if undigested:
        # 0.1.0 stored these.
        seqs = {seq for seq, _ in undigested}
        texts = select(*outcomes.c["seq", "position", "best"]).where(in_values(tx, outcomes.c.seq, seqs), _LACKS_DIGEST)
        with tx.execute(texts, execution_options={"yield_per": _TEXTS_AT_ONCE}) as found:
            for seq, position, best in found:
                undigested[seq, position].best_digest = answer_digest(by_seq[seq], best)
    return histories


def insert_entries(tx: Transaction, entries: Sequence[OutcomeRecord]) -> None:
    insert_objects(tx, outcomes, entries)


def amend_entries(tx: Transaction, entries: Sequence[OutcomeRecord]) -> None:
    """Store what joining, retracting or erasing can change of entries, other than their text."""
    update_objects(tx, outcomes, _AMENDED_FIELDS, entries)


def move_histories(tx: Transaction, new_seqs: Mapping[int, int]) -> None:
    """Hand placeholders' entries to their decisions, given each decision's seq by its placeholder's."""
    if new_seqs:
        move = update(outcomes).where(outcomes.c.seq == bindparam("old")).values(seq=bindparam("new"))
        tx.execute(move, [{"old": old, "new": new} for old, new in new_seqs.items()])


def blank_histories(tx: Transaction, seqs: Collection[int]) -> None:
    """Remove `best` and `note` from every outcome entry of the decisions."""
    if seqs:
        tx.execute(update(outcomes).where(in_values(tx, outcomes.c.seq, seqs)).values(best=None, note=None))


def _held(project: str) -> Select[*tuple[Any, ...]]:
    return (
        select(decisions.c.ref, *ENTRY_COLUMNS)
        .join_from(outcomes, decisions, decisions.c.seq == outcomes.c.seq)
        # One that could not join needs no more attention once the decision has another outcome.
        .where(outcomes.c.result.is_(None), decisions.c.project == project, decisions.c.outcome_at.is_(None))
        # A reference that could not be matched with an answer is for the review queue.
        .where(decisions.c.stance.is_(None))
    )


def list_held(
    tx: Transaction, project: str, after: tuple[int, int], limit: int, *conditions: ColumnElement[bool]
) -> list[tuple[str, OutcomeRecord]]:
    """Return the entries that have not joined a decision, with their refs, oldest first."""
    place = (outcomes.c.seq, outcomes.c.position)
    query = _held(project).where(tuple_(*place) > after, *conditions).order_by(*place).limit(limit)
    return [(row[0], OutcomeRecord(*row[1:])) for row in tx.execute(query)]


def count_held(tx: Transaction, project: str, *conditions: ColumnElement[bool]) -> int:
    return tx.execute(_held(project).where(*conditions).with_only_columns(func.count())).scalar_one()


def find_actions(tx: Transaction, seqs: Collection[int]) -> set[tuple[int, Taken]]:
    if not seqs:
        return set()
    rows = tx.execute(select(actions.c.seq, actions.c.taken).where(in_values(tx, actions.c.seq, seqs)))
    return {(row.seq, row.taken) for row in rows}


def insert_actions(tx: Transaction, entries: Sequence[ActionEntry]) -> None:
    insert_objects(tx, actions, entries)
