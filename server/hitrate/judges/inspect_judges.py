"""Looking at the judges themselves. None of this needs the database."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hitrate.domain.errors import JudgeUnavailable
from hitrate.domain.examples import SIMILARITY
from hitrate.domain.judge_config import JudgesConfig, JudgeView
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.judges.local import files
from hitrate.judges.probe import ProbeListener, probe
from hitrate.judges.probe_models import Probe
from hitrate.judges.registry import Judges


def list_judges(config: JudgesConfig) -> list[JudgeView]:
    """Describe the configured judges, the default first. No model is loaded and no provider is asked."""
    with closing(Judges(config)) as judges:
        return [_view(judges, reference) for reference in config.references]


def probe_judge(config: JudgesConfig, reference: str | None, progress: ProbeListener) -> Probe:
    with closing(Judges(config)) as judges:
        return probe(judges.get(reference or config.default), progress)


def pull_models(config: JudgesConfig, reference: str | None) -> Iterator[tuple[str, Path]]:
    """Download the local models of one judge, or else of all. Yields each one's name and folder."""
    references = [reference] if reference else config.references
    with closing(Judges(config)) as judges:
        plans = [judges.plan(name) for name in references]
        learned = [judge for judge in map(judges.get, references) if isinstance(judge, LearnedJudge)]
    for embedder in dict.fromkeys(judge.embedder for judge in learned):
        yield embedder.source, embedder.locate()
    for source in dict.fromkeys(
        model_plan.model for plan in plans for model_plan in plan.models if model_plan.provider == "local"
    ):
        files.check_installed()
        yield source, files.locate(source)


def _view(judges: Judges, reference: str) -> JudgeView:
    plan, config = judges.plan(reference), judges.config
    problem, downloads = None, []
    judge = judges.get(reference)
    try:
        judge.check()
    except JudgeUnavailable as error:
        problem = error.message
    else:
        downloads = [
            model_plan.model
            for model_plan in plan.models
            if model_plan.provider == "local" and not files.find(model_plan.model)
        ]
        if isinstance(judge, LearnedJudge) and not judge.embedder.find():
            downloads = [judge.embedder.source]
    return JudgeView(
        reference=reference,
        name=plan.name,
        default=reference == config.default,
        categories=[
            category for category in config.by_category | config.shadows if reference in config.asked_in(category)
        ],
        models=[model_plan.name for model_plan in plan.models],
        hosts=list(dict.fromkeys(model_plan.host for model_plan in plan.models if model_plan.host)),
        signal=SIMILARITY if isinstance(judge, LearnedJudge) else plan.signal,
        problem=problem,
        downloads=downloads,
    )
