"""The rules for several decisions on one question: what an outcome of one says of another, and what each owes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from hitrate.domain.choices import key_of_choice, key_of_option
from hitrate.domain.decisions import label_of
from hitrate.domain.errors import Invalid
from hitrate.domain.matching import answer_digest
from hitrate.domain.outcomes import current_entry, resolve, was_sent
from hitrate.domain.question import Option
from hitrate.domain.requests import OutcomeRequest
from hitrate.domain.rows import Decision, Details, OutcomeRecord

_UNUSED = {
    "member": "The cascade went on to its next judge.",
    "shadow": "This is a shadow's answer, so nobody acts on it.",
}


class Graded(NamedTuple):
    """A decision with its current outcome."""

    row: Decision
    options: Sequence[Option]
    entry: OutcomeRecord


def make_historical(row: Decision, graded: Decision | None) -> None:
    """Keep a decision whose answer could have been read from the policy and from every proof.

    It stands for as many questions as the graded decision does, so that it joins the same sample.
    """
    row.source, row.provable = "historical", False
    if graded is not None and graded.stance != "abstained":
        row.owed, row.chance, row.draw = graded.owed, graded.chance, graded.draw


def hand_over_held(history: Sequence[OutcomeRecord], row: Decision) -> None:
    """Digest the answers that were held for an item again, since a digest is salted by the decision that it is for."""
    for entry in history:
        if entry.best_digest is not None:
            entry.best_digest = None if entry.best is None else answer_digest(row, entry.best)


def follow_parent(row: Decision, details: Details | None, parent: Decision) -> None:
    """Make a routed member or shadow owe an outcome just where its parent does, and take its action away."""
    assert row.role is not None
    if details is not None and details.routing is not None:
        earned = "Its record had earned it auto." if row.would_auto else details.routing["why"]
        details.routing = details.routing | {"why": f"{_UNUSED[row.role]} {earned}"}
    row.action, row.spot_check = "review", False
    row.owed, row.chance, row.draw = parent.owed, parent.chance, parent.draw


def check_one_question(rows: Sequence[Decision], request: OutcomeRequest) -> None:
    """Raise `Invalid` unless an outcome that names only an item has one meaning for all its decisions."""
    if len({row.category for row in rows}) > 1:
        raise Invalid(
            "The item has decisions in several categories, which ask different questions. Send job_id or ref."
        )
    first, *others = [row for row in rows if row.status == "done"]
    if request.correct is not None and not all(same_choice(first, other) for other in others):
        raise Invalid(
            "The item's decisions did not all make the same choice, so correct does not say which is right. "
            "Send best, or send correct with the job_id or ref of the decision that you judged."
        )


def check_one_answer(graded: Sequence[tuple[Sequence[Option], OutcomeRecord]]) -> None:
    """Raise `Invalid` if one `best` named different options for an item's decisions, as a letter can."""
    keys = {
        key_of_option(options, entry.best_index)
        for options, entry in graded
        if options and entry.best_index is not None
    }
    if len(keys - {None}) > 1:
        raise Invalid("best names different options in the item's decisions. Send the option's text or its own id.")


def adds_the_answer(entry: OutcomeRecord, history: Sequence[OutcomeRecord]) -> bool:
    """Tell whether `entry` gives as `best` what the current outcome gave as `correct`, so it grades more."""
    current = current_entry(history)
    if entry.best is None or current is None or current.correct is None:
        return False
    is_retry = was_sent(entry, history) or (entry.id is not None and any(old.id == entry.id for old in history))
    return not is_retry and (current.result, current.settles_at) == (entry.result, entry.settles_at)


def same_choice(row: Decision, other: Decision) -> bool:
    """Tell whether two decisions on an item are known to have made the same choice."""
    if _same_options(row, other):
        return row.choice_index == other.choice_index
    return row.choice_key is not None and row.choice_key == other.choice_key


def shared_entry(source: Graded, row: Decision, options: Sequence[Option], now: datetime) -> OutcomeRecord | None:
    """Build the entry that another decision's outcome gives this one, or return `None` if it says nothing of it.

    It has no note, and a member's or a shadow's has no text at all.
    """
    given = source.entry
    entry = replace(
        given,
        seq=row.seq,
        position=row.entries + 1,
        received_at=now,
        id=None,
        best=None,
        note=None,
        text_digest=None,
        best_digest=None,
        best_index=None,
        best_label=None,
        shared_from=source.row.job_id,
        shared_position=given.position,
    )
    agrees = same_choice(source.row, row)
    if given.void or given.correct is not None:
        if not (given.void or agrees):
            return None
        resolve(entry, row, options)
        return entry
    if row.stance is not None or source.row.stance is not None:
        return None
    is_right = _is_right(source, row, options)
    if is_right is None:
        return None
    entry.result, entry.outside_options = "hit" if is_right else "miss", False
    if is_right:
        entry.best_index, entry.best_label = row.choice_index, row.choice_label
    elif (index := _place_of_answer(source, row, options)) is not None:
        entry.best_index, entry.best_label = index, label_of(options, index) if options else None
    else:
        entry.outside_options = given.outside_options
        # What was typed in place of an option stays with its own decision, so that erasing that one leaves no copy.
        entry.best_label = given.best_label if row.role is None and not given.outside_options else None
    if row.role is None and entry.best_label is not None:
        # As `best`, the label comes under the rules for a report's text.
        entry.best, entry.best_digest = entry.best_label, answer_digest(row, entry.best_label)
    return entry


def _same_options(row: Decision, other: Decision) -> bool:
    return (row.parent or row.job_id) == (other.parent or other.job_id)


def _is_right(source: Graded, row: Decision, options: Sequence[Option]) -> bool | None:
    """Tell whether the row chose the answer that the source's outcome names, or `None` if that cannot be told."""
    if same_choice(source.row, row):
        return source.entry.result == "hit"
    if _same_options(source.row, row):
        return row.choice_index == source.entry.best_index
    if row.choice_key is None:
        return None
    if (index := _place_of_answer(source, row, options)) is not None:
        return index == row.choice_index
    key = _key_of_answer(source)
    if key is None or (
        key != row.choice_key and options and _all_have_keys(options) and not source.entry.outside_options
    ):
        # The answer is not among this decision's options, which may only be named in another way.
        return None
    return key == row.choice_key


def _all_have_keys(options: Sequence[Option]) -> bool:
    return all(key_of_option(options, index) is not None for index in range(len(options)))


def _key_of_answer(source: Graded) -> int | None:
    entry = source.entry
    if entry.result == "hit":
        return source.row.choice_key
    if source.options and entry.best_index is not None:
        return key_of_option(source.options, entry.best_index)
    name = entry.best_label or entry.best
    return key_of_choice(name) if name and entry.best_index is None else None


def _place_of_answer(source: Graded, row: Decision, options: Sequence[Option]) -> int | None:
    """Find the right answer among the row's options: by place, by key or, where its text is gone, by digest."""
    entry = source.entry
    if _same_options(source.row, row):
        return entry.best_index
    if (key := _key_of_answer(source)) is not None:
        return next((index for index in range(len(options)) if key_of_option(options, index) == key), None)
    wanted = entry.best_digest
    if source.options and source.row.answer_digests and entry.best_index is not None:
        wanted = source.row.answer_digests.split()[entry.best_index]
    texts = (option.description for option in options)
    return next((index for index, text in enumerate(texts) if text and answer_digest(source.row, text) == wanted), None)
