"""Keeping grades in step with their decisions, in the transaction that changes those."""

from collections.abc import Container, Sequence
from dataclasses import replace

from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.grades import blank_grades, insert_grades, move_grades


def keep_grades(batch: Batch, staged_decisions: Sequence[StagedDecision], blanked: Container[StagedDecision]) -> None:
    """Store the batch's new grades, hand held ones to their decisions, and erase the text that may not be kept."""
    rewritten = {staged.stored_seq: staged for staged in staged_decisions if staged.rewritten and staged.stored_seq}
    blank_grades(batch.tx, [seq for seq, staged in rewritten.items() if staged in blanked])
    move_grades(batch.tx, {seq: staged.row.seq for seq, staged in rewritten.items() if seq != staged.row.seq})
    new = [
        replace(grade, seq=staged.row.seq, label=None, comment=None)
        if staged in blanked
        else replace(grade, seq=staged.row.seq)
        for staged, grades in batch.new_grades.items()
        for grade in grades
    ]
    insert_grades(batch.tx, new)
