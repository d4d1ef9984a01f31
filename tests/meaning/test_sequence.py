import math

import pytest

from hitrate.domain.errors import Invalid
from hitrate.meaning.sequence import sequence_score


@pytest.mark.parametrize(
    ("logprobs", "score"),
    [([math.log(0.9), math.log(0.4)], 0.6), ([math.log(0.5)] * 5000, 0.5), ([1e-7], 1), ([0, -math.inf], 0)],
)
def test_the_score_is_the_geometric_mean_of_the_probabilities(logprobs, score):
    assert sequence_score(logprobs) == score


@pytest.mark.parametrize("logprobs", [[], [0.9], [math.nan], [-1, math.inf]])
def test_what_is_not_a_log_probability_is_refused(logprobs):
    with pytest.raises(Invalid, match="logprobs"):
        sequence_score(logprobs)
