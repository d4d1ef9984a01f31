"""What callers write: questions, decisions made elsewhere, outcomes and actions."""

import math
from collections.abc import Iterable
from typing import Annotated, Literal, Self
from weakref import WeakValueDictionary

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from hitrate.domain import limits
from hitrate.domain.errors import TooLarge
from hitrate.domain.fields import Flag, Metadata, Name, Request, Score, Text, Time
from hitrate.domain.letters import LETTER_PLACES, LETTERS
from hitrate.domain.named_probabilities import with_listed_probabilities
from hitrate.domain.question import Label, Option, Question, fold, lettered, number_as_text
from hitrate.domain.verdict import Signal

DEFAULT_CATEGORY = "default"
Taken = Literal["auto_applied", "approved", "edited", "rejected"]
# Probabilities printed to two decimals seldom sum to exactly 1.
_SUM_TOLERANCE = 0.03
_Count = Annotated[int, Field(strict=True, ge=0, le=2**31 - 1)]
_Logprob = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_OPTIONS_IN_USE: WeakValueDictionary[tuple[str, str], Option] = WeakValueDictionary()
"""Lets the requests of an array share a long list's options. Being weak, it holds no text once they are gone."""


def _letter_options(options: object) -> object:
    if not isinstance(options, list):
        return options
    if len(options) > limits.OPTIONS:
        raise ValueError(f"is past the limit of {limits.OPTIONS:,} options")
    make = _with_letter if len(options) <= limits.LANGUAGE_MODEL_OPTIONS else _shared_with_letter
    return [make(letter, number_as_text(option)) for letter, option in zip(LETTERS, options, strict=False)]


def _shared_with_letter(letter: str, option: object) -> object:
    if not isinstance(option, str):
        return option
    if (shared := _OPTIONS_IN_USE.get((letter, option))) is None:
        unchecked = _with_letter(letter, option)
        try:
            shared = _OPTIONS_IN_USE[letter, option] = Option.model_validate(unchecked)
        except ValidationError:
            # The list's own validation refuses it, and names its place.
            return unchecked
    return shared


def _with_letter(letter: str, option: object) -> object:
    if not isinstance(option, str):
        return option
    if option.strip().upper() in LETTER_PLACES and option.upper() != letter:
        # Only such a text can clash with an id that the caller never sent, so only here is that recorded.
        return Option.model_construct({"description"}, id=letter, description=option)
    return {"id": letter, "description": option}


_ListedOptions = Annotated[list[str | Option], Field(min_length=2, max_length=limits.OPTIONS)]
Options = Annotated[
    list[Option], Field(min_length=2), BeforeValidator(_letter_options, json_schema_input_type=_ListedOptions)
]


class LabelScore(BaseModel):
    """A class and its probability."""

    label: str
    score: Score


_ListedScores = Annotated[list[Score], Field(min_length=2, max_length=limits.OPTIONS)]
# The request lists the named forms itself, since they may bring its options. This only puts them in its schema.
_Probabilities = Annotated[
    _ListedScores,
    BeforeValidator(lambda value: value, json_schema_input_type=list[Score | LabelScore] | dict[str, Score]),
]


def _check_size(texts: Iterable[str | None]) -> None:
    size = sum(len(text.encode()) for text in texts if text)
    if size > limits.TEXT_BYTES:
        raise TooLarge(
            f"The task, options, rationale, answer and samples hold {size:,} bytes, past the limit of "
            f"{limits.TEXT_BYTES // limits.MIB} MiB of text a decision."
        )


class _FilingFields(Request):
    """The fields by which any decision is filed."""

    category: Name = DEFAULT_CATEGORY
    """The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name."""
    ref: Name | None = None
    """Your own unique id for this decision. It makes a retry safe, and an outcome can name it."""
    item: Name | None = None
    """Your own key for the question, the same for every judge that answers it. One outcome grades them all."""
    version: Name | None = None
    """Your own name for your prompt or release. Change it when they change: each has its own record."""
    metadata: Metadata | None = None
    """Any JSON object. Hit rates can be split by its keys."""


class _QuestionFields(_FilingFields):
    """The fields that `decide` and `record` share."""

    optionA: Label | None = None
    """The first of two options. Send it with optionB, or send `options` instead."""
    optionB: Label | None = None
    """The second of two options."""
    options: Options | None = None
    """2 to 1,000 options, each a string or {id, description}. A language model judge takes up to 26."""

    @property
    def offered(self) -> tuple[Option, ...]:
        if self.optionA is not None and self.optionB is not None:
            return lettered([self.optionA, self.optionB])
        return tuple(self.options or ())

    def _check_options(self) -> None:
        if (self.optionA is None) != (self.optionB is None):
            raise ValueError("optionA and optionB must be sent together")
        if self.options is not None:
            if self.optionA is not None:
                raise ValueError("Send optionA and optionB, or options, but not both")
            if len({fold(option.id) for option in self.options}) < len(self.options):
                raise ValueError("options must have different ids")


class DecideRequest(_QuestionFields):
    """A question for the judge."""

    task: Text
    """The question, with all the context needed to answer it. The judge sees only this and the options."""
    rationale: Flag = True
    """Set to false to skip the explanation, which is faster and cheaper."""

    @property
    def question(self) -> Question:
        return Question(self.task, self.offered)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_options()
        offered = self.offered
        if not offered:
            raise ValueError("Send optionA and optionB, or options")
        if not self.task.strip():
            raise ValueError("task must not be empty")
        if not all(option.description.strip() for option in offered):
            raise ValueError("An option must not be empty")
        _check_size([self.task, *(option.description for option in offered)])
        return self


class AnswerRequest(_FilingFields):
    """A task for the language model to answer in its own words."""

    task: Text
    """The question, with all the context needed to answer it. The model sees only this."""
    samples: Annotated[int, Field(strict=True, ge=1, le=limits.SAMPLES)] = 4
    """How many other answers to draw. Each is one more call to the model."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.task.strip():
            raise ValueError("task must not be empty")
        _check_size([self.task])
        return self


class RecordRequest(_QuestionFields):
    """A decision made elsewhere: a choice or a free-text answer, with or without a score."""

    confidence: Score | None = None
    """The probability claimed for the choice, from 0 to 1."""
    separation: Score | None = None
    """How far the choice stands ahead of the runner-up, from 0 to 1."""
    probabilities: _Probabilities | None = None
    """One for each option, in order, summing to 1. Or by name, {"joy": 0.7, "fear": 0.3}, or as {label, score}."""
    judge: Name | None = None
    """The model and prompt version that chose. Without it the decision can never earn `auto`."""
    signal: Literal[Signal, "agreement", "sequence"] | None = None
    """Where the score came from."""
    task: Text | None = None
    """The question that was answered."""
    choice: Label | None = None
    """What was chosen: an option's id, text or letter, or any label when there are no options."""
    rationale: Text | None = None
    decided_at: Time | None = None
    """When it was decided, if not now."""
    trace: Name | None = None
    """An id shared by the steps of one run of an agent."""
    step: _Count | None = None
    """This decision's place in its trace."""
    answer: Text | None = None
    """A free-text answer, in place of options and a choice."""
    samples: Annotated[list[Text], Field(min_length=1, max_length=limits.SAMPLES)] | None = None
    """Other answers to the same task. How far they agree with the answer is its score, unless you send one."""
    logprobs: Annotated[list[_Logprob], Field(min_length=1, max_length=limits.LOGPROBS)] | None = None
    """The natural logarithm of the probability of each token of the answer. They give a score, and are not stored."""
    hedged: Flag | None = None
    """Whether the answer voices doubt. By default its words decide."""
    abstained: Flag | None = None
    """Whether the answer declines the task. By default its words decide."""
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    latency_ms: _Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _list_probabilities(cls, value: object) -> object:
        return with_listed_probabilities(value)

    @property
    def index_of_choice_by_id(self) -> int | None:
        """The option whose id, as the caller sent it, is exactly `choice`. An export names its choice so."""
        options = self.options or []
        index = next((index for index, option in enumerate(options) if option.id == self.choice), None)
        return index if index is not None and all("id" in option.model_fields_set for option in options) else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_options()
        offered = self.offered
        if self.probabilities is not None:
            if offered and len(self.probabilities) != len(offered):
                raise ValueError(
                    f"probabilities has {len(self.probabilities)} values, but there are {len(offered)} options"
                )
            total = math.fsum(self.probabilities)
            if abs(total - 1) > _SUM_TOLERANCE:
                raise ValueError(f"probabilities must sum to 1, but they sum to {total:.4g}")
        self._check_answer()
        if self.choice is not None and not offered and len(self.choice) > limits.NAME_CHARACTERS:
            raise ValueError(f"choice is past the limit of {limits.NAME_CHARACTERS} characters for a label")
        if offered or self.task or self.rationale or self.answer is not None:
            texts = [self.task, self.rationale, self.answer, *(self.samples or ())]
            _check_size([*texts, *(option.description for option in offered)])
        return self

    def _check_answer(self) -> None:
        scored = self.confidence is not None or self.separation is not None or self.probabilities is not None
        if self.answer is None:
            for name in ("samples", "logprobs", "hedged", "abstained"):
                if getattr(self, name) is not None:
                    raise ValueError(f"{name} needs an answer")
            if not scored and self.choice is None and self.task is None and self.judge is None:
                raise ValueError(
                    "Send confidence, separation or probabilities, or else an answer, choice, task or judge"
                )
        elif self.offered or self.choice is not None or self.probabilities is not None:
            raise ValueError("answer is free text, so send it without options, choice and probabilities")
        source = {"agreement": self.samples, "sequence": self.logprobs}.get(self.signal or "")
        if self.signal is not None and not scored and source is None:
            raise ValueError("signal needs a score: confidence, samples for agreement, or logprobs for sequence")


class Keyed(Request):
    """A request about one decision."""

    job_id: Name | None = None
    """The id that decide or record returned. Send this or ref."""
    ref: Name | None = None
    """Your own id for the decision, if you gave it one."""

    def _check_key(self) -> None:
        if self.job_id is None and self.ref is None:
            raise ValueError("Send job_id or ref")


class OutcomeRequest(Keyed):
    """What happened, as one of correct, best and void."""

    item: Name | None = None
    """Your own key for the question, in place of job_id and ref. The outcome grades every decision on it."""
    correct: Flag | None = None
    """Whether the choice was right as proposed, before anyone mended it."""
    best: Label | None = None
    """The right answer: an option's id, text or letter."""
    void: Flag | None = None
    """True when nobody will ever know."""
    occurred_at: Time | None = None
    settles_at: Time | None = None
    """The outcome stays pending until this time, and a later outcome replaces it."""
    note: Annotated[Text, Field(max_length=limits.NOTE_CHARACTERS)] | None = None
    correction: Flag = False
    """True to replace an earlier outcome that differs. The earlier one stays in the history."""
    id: Name | None = None
    """Your own id for this report, new for each and the same in a retry. A retry then never undoes a later report."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.job_id is None and self.ref is None and self.item is None:
            raise ValueError("Send job_id or ref, or else item")
        if (self.correct is not None) + (self.best is not None) + bool(self.void) != 1:
            raise ValueError("Send exactly one of correct, best and void: true")
        if self.best is not None:
            if not self.best.strip():
                raise ValueError("best must not be empty")
            if len(self.best.encode()) > limits.TEXT_BYTES:
                raise TooLarge(f"best is past the limit of {limits.TEXT_BYTES // limits.MIB} MiB of text.")
        return self


class OutcomeRules(Request):
    """How a batch of outcomes treats what does not fit."""

    unmatched: Literal["hold", "skip"] = "hold"
    """What to do with an outcome for an unknown decision."""
    on_conflict: Literal["reject", "latest"] = "reject"
    """`latest` lets the outcome with the later occurred_at stand."""


class ActionRequest(Keyed):
    """What was done with a decision."""

    taken: Taken

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_key()
        return self
