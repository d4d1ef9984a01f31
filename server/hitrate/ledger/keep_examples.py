"""Keeping the learned judge's examples in step with their decisions, in the transaction that changes those."""

from collections.abc import Container, Sequence
from dataclasses import replace

from hitrate.domain.choices import key_of_choice, key_of_option
from hitrate.domain.examples import ERASED, Example
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.examples import find_examples, save_examples


def keep_examples(batch: Batch, staged_decisions: Sequence[StagedDecision], blanked: Container[StagedDecision]) -> None:
    """Store the batch's new examples, give old ones their decisions' outcomes, and erase those whose text is gone."""
    stored = find_examples(batch.tx, [staged.row.seq for staged in staged_decisions if _may_have_example(staged)])
    new: list[Example] = []
    changed: list[Example] = []
    for staged in staged_decisions:
        old = stored.get(staged.row.seq)
        if staged in blanked:
            if old is not None and old.vector is not None:
                changed.append(replace(old, **ERASED))
        elif staged.example is not None:
            (new if old is None else changed).append(_placed(batch, staged, staged.example))
        elif old is not None and old.vector is not None and staged.row.entries:
            answered = _with_outcome(batch, staged, old)
            if answered != old:
                changed.append(answered)
    if new or changed:
        save_examples(batch.tx, new, changed)


def _may_have_example(staged: StagedDecision) -> bool:
    row = staged.row
    # An example is made from a task, and a decision with a task has a digest of it.
    return staged.stored_seq == row.seq and row.question_digest is not None and row.status in ("done", "taught")


def _placed(batch: Batch, staged: StagedDecision, example: Example) -> Example:
    row = staged.row
    example = replace(example, seq=row.seq, project=row.project, category=row.category)
    if example.answer_key is not None:
        return example
    example.weight = 1 / row.chance if row.owed and row.provable else 0.0
    return _with_outcome(batch, staged, example)


def _with_outcome(batch: Batch, staged: StagedDecision, example: Example) -> Example:
    row = staged.row
    if row.outcome == "hit":
        key = row.choice_key
    elif row.outcome != "miss":
        key = None
    elif row.best_label is not None:
        key = key_of_choice(row.best_label)
    elif row.best_index is not None and (options := batch.options(staged)):
        key = key_of_option(options, row.best_index)
    else:
        return replace(example, answer_key=row.choice_key, ruled_out=True)
    return replace(example, answer_key=key, ruled_out=False)
