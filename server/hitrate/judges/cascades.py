"""The members of a category's cascade, and the names that keep their records apart."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from hitrate.domain import limits
from hitrate.domain.errors import BadSettings
from hitrate.domain.judge_config import JudgesConfig
from hitrate.judges.fingerprint import DIGITS, fingerprinted
from hitrate.judges.plans import LEARNED, Plan

CASCADE = "cascade"
_PATH_CHARACTERS = limits.NAME_CHARACTERS - len(f"{CASCADE}:@") - DIGITS


class Member(NamedTuple):
    reference: str
    name: str
    """What its rows are filed under, before the fingerprint: its own name after those of the members before it."""
    earlier: list[list[str]]
    """How those measure, which decides the questions that reach it."""

    def judge(self, alone: str) -> str:
        """Return its full name in the cascade, given its full name alone."""
        return fingerprinted(self.name, self.earlier, alone)


def members_of(config: JudgesConfig, plan_of: Callable[[str], Plan], category: str) -> list[Member]:
    """List the members of the category's cascade in order. It is empty if the category has none."""
    references = config.cascades.get(category, [])
    plans = [plan_of(reference) for reference in references]
    return [
        Member(
            reference,
            f"{CASCADE}:{'>'.join(plan.name for plan in plans[: place + 1])[-_PATH_CHARACTERS:]}",
            [_measurement(plan) for plan in plans[:place]],
        )
        for place, reference in enumerate(references)
    ]


def place_in_cascade(judge: str) -> int:
    """Return how many members a judge's name shows before it. It is 0 for a first member, and for a judge alone."""
    return judge.count(">") if judge.startswith(f"{CASCADE}:") else 0


def check_lineups(config: JudgesConfig, plans: Mapping[str, Plan]) -> None:
    """Raise `BadSettings` if a category's cascade and shadows have a judge twice, or two judges that learn."""
    for category in config.cascades | config.shadows:
        asked = [plans[reference] for reference in config.asked_in(category)]
        members = len(config.cascades.get(category, ()))
        # A member may be a shadow too, since that is how it earns a record alone.
        for part in (asked[:members], asked[members:]):
            if len({tuple(_measurement(plan)) for plan in part}) < len(part):
                raise BadSettings(f"The category {category} would ask one judge twice. Check its cascade and shadow.")
        if sum(plan.models[0].provider == LEARNED for plan in asked) > 1:
            raise BadSettings(f"The category {category} may have one learned judge, among its judges and its shadows.")


def _measurement(plan: Plan) -> list[str]:
    return [plan.name, plan.signal or "", *sorted(model.measurement for model in plan.models)]
