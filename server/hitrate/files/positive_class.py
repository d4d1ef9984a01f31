"""Files of two classes, whose score is the chance of one class rather than of the choice."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import comparable, find_option
from hitrate.domain.requests import RecordRequest
from hitrate.files.import_models import FileRow
from hitrate.files.label_checks import AS_WRITTEN, opposite, shown_labels

_POSITIVE = OptionHint("positive")
_BOTH_CLASSES = OptionHint("set", """'options=["spam","ham"]'""")
_FEWEST_ROWS = 4
_ENOUGH_OF_EACH = 500
_ENOUGH_WITHOUT_CHOICES = 20_000
_MOST_LABELS = 10
_NEARLY_ALL = 0.9


@dataclass(slots=True)
class _Scores:
    """The confidences that came with one choice."""

    count: int = 0
    under_half: int = 0
    lowest: float = 1
    highest: float = 0

    def add(self, score: float) -> None:
        self.count += 1
        self.under_half += score < 0.5
        self.lowest, self.highest = min(self.lowest, score), max(self.highest, score)

    @property
    def share_under_half(self) -> float:
        return self.under_half / self.count


def check_scores_are_of_choices(rows: Iterable[FileRow]) -> None:
    """Refuse a file of two classes in which one class is chosen just when the score is low, or none is chosen."""
    classes: Counter[str] = Counter()
    chosen: dict[str, _Scores] = {}
    for row in rows:
        record = row.record
        if record is None:
            continue
        if record.confidence is None or record.probabilities or record.answer is not None or len(record.offered) > 2:
            return
        classes.update(map(comparable, _labels(row, record)))
        if len(classes) > _MOST_LABELS or len(chosen) > 2:
            return
        if record.choice is not None:
            chosen.setdefault(comparable(_as_class(record, record.choice)), _Scores()).add(record.confidence)
            if len(chosen) == 2 and all(scores.count >= _ENOUGH_OF_EACH for scores in chosen.values()):
                break
        elif not chosen and len(classes) > 1 and classes.total() >= _ENOUGH_WITHOUT_CHOICES:
            break
    # A few stray labels, such as NA, make no third class.
    two_classes = len(classes) > 1 and sum(n for _, n in classes.most_common(2)) >= _NEARLY_ALL * classes.total()
    if two_classes and len(chosen) <= 2 and (not chosen or _follows_the_score(list(chosen.values()))):
        raise Invalid(
            "confidence seems to be the chance of one class of two, not of the choice that was made. "
            "Name that class, as in ",
            OptionHint("positive", "1"),
            ". ",
            *AS_WRITTEN,
        )


def _follows_the_score(chosen: list[_Scores]) -> bool:
    if sum(scores.count for scores in chosen) < _FEWEST_ROWS:
        return False
    low, *others = sorted(chosen, key=lambda scores: (-scores.share_under_half, scores.highest))
    if not others:
        return low.share_under_half >= _NEARLY_ALL
    [high] = others
    if low.highest <= high.lowest and low.lowest < min(0.5, high.highest):
        return True
    return low.share_under_half >= _NEARLY_ALL and high.share_under_half <= 0.5


def find_negative(rows: Iterable[FileRow], positive: str) -> str | None:
    """Return the file's other class, if it names one. Refuses a file that has several."""
    others: dict[str, str] = {}
    for row in rows:
        if row.record is not None and not row.record.offered:
            for label in _labels(row, row.record):
                if comparable(label) != comparable(positive):
                    others.setdefault(comparable(label), label)
            if len(others) > 1:
                raise Invalid(
                    _POSITIVE,
                    " must name one class of two, but choice and best hold two others: "
                    f"{shown_labels(list(others.values()))}. If they are one class, spell them alike with ",
                    OptionHint("labels", "OLD=NEW"),
                    ". If one stands for no answer, give it no new spelling, or name it with ",
                    OptionHint("missing"),
                    ".",
                )
    # The choices must stay the same once the file has grown, whichever spelling its answers then have.
    usual = opposite(positive)
    if usual and (not others or comparable(usual) in others):
        return usual
    return next(iter(others.values()), None)


def with_chance_of_choice(row: FileRow, record: RecordRequest, positive: str, negative: str | None) -> RecordRequest:
    """Return the record with a choice, by default the likelier class, and its chance as the confidence."""
    chance, options, choice = record.confidence, record.offered, record.choice
    if chance is None or record.probabilities:
        raise Invalid(_POSITIVE, " needs a confidence, and no probabilities.")
    if options:
        index = find_option(options, positive, "The positive class")
        if index is None or len(options) != 2:
            raise Invalid(_POSITIVE, " must name one of two options.")
        positive, negative = options[index].id, options[1 - index].id
    if choice is None:
        if row.outcome is not None and row.outcome.correct is not None:
            raise Invalid("correct needs a choice. If the column holds the true class, map it to best.")
        choice = positive if chance >= 0.5 else negative
        if choice is None:
            raise Invalid("The other class is never named. Name both, as in ", _BOTH_CLASSES, ".")
    row.chance, row.chose_positive = chance, comparable(_as_class(record, choice)) == comparable(positive)
    return record.model_copy(
        update={"choice": choice, "confidence": chance if row.chose_positive else complement(chance)}
    )


def complement(chance: float) -> float:
    """Return 1 − chance in decimals. In floats 1 − 0.9 is not 0.1, and a score on an edge would change bins."""
    return float(1 - Decimal(repr(chance)))


def _labels(row: FileRow, record: RecordRequest) -> list[str]:
    given = record.choice, row.outcome.best if row.outcome else None
    return [_as_class(record, label) for label in given if label is not None]


def _as_class(record: RecordRequest, label: str) -> str:
    options = record.offered
    try:
        index = find_option(options, label, "choice")
    except Invalid:
        index = None
    return label if index is None else options[index].id
