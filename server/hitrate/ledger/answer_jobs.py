"""The work of a job whose language model writes the answer."""

from dataclasses import dataclass

from hitrate.domain.decisions import set_scores
from hitrate.domain.errors import BadSettings
from hitrate.domain.free_text import Assessment, take_answer
from hitrate.domain.requests import RecordRequest
from hitrate.domain.rows import Decision, Details
from hitrate.judges.answer_writer import Written, write_answers
from hitrate.judges.plans import LEARNED
from hitrate.judges.protocol import Judge
from hitrate.judges.registry import Judges
from hitrate.settings import Settings


@dataclass(frozen=True, slots=True)
class AssessedAnswer:
    written: Written
    assessment: Assessment


def agreement_judge(judges: Judges, settings: Settings, category: str) -> Judge | None:
    """Return the judge that compares a category's answers, or `None` where the small model does."""
    reference = settings.categories[category].agreement_judge if category in settings.categories else None
    return None if reference is None else judges.get(reference)


def check_agreement_judges(judges: Judges, settings: Settings) -> None:
    """Raise `BadSettings` if a category's `agreement_judge` is not a judge that can compare texts."""
    for name, category in settings.categories.items():
        if category.agreement_judge and judges.plan(category.agreement_judge).models[0].provider == LEARNED:
            raise BadSettings(f"The agreement_judge of the category {name} must be a language model.")


def write_and_assess(judges: Judges, settings: Settings, category: str, task: str, samples: int) -> AssessedAnswer:
    """Have the category's judge write an answer and its samples, and score their agreement."""
    from hitrate.meaning.assessment import assess

    plan = judges.plan(judges.config.by_category.get(category, judges.config.default))
    written = write_answers(judges.for_category(category), task, samples, plan.models[0].config.extra_body)
    request = RecordRequest.model_construct(task=task, answer=written.answer, samples=written.samples)
    return AssessedAnswer(written, assess(request, agreement_judge(judges, settings, category)))


def take_written(row: Decision, details: Details, result: AssessedAnswer) -> None:
    """Fill a running decision from the answer that was written for it, and mark it as done."""
    written = result.written
    row.judge, details.judging = written.judge, written.judging.model_dump()
    details.input_tokens, details.output_tokens = written.judging.input_tokens, written.judging.output_tokens
    set_scores(row, None, None)
    take_answer(row, details, written.answer, written.samples, result.assessment)
