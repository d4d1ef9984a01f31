"""Groups an answer and its samples by meaning, and scores how far the samples agree with the answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hitrate.domain import limits
from hitrate.domain.errors import Invalid, TooLarge
from hitrate.domain.question import DECIMALS
from hitrate.judges.embedding import shared_embedder
from hitrate.judges.protocol import Judge
from hitrate.meaning.comparers import Comparer, Embeds, JudgeComparer, ModelComparer, check_lengths
from hitrate.meaning.reading import Reader, Reading
from hitrate.meaning.similarity import SAME_FROM
from hitrate.meaning.stance import Stance

MOST_SAMPLES = limits.SAMPLES
_SCORE_DECIMALS = 4  # The model's last digits differ between processors.


@dataclass(frozen=True, slots=True)
class Agreement:
    """How an answer and its samples fall into meanings. It holds no user's text."""

    score: float | None
    """The mean of how surely each sample means what the answer does, from 0 to 1. An abstention agrees with nothing.

    It is `None` if the stance is `unknown`, since the same words five times may be five abstentions.
    """
    groups: list[int]
    """The group of the answer, which is 0, and then of each sample. Each abstention is a group of its own."""
    entropy: float
    """`−Σ p ln p` over the groups' shares, in nats."""
    stance: Stance
    """The answer's."""


def score_agreement(
    task: str, answer: str, samples: Sequence[str], *, judge: Judge | None = None, embedder: Embeds | None = None
) -> Agreement:
    """Group the texts with the judge if one is given, and else with the small model. It blocks while either works."""
    if not samples:
        raise Invalid("samples is empty. Send other answers to the same task, or leave it out.")
    if len(samples) > MOST_SAMPLES:
        raise TooLarge(f"An answer may have {MOST_SAMPLES} samples, and this has {len(samples):,}. Send fewer.")
    check_lengths([answer, *samples])
    comparer: Comparer = JudgeComparer(judge, task) if judge else ModelComparer(embedder or shared_embedder())
    reader = Reader(task)
    readings = [reader.read(text) for text in (answer, *samples)]
    stance = comparer.stance(readings[0])
    answering = [at for at, reading in enumerate(readings) if (reading.stance if at else stance) != "abstained"]
    leaders, with_answer = _find_leaders(comparer, readings, answering)
    numbers = {leader: number for number, leader in enumerate(dict.fromkeys(leaders))}
    shares = [leaders.count(leader) / len(leaders) for leader in numbers]
    return Agreement(
        score=None if stance == "unknown" else round(with_answer / len(samples), _SCORE_DECIMALS),
        groups=[numbers[leader] for leader in leaders],
        entropy=round(sum(share * math.log(1 / share) for share in shares), DECIMALS),
        stance=stance,
    )


def _find_leaders(comparer: Comparer, readings: list[Reading], waiting: list[int]) -> tuple[list[int], float]:
    """Return the first text of each text's group, and the sum of the samples' sameness with the answer."""
    leaders = list(range(len(readings)))
    with_answer = 0.0
    while waiting:
        leader, *rest = waiting
        sameness = comparer.sameness(readings[leader], [readings[at] for at in rest])
        members: list[Reading] = []
        waiting = []
        for at, same in zip(rest, sameness, strict=True):
            # A vague leader agrees with texts that contradict each other.
            if same >= SAME_FROM and not any(comparer.contradict(readings[at], member) for member in members):
                leaders[at] = leader
                members.append(readings[at])
            else:
                waiting.append(at)
        if leader == 0:
            with_answer = sum(sameness)
    return leaders, with_answer
