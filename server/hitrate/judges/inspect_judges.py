"""Looking at the judges themselves. None of this needs the database."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hitrate.domain.errors import JudgeUnavailable
from hitrate.domain.judge_config import JudgesConfig, JudgeView
from hitrate.judges.local import files
from hitrate.judges.probe import Progress, probe
from hitrate.judges.probe_models import Probe
from hitrate.judges.registry import Judges


def list_judges(config: JudgesConfig) -> list[JudgeView]:
    """The default judge first. No model is loaded and no provider is asked."""
    with closing(Judges(config)) as judges:
        return [_view(judges, reference) for reference in config.references]


def probe_judge(config: JudgesConfig, reference: str | None, progress: Progress) -> Probe:
    with closing(Judges(config)) as judges:
        return probe(judges.get(reference or config.default), progress)


def pull_models(config: JudgesConfig, reference: str | None) -> Iterator[tuple[str, Path]]:
    """Download the local models of one judge, or else of all. Yields each one's name and folder."""
    with closing(Judges(config)) as judges:
        plans = [judges.plan(each) for each in ([reference] if reference else config.references)]
    for source in dict.fromkeys(each.model for plan in plans for each in plan.models if each.provider == "local"):
        files.check_installed()
        yield source, files.locate(source)


def _view(judges: Judges, reference: str) -> JudgeView:
    plan, config = judges.plan(reference), judges.config
    problem, downloads = None, []
    try:
        judges.get(reference).check()
    except JudgeUnavailable as error:
        problem = error.message
    else:
        downloads = [each.model for each in plan.models if each.provider == "local" and not files.find(each.model)]
    return JudgeView(
        reference=reference,
        name=plan.name,
        default=reference == config.default,
        categories=[category for category, judge in config.by_category.items() if judge == reference],
        models=[each.name for each in plan.models],
        hosts=list(dict.fromkeys(each.host for each in plan.models if each.host)),
        signal=plan.signal,
        problem=problem,
        downloads=downloads,
    )
