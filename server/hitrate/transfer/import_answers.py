"""Fitting a file's answers to the decisions that they are about, which may be in the file or in the ledger."""

from collections.abc import Iterator, Sequence

from hitrate.domain.decisions import options_of
from hitrate.domain.errors import Invalid
from hitrate.domain.requests import OutcomeRequest
from hitrate.domain.rows import Details
from hitrate.files.import_models import FileRow
from hitrate.files.label_checks import Answered, check_answers_meet_choices, check_not_indexes, option_at
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.decisions import KeyName, find_decisions, find_options

_OPTION_CHARACTERS = 8_000


def with_fitted_best(
    batch: Batch, staged: StagedDecision | None, row: FileRow, outcome: OutcomeRequest
) -> OutcomeRequest:
    """Return the outcome with a `best` that is the number of a stored decision's option as that option's id."""
    if outcome.best is None or row.index_from is None:
        return outcome
    if staged is None or staged.row.status != "done":
        raise Invalid("--index-from needs the decision's options. Import the decisions first.")
    if not staged.row.option_count:
        raise Invalid("--index-from needs options or probabilities to count in, and the decision has none.")
    best = option_at("best", outcome.best, batch.options(staged), staged.row.option_count, row.index_from)
    return outcome.model_copy(update={"best": best})


def check_answers(ledger: Ledger, project: str, rows: Sequence[FileRow]) -> None:
    """Refuse rows of outcomes alone whose answers are not in the terms of their stored decisions."""
    alone = [row for row in rows if row.record is None and row.index_from is None]
    answered = [*_answered(ledger, project, alone, "job_id"), *_answered(ledger, project, alone, "ref")]
    check_not_indexes("best", ((row.best, row.options) for row in answered))
    check_answers_meet_choices(answered)


def _answered(ledger: Ledger, project: str, rows: Sequence[FileRow], key: KeyName) -> Iterator[Answered]:
    answers = {
        getattr(row, key): row.outcome.best
        for row in rows
        if row.outcome and row.outcome.best and key == ("job_id" if row.job_id else "ref")
    }
    if not answers:
        return
    with ledger.store.reading() as tx:
        decisions = find_decisions(tx, project, key, answers)
        stored = find_options(tx, [row.seq for row in decisions if row.option_count], _OPTION_CHARACTERS)
    for decision in decisions:
        if decision.stance is not None:
            continue
        options = options_of(Details(options=stored.get(decision.seq)))
        # Text that is erased or too long to load cannot be compared.
        if not decision.option_count or (options and all(option.description for option in options)):
            yield Answered(decision.choice, options, answers[getattr(decision, key)])
