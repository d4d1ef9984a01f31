"""How a request becomes a row, and how scores fill it."""

import math
import os
import time
from collections.abc import Callable, Sequence
from datetime import datetime

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.choices import key_of_choice, key_of_chosen, key_of_option
from hitrate.domain.digests import digest, question_digest
from hitrate.domain.errors import Invalid, JudgeFailed
from hitrate.domain.free_text import AssessedRecord, take_answer
from hitrate.domain.letters import letter_index
from hitrate.domain.matching import digests_to_keep
from hitrate.domain.question import LETTERS, ErasedOption, Option, Question, choose, find_option
from hitrate.domain.requests import DEFAULT_CATEGORY, AnswerRequest, DecideRequest, RecordRequest
from hitrate.domain.rows import UNSCORED, Decision, Details, Source
from hitrate.domain.verdict import Verdict

_RANDOM_PARTS: list[str] = []
_NO_DETAILS = Details()


def new_job_id() -> str:
    """Return a new job id: the time, so that its index grows at one end, and then 80 random bits."""
    return f"{_time_part()}{_random_part()}"


def new_job_ids(count: int) -> list[str]:
    """Return new job ids in rising order, which is the fastest for their index to take."""
    start = _time_part()
    return [start + part for part in sorted(_random_parts(count))]


def _time_part() -> str:
    return (time.time_ns() // 1_000_000).to_bytes(6).hex()


def _random_parts(count: int) -> list[str]:
    return os.urandom(10 * count).hex(" ", 10).split()


def _random_part() -> str:
    """Return 80 random bits in hex.

    They are drawn in blocks, since each system call lets another thread take the interpreter for milliseconds.
    """
    while True:
        try:
            return _RANDOM_PARTS.pop()
        except IndexError:
            _RANDOM_PARTS.extend(_random_parts(1024))


def options_of(details: Details | None) -> tuple[Option, ...]:
    if details is None or details.options is None:
        return ()
    return tuple(Option.model_construct(id=o["id"], description=o["description"]) for o in details.options)


def question_of(details: Details | None) -> Question | None:
    """The question as asked, or `None` where its text was never given or is erased."""
    if details is None or details.task is None or details.options is None:
        return None
    return Question(details.task, options_of(details))


def label_of(options: Sequence[Option], index: int) -> str | None:
    """Return the class that an option stands for: the id that the caller gave it, or else its text if that is short."""
    option = options[index]
    if option.id != LETTERS[index]:
        return option.id
    return as_label(option.description)


def as_label(text: str) -> str | None:
    """Return the text stripped, or `None` if it is empty or too long to name a class."""
    text = text.strip()
    return text if 0 < len(text) <= limits.NAME_CHARACTERS else None


def key_of_item(item: str) -> int:
    """Return the `item_key` of the decisions on an item. It is stored, so the recipe must never change."""
    return digest("item", item)


def placeholder(caller: Caller, ref: str | None, now: datetime, item: str | None = None) -> Decision:
    """Build the row that holds the outcomes of a ref, or else of an item, until its decision comes."""
    return Decision(
        seq=0,
        project=caller.project,
        job_id=new_job_id(),
        ref=ref,
        token_name=caller.name,
        status="awaited",
        source="record",
        category=DEFAULT_CATEGORY,
        received_at=now,
        decided_at=now,
        request_digest=0,
        item=item,
        item_key=None if item is None else key_of_item(item),
    )


def running(
    caller: Caller, request: DecideRequest | AnswerRequest, now: datetime, trace_id: str | None
) -> tuple[Decision, Details]:
    """Build the row and details of a decision that the judge has yet to answer."""
    options, claim = (request.offered, None) if isinstance(request, DecideRequest) else ((), [str(request.samples)])
    row = _new_row(caller, request, options, "decide", now, claim)
    details = Details(task=request.task, options=_stored(options), metadata=request.metadata, trace_id=trace_id)
    return row, details


def check_verdict(verdict: Verdict, question: Question) -> None:
    """Raise `JudgeFailed` unless the verdict has one probability for each option, and they sum to 1."""
    probabilities = verdict.probabilities
    if (
        len(probabilities) != len(question.options)
        or not all(0 <= probability <= 1 for probability in probabilities)
        or abs(math.fsum(probabilities) - 1) > 1e-6
    ):
        raise JudgeFailed("The judge's answer was not one probability for each option, summing to 1.")


def take_verdict(row: Decision, details: Details, options: Sequence[Option], verdict: Verdict) -> None:
    """Fill a running decision's row and details from the judge's verdict, and mark it as done."""
    choice = choose(verdict.probabilities)
    row.judge, row.signal = verdict.judge, verdict.signal
    _set_choice(row, options, choice.index)
    set_scores(row, choice.confidence, choice.separation)
    details.probabilities = verdict.probabilities
    details.rationale = verdict.rationale and storable(verdict.rationale)
    details.judging = verdict.judging.model_dump()


def recorded(
    caller: Caller,
    request: RecordRequest,
    now: datetime,
    source: Source,
    trace_id: str | None = None,
    key_of: Callable[[str], int] = key_of_choice,
) -> tuple[Decision, Details | None]:
    """Build the row and details of a decision that was made elsewhere. Details that would be empty are `None`."""
    options = request.offered
    confidence, separation, probabilities = request.confidence, request.separation, request.probabilities
    index = None
    if request.choice is not None and options:
        index = request.index_of_choice_by_id
        if index is None:
            index = find_option(options, request.choice, "choice")
        if index is None:
            raise Invalid("choice must be the id, text or letter of one of the options.")
    if probabilities is not None:
        if not options and request.choice is not None:
            index = letter_index(request.choice, len(probabilities))
        derived = choose(probabilities, index)
        index = derived.index
        confidence = derived.confidence if confidence is None else confidence
        separation = derived.separation if separation is None else separation

    claim = _claim(request, index, (confidence, separation, *(probabilities or ())))
    row = _new_row(caller, request, options, source, now, claim)
    row.judge, row.signal, row.trace, row.step = request.judge, request.signal, request.trace, request.step
    row.decided_at = request.decided_at or now
    set_scores(row, confidence, separation)
    if options and index is not None:
        _set_choice(row, options, index)
    elif index is not None:
        row.option_count, row.choice_index = len(probabilities or ()), index
        row.choice = row.choice_label = request.choice or LETTERS[index]
    elif request.choice is not None:
        row.choice, row.choice_label = request.choice, as_label(request.choice)
    if not options:
        row.choice_key = key_of_chosen(row.choice, index, row.option_count, options, key_of)

    if options and _are_only_ids(options) and not isinstance(options[0], ErasedOption):
        # Options that are only ids must not look like those whose text was erased and left no digests.
        row.answer_digests = digests_to_keep(row, options)

    details = Details(
        task=request.task,
        options=_stored(options),
        rationale=request.rationale,
        metadata=request.metadata,
        probabilities=probabilities,
        trace_id=trace_id,
        latency_ms=request.latency_ms,
        input_tokens=request.input_tokens,
        output_tokens=request.output_tokens,
    )
    if request.answer is not None and isinstance(request, AssessedRecord):
        take_answer(row, details, request.answer, request.samples, request.assessment)
    return row, None if details == _NO_DETAILS else details


def _are_only_ids(options: Sequence[Option]) -> bool:
    return all(not option.description and option.id != LETTERS[place] for place, option in enumerate(options))


def digest_with_scores(request: RecordRequest, confidence: float | None, separation: float | None) -> int:
    """Return the `request_digest` of a request with these scores in place of its own.

    It must have no options, probabilities or answer.
    """
    return _request_digest(request, (), _claim(request, None, (confidence, separation)))


def _claim(request: RecordRequest, index: int | None, scores: Sequence[float | None]) -> list[str]:
    claim = [request.judge or "", request.signal or "", (request.choice or "") if index is None else str(index)]
    for score in scores:
        claim.append("" if score is None else score.hex())
    if request.answer is not None:
        stated = (request.hedged, request.abstained)
        claim.append(str(digest(request.answer, request.samples, repr(request.logprobs), repr(stated))))
    return claim


def _request_digest(
    request: DecideRequest | AnswerRequest | RecordRequest, options: Sequence[Option], claim: list[str] | None
) -> int:
    shown = [text for option in options for text in (option.id, option.description)] if options else []
    # Without a version, the digest must be the one that 0.1.0 stored.
    version = [] if request.version is None else [request.version]
    return digest(request.task, shown, request.category, claim, *version)


def _new_row(
    caller: Caller,
    request: DecideRequest | AnswerRequest | RecordRequest,
    options: Sequence[Option],
    source: Source,
    now: datetime,
    claim: list[str] | None,
) -> Decision:
    row = Decision(
        seq=0,
        project=caller.project,
        job_id=new_job_id(),
        ref=request.ref,
        token_name=caller.name,
        status="running",
        source=source,
        category=request.category,
        received_at=now,
        decided_at=now,
        request_digest=_request_digest(request, options, claim),
        version=request.version,
    )
    if options:
        row.option_count = len(options)
    if request.item is not None:
        row.item = request.item
        row.item_key = row.question_digest = key_of_item(request.item)
    elif request.task:
        row.question_digest = question_digest(request.task, (option.description for option in options))
    return row


def _set_choice(row: Decision, options: Sequence[Option], index: int) -> None:
    row.choice, row.choice_index, row.choice_label = options[index].id, index, label_of(options, index)
    row.choice_key = key_of_option(options, index)


def set_scores(row: Decision, confidence: float | None, separation: float | None) -> None:
    """Mark the row as done, with the scale that its scores give it."""
    row.status, row.confidence, row.separation = "done", confidence, separation
    row.scale, row.score = ("confidence", confidence) if separation is None else ("separation", separation)
    if row.score is None:
        row.scale, row.score = "none", UNSCORED


def _stored(options: Sequence[Option]) -> list[dict[str, str]] | None:
    return [{"id": option.id, "description": option.description} for option in options] or None


def storable(text: str) -> str:
    """Replace the NULs and lone surrogates in a model's text, which cannot be stored, so that its decision can."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
