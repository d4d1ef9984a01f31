"""Scores that are not written from 0 to 1."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from hitrate.domain.errors import Invalid
from hitrate.files.import_models import FileOptions, LinearScale

_PERCENT = LinearScale(100)
_RATING_TOP = 10
_SAMPLED_SCORES = 1_000
_NOT_A_SCORE = "is not a number from 0 to 1"


def read_scale(text: str) -> LinearScale:
    """The scale that `--scale` names."""
    top = plain_number(text)
    if top is None or not 1 <= top < math.inf:
        raise Invalid("--scale takes the score that stands for certainty, such as 10 for ratings out of ten.")
    return LinearScale(top)


def plain_number(text: str) -> float | None:
    """The number in a cell that has no percent sign."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def read_score(text: str, options: FileOptions) -> float:
    """The probability that a cell stands for. Raises `ValueError` with the rest of a sentence."""
    scale, number = _scale_of(options), text.strip()
    if number.endswith("%"):
        scale, number = _PERCENT, number[:-1]
    score = plain_number(number)
    if scale is not None:
        if score is None or not 0 <= score <= scale.top:
            raise ValueError(f"is not a {'percentage' if scale == _PERCENT else 'number'} from 0 to {scale.top:g}")
        # 70.1 / 100 is not the float nearest to 0.701, and a score on an edge would change bins.
        return float(Decimal(number.replace(",", ".")) / Decimal(str(scale.top)))
    if score is None:
        raise ValueError(f"{_NOT_A_SCORE}, such as 0.85 or 85%")
    if not 0 <= score <= 1:
        raise ValueError(f"{_NOT_A_SCORE}. {_advice(score)}" if 1 < score < math.inf else _NOT_A_SCORE)
    return score


def check_scale(scores: Iterator[float], options: FileOptions) -> None:
    """Refuse a file whose scores are on another scale. Row by row, 1 out of 10 would pass for certainty."""
    scale = _scale_of(options)
    top = 1 if scale is None else scale.top
    # 0 and 1 are on every scale.
    scores = (score for score in scores if 0 < score < math.inf and score != 1)
    sample = list(islice(scores, _SAMPLED_SCORES))
    large = [score for score in sample if score > top]
    if large and len(large) > (max(1, len(sample) - len(large)) if scale is None else max(1, len(sample) // 20)):
        raise Invalid(f"Scores run from 0 to {top:g}, but the file's are like {max(large):g}. {_advice(max(large))}.")
    highest = max(sample, default=0)
    if top == 1 or not highest:
        return
    enough = _RATING_TOP if options.percent else 1
    while highest <= enough and (score := next(scores, None)) is not None:
        highest = max(highest, score)
    if highest < 1:
        flag = "--percent" if options.percent else "--scale"
        raise Invalid(f"No score is above 1, so the file holds fractions already. Leave {flag} off.")
    if highest <= enough:
        raise Invalid(
            f"No score is above {_RATING_TOP}, so they look like ratings. In place of --percent, name the top of "
            "their scale, as in --scale 10. If they are percentages, that is --scale 100."
        )


def _scale_of(options: FileOptions) -> LinearScale | None:
    return _PERCENT if options.percent else options.scale


def _advice(score: float) -> str:
    if score <= _RATING_TOP:
        return "For ratings, name the top of their scale, as in --scale 10"
    if score <= _PERCENT.top:
        return "For percentages, add --percent. For another scale, name its top with --scale"
    return "Name the top of the scale with --scale"
