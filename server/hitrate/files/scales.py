"""Scores that are not written from 0 to 1."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import fold
from hitrate.files.import_models import BadCell, FileOptions, LinearScale, NamedScale

ROUNDING_ERROR = 1e-4
"""How far past 0 or 1 the arithmetic of a model may leave a probability."""
_NAMED_SCALES: dict[str, NamedScale] = {"log": "log", "logit": "logit", "sum": "sum"}
_SCALE, _WORDS, _AS_PERCENT = OptionHint("scale"), OptionHint("words"), OptionHint("percent")
_FOR_WORDS = ("Give a word its score with ", _WORDS, ", or name it with ", OptionHint("missing"))
_PERCENT = LinearScale(100)
_RATING_TOP = 10
_SAMPLED_SCORES = 1_000
_NOT_A_SCORE = "is not a number from 0 to 1"


def read_scale(text: str) -> LinearScale | NamedScale:
    """The scale that `--scale` names."""
    if (name := text.strip().lower()) in _NAMED_SCALES:
        return _NAMED_SCALES[name]
    top = plain_number(text)
    if top is None or not 1 <= top < math.inf:
        raise Invalid(_SCALE, " takes log, logit, sum, or the score that stands for certainty, such as 10 for ratings.")
    return LinearScale(top)


def read_words(given: Iterable[str]) -> dict[str, float]:
    """Parse texts such as `high=0.9,low=0.3` into the score that each word stands for."""
    words = {}
    for pair in (pair for text in given for pair in text.split(",")):
        word, _, number = pair.rpartition("=")
        score = plain_number(number)
        if not word.strip() or score is None or not 0 <= score <= 1:
            raise Invalid(_WORDS, " takes words with their scores from 0 to 1, such as high=0.9,low=0.3.")
        if fold(word) in words:
            raise Invalid(_WORDS, f" names {word.strip()!r} twice.")
        words[fold(word)] = score
    return words


def plain_number(text: str) -> float | None:
    """The number in a cell that has no percent sign."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def read_score(text: str, options: FileOptions) -> float:
    """The probability that a cell stands for. Raises `ValueError` with the rest of a sentence."""
    scale, number = _scale_of(options), text.strip()
    for word, meaning in options.words.items():
        if fold(word) == fold(number):
            return meaning
    if scale == "sum":
        raise BadCell("is one score, and ", OptionHint("scale", "sum"), " needs one for each option")
    if isinstance(scale, str):
        return _from_log(_number(number), scale)
    if number.endswith("%"):
        scale, number = _PERCENT, number[:-1]
    score = plain_number(number)
    if scale is not None:
        if score is None or not 0 <= score <= scale.top:
            raise ValueError(f"is not a {'percentage' if scale == _PERCENT else 'number'} from 0 to {scale.top:g}")
        # 70.1 / 100 is not the float nearest to 0.701, and a score on an edge would change bins.
        return float(Decimal(number.replace(",", ".")) / Decimal(str(scale.top)))
    if score is None:
        raise BadCell(f"{_NOT_A_SCORE}, such as 0.85 or 85%. ", *_FOR_WORDS)
    if math.isnan(score):
        raise BadCell(f"{_NOT_A_SCORE}. To skip such rows, add ", OptionHint("missing", number))
    if not -ROUNDING_ERROR <= score <= 1 + ROUNDING_ERROR:
        raise BadCell(f"{_NOT_A_SCORE}. ", *_advice(score)) if math.isfinite(score) else ValueError(_NOT_A_SCORE)
    return min(max(score, 0.0), 1.0)


def read_scores(texts: Sequence[str], options: FileOptions) -> list[float]:
    """The probabilities that a score for each option stands for. Raises `ValueError` with the rest of a sentence."""
    if not isinstance(options.scale, str):
        return [read_score(text, options) for text in texts]
    if options.scale == "sum":
        return _shares([_number(text) for text in texts])
    logarithms = [_number(text) for text in texts]
    highest = max(logarithms, default=0)
    if math.isinf(highest):
        raise ValueError("is infinite")
    weights = [math.exp(logarithm - highest) for logarithm in logarithms]
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def _shares(weights: Sequence[float]) -> list[float]:
    if any(not 0 <= weight < math.inf for weight in weights):
        raise ValueError("is negative or infinite")
    if not (highest := max(weights, default=1)):
        raise ValueError("is 0, as are all the others")
    # Dividing first keeps the sum from overflowing.
    total = math.fsum(weight / highest for weight in weights)
    return [weight / highest / total for weight in weights]


def _number(text: str) -> float:
    number = plain_number(text)
    if number is None or math.isnan(number):
        raise ValueError("is not a number")
    return number


def _from_log(number: float, scale: NamedScale) -> float:
    if scale == "logit":
        odds = math.exp(-abs(number))
        return (1 if number >= 0 else odds) / (1 + odds)
    if number > ROUNDING_ERROR:
        raise BadCell(
            "is above 0, so it is not the logarithm of a probability. For log-odds, use ", OptionHint("scale", "logit")
        )
    return math.exp(min(number, 0))


def check_scale(scores: Iterator[float], options: FileOptions) -> None:
    """Refuse a file whose scores are on another scale. Row by row, 1 out of 10 would pass for certainty."""
    scale = _scale_of(options)
    if isinstance(scale, str) or options.words:
        return
    top = 1 if scale is None else scale.top
    # 0 and 1 are on every scale.
    scores = (s for s in scores if math.isfinite(s) and not (-ROUNDING_ERROR <= s <= 0 or 1 <= s <= 1 + ROUNDING_ERROR))
    sample = list(islice(scores, _SAMPLED_SCORES))
    # One number below 0, however often it comes, is more likely a mark for a score that is missing.
    if len(negative := {score for score in sample if score < 0}) > max(1, len(sample) // 20):
        raise Invalid(f"Scores run from 0 to {top:g}, but these are like {min(negative):g}. ", *_advice(-1), ".")
    sample = [score for score in sample if score > 0]
    large = [score for score in sample if score > top]
    if large and len(large) > (max(1, len(sample) - len(large)) if scale is None else max(1, len(sample) // 20)):
        raise Invalid(f"Scores run from 0 to {top:g}, but these are like {max(large):g}. ", *_advice(max(large)), ".")
    highest = max(sample, default=0)
    if top == 1 or not highest:
        return
    enough = _RATING_TOP if options.percent else 1
    while highest <= enough and (score := next(scores, None)) is not None:
        highest = max(highest, score)
    if highest < 1:
        flag = _AS_PERCENT if options.percent else _SCALE
        raise Invalid("No score is above 1, so the file holds fractions already. Leave ", flag, " off.")
    if highest <= enough:
        raise Invalid(
            f"No score is above {_RATING_TOP}, so they look like ratings. In place of ",
            _AS_PERCENT,
            ", name the top of their scale, as in ",
            OptionHint("scale", "10"),
            ". If they are percentages, that is ",
            OptionHint("scale", "100"),
            ".",
        )


def _scale_of(options: FileOptions) -> LinearScale | NamedScale | None:
    return _PERCENT if options.percent else options.scale


def _advice(score: float) -> list[str | OptionHint]:
    if score < 0:
        return [
            "For log-probabilities, add ",
            OptionHint("scale", "log"),
            ", and for logits ",
            OptionHint("scale", "logit"),
        ]
    if score <= _RATING_TOP:
        return ["For ratings, name the top of their scale, as in ", OptionHint("scale", "10")]
    if score <= _PERCENT.top:
        return ["For percentages, add ", _AS_PERCENT, ". For another scale, name its top with ", _SCALE]
    return ["Name the top of the scale with ", _SCALE]
