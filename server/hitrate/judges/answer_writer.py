"""Has a judge's language model write an answer to a task, and sample others."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hitrate.domain import limits
from hitrate.domain.decisions import storable
from hitrate.domain.errors import Invalid, JudgeFailed
from hitrate.domain.verdict import Judging
from hitrate.judges.chat import Ask, BadReply, Completion
from hitrate.judges.concurrently import map_concurrently
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.meter import Meter
from hitrate.judges.protocol import Judge

if TYPE_CHECKING:
    from hitrate.judges.model_judge import ModelJudge

_SYSTEM = "Answer the task directly and briefly, in its language. If you do not know the answer, say so."
_MOST_TOKENS = 512
_SAMPLE_TEMPERATURE = 1.0


@dataclass(frozen=True, slots=True)
class Written:
    judge: str
    """The model's name, with a fingerprint of how it was asked."""
    answer: str
    samples: list[str]
    judging: Judging


def as_writer(judge: Judge) -> "ModelJudge":
    """Return the judge if it is one language model, and else raise `Invalid`."""
    from hitrate.judges.model_judge import ModelJudge

    if not isinstance(judge, ModelJudge) or len(judge.scorers) != 1:
        raise Invalid(f"The judge {judge.name} cannot write an answer. Give the category one language model.")
    return judge


def write_answers(judge: Judge, task: str, samples: int, extra_body: object) -> Written:
    """Ask for the likeliest answer, and then for `samples` that are drawn at random. `extra_body` is fingerprinted."""
    from hitrate.judges import prompts, replies

    writer, meter = as_writer(judge), Meter()
    writer.check()
    [scorer] = writer.scorers
    with writer.provider_memory.approach() as approach:
        # What is refused here must not change how the judge scores options.
        quirks = approach.quirks[0].model_copy()

    def ask(temperature: float) -> tuple[str, Completion]:
        def read(completion: Completion) -> str:
            if completion.cut_off and not temperature:
                raise BadReply(f"the answer was cut off at {_MOST_TOKENS} tokens")
            return storable(replies.read_text(completion))[: limits.COMPARED_CHARACTERS]

        return scorer.retrier.ask(Ask(_SYSTEM, prompts.quote(task), _MOST_TOKENS, temperature), read, meter, quirks)

    answer, first = ask(0.0)
    drawn = map_concurrently(ask, [_SAMPLE_TEMPERATURE] * samples)
    if any(completion.model != first.model for _, completion in drawn):
        raise JudgeFailed(f"{judge.name} was answered by different models within one decision. Send it again.")
    asked = (_SYSTEM, first.temperature, drawn[0][1].temperature, samples, extra_body)
    name = fingerprinted(scorer.name, first.model, asked)
    return Written(name, answer, [text for text, _ in drawn], meter.stamp(Judging()))
