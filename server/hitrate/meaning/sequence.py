"""The `sequence` score of an answer, from its tokens' log-probabilities."""

import math
from collections.abc import Sequence

from hitrate.domain.errors import Invalid
from hitrate.domain.question import DECIMALS

# Providers round, and report a certain token as slightly above zero.
_ROUNDING = 1e-4


def sequence_score(logprobs: Sequence[float]) -> float:
    """Return `exp(mean(logprobs))`, the geometric mean of the tokens' probabilities, from 0 to 1."""
    if not logprobs:
        raise Invalid("logprobs is empty. Send one number for each token of the answer, or leave it out.")
    for index, value in enumerate(logprobs):
        if math.isnan(value) or value > _ROUNDING:
            raise Invalid(f"logprobs[{index}] must be 0 or less. Send the natural logarithm of each probability.")
    return round(math.exp(math.fsum(min(value, 0) / len(logprobs) for value in logprobs)), DECIMALS)
