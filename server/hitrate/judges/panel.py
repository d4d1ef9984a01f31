"""How the answers of a panel's members combine."""

from collections.abc import Sequence
from math import fsum, log

from hitrate.domain.verdict import Judging, Member
from hitrate.judges.rotations import average


def weigh(members: Sequence[Member]) -> Judging:
    """Split the entropy H of the members' average into the part between them and the part within each.

    doubt = mean H(member) / log(options)
    disagreement = (H(average) − mean H(member)) / log(min(options, members))

    Each divisor is the most that its numerator can be, so both run from 0 to 1.
    """
    rows = [member.probabilities for member in members]
    within = fsum(map(_entropy, rows)) / len(rows)
    between = _entropy(average(rows)) - within
    return Judging(
        members=list(members),
        doubt=_clamp(within / log(len(rows[0]))),
        disagreement=_clamp(between / log(min(len(rows[0]), len(rows)))),
    )


def _entropy(probabilities: Sequence[float]) -> float:
    return -fsum(probability * log(probability) for probability in probabilities if probability > 0)


def _clamp(share: float) -> float:
    return min(1.0, max(0.0, share))
