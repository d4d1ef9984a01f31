"""Which of a file's columns look like its scores."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement, islice

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import comparable
from hitrate.files.places import find_class_columns, squeeze
from hitrate.files.samples import WORD, Column, as_number

_HARNESS_SCORES = "filtered_resps"
_OUTCOME_ENDING = "_outcome"
_SURE_NAME = re.compile(r"conf(idence)?|certainty|.*(?<!log)prob(a|as|s|ability|abilities|win)?")
_LIKELY_WORDS = frozenset(["p", "score", "forecast", "chance", "pred", "prediction", "predicted", "yhat", "oof"])
_LOG_NAME = re.compile(r"logprob|loglik")
_OPTION_WORDS = frozenset(["labels", "classes", "options", "choices", "candidates"])
_SUM_ERROR = 0.02
_COLUMNS_TRIED = 12
_WORDS_TRIED = 8


@dataclass
class Scores:
    places: dict[str, str]
    """The column, path or pattern of each field."""
    columns: Sequence[Column]
    """The columns that those take."""
    flags: list[OptionHint] = field(default_factory=list)
    classes: Sequence[str] = ()
    likeliest: dict[int, int] = field(default_factory=dict)
    """For each row, the index of its highest score, where the classes have no names."""


def find_scores(columns: Sequence[Column]) -> Scores | None:
    """Return the columns that look most like scores, by their values and then by their names."""
    finders = (_of_harness, _with_outcome_columns, _in_lists, _in_class_columns, _named_confidence, _first_fractions)
    return next((found for find in finders for found in find(columns)), None)


def _of_harness(columns: Sequence[Column]) -> Iterator[Scores]:
    """Find the log-likelihoods of lm-evaluation-harness: one for each option, or one for a task with no options."""
    for column in (column for column in columns if column.name == _HARNESS_SCORES):
        rows = {
            row: [as_number(pair[0]) if isinstance(pair, list) and pair else None for pair in cell]
            for row, cell in column.cells.items()
            if isinstance(cell, list) and cell
        }
        numbers = {row: [n for n in scores if n is not None] for row, scores in rows.items()}
        if rows and numbers == rows:
            several = any(len(scores) > 1 for scores in numbers.values())
            place = {"probabilities": f"{column.name}.*.0"} if several else {"confidence": f"{column.name}.0.0"}
            likeliest = {row: scores.index(max(scores)) for row, scores in numbers.items() if several}
            yield Scores(place, [column], [OptionHint("scale", "log")], likeliest=likeliest)


def _with_outcome_columns(columns: Sequence[Column]) -> Iterator[Scores]:
    """Find forecasts that each have a column of outcomes named after them."""
    by_name = {column.name: column for column in columns}
    forecasts = [c for c in columns if c.is_within_unit and c.name + _OUTCOME_ENDING in by_name]
    if len(forecasts) > 2 and _add_up(forecasts):
        names = [column.name for column in forecasts]
        yield Scores({"probabilities": ",".join(names), "best": f"*{_OUTCOME_ENDING}"}, forecasts)
    for column in sorted(forecasts, key=lambda column: not column.is_fractions):
        yield Scores({"confidence": column.name, "best": column.name + _OUTCOME_ENDING}, [column])


def _in_lists(columns: Sequence[Column]) -> Iterator[Scores]:
    for column in columns:
        lists = {row: [score for _, score in pairs] for row, pairs in column.score_lists.items()}
        flags = _log_flags(column, [score for scores in lists.values() for score in scores])
        if not lists or not (flags or _are_probabilities(lists.values())):
            continue
        classes = {name: None for pairs in column.score_lists.values() for name, _ in pairs if name is not None}
        found = Scores({"probabilities": column.name}, [column], flags, list(classes))
        names = (c for c in columns if c.words & _OPTION_WORDS and all(isinstance(v, list) for v in c.cells.values()))
        if not classes and (options := next((c for c in names if c is not column), None)):
            found.places["options"] = options.name
            found.classes = [str(name) for cell in options.cells.values() for name in cell]
        if not classes:
            found.likeliest = {row: scores.index(max(scores)) for row, scores in lists.items()}
        yield found


def _in_class_columns(columns: Sequence[Column]) -> Iterator[Scores]:
    flat = [column for column in columns if not column.is_path]
    headings = [column.name for column in flat]
    likely = (c for c in flat if c.is_fractions or _is_sure(c) or _log_flags(c, list(c.numbers.values())))
    starts = list(islice(likely, _COLUMNS_TRIED))
    for pattern in dict.fromkeys(pattern for column in starts for pattern in _patterns(column.name)):
        try:
            place = find_class_columns(headings, pattern)
        except Invalid:
            continue
        matched = dict(zip(place.classes, map(flat.__getitem__, place.columns), strict=True)) if place else {}
        scored = {name: column for name, column in matched.items() if column.numbers}
        # tidymodels has .pred_class beside .pred_cat and .pred_dog.
        choices = [column for column in matched.values() if not column.numbers]
        if len(scored) < 2 or len(choices) > 1:
            continue
        group = list(scored.values())
        flags = _log_flags(group[0], [number for column in group for number in column.numbers.values()])
        if flags or _add_up(group) or (flags := _flags_for_sums(group, list(scored), flat)):
            places = {"probabilities": pattern} | ({"choice": choices[0].name} if choices else {})
            yield Scores(places, list(matched.values()), flags, list(scored))
    fractions = [column for column in flat if column.is_fractions and "," not in column.name]
    for start in range(min(len(fractions), _COLUMNS_TRIED)):
        row, total = next(iter(fractions[start].numbers)), 0.0
        for end, column in enumerate(fractions[start:], start + 1):
            total += column.numbers.get(row, math.inf)
            if end > start + 1 and abs(total - 1) <= _SUM_ERROR and _add_up(group := fractions[start:end]):
                names = [column.name for column in group]
                yield Scores({"probabilities": ",".join(names)}, group, classes=names)


def _named_confidence(columns: Sequence[Column]) -> Iterator[Scores]:
    sure = [column for column in columns if _is_sure(column)]
    likely = [column for column in columns if column.words & _LIKELY_WORDS]
    yield from (Scores({"confidence": c.name}, [c]) for c in [*sure, *likely] if c.is_fractions)
    for column in columns:
        if flags := _log_flags(column, list(column.numbers.values())):
            yield Scores({"confidence": column.name}, [column], flags)
    for column in sure:
        if min(column.numbers.values()) >= 0 and (top := max(column.numbers.values())) <= 100:
            scale = [OptionHint("percent")] if top > 10 else [OptionHint("scale", "10")] if top > 1 else []
            yield Scores({"confidence": column.name}, [column], scale)


def _first_fractions(columns: Sequence[Column]) -> Iterator[Scores]:
    """Find forecasts that are named after their makers, beside a column that says whether the event came."""
    flat = [column for column in columns if not column.is_path]
    if any(column.labels.keys() == {"0", "1"} for column in flat):
        yield from (Scores({"confidence": c.name}, [c]) for c in flat if c.is_fractions and not c.labels)


def _patterns(heading: str) -> list[str]:
    """Return the heading with a `*` for each run of its words, the narrowest first."""
    words = list(WORD.finditer(heading))[-_WORDS_TRIED:]
    runs = combinations_with_replacement(words, 2)
    patterns = [f"{heading[: first.start()]}*{heading[last.end() :]}" for first, last in runs]
    return sorted((p for p in patterns if p != "*" and "," not in p), key=len, reverse=True)


def _log_flags(column: Column, numbers: Sequence[float]) -> list[OptionHint]:
    if not numbers or all(0 <= number <= 1 for number in numbers):
        return []
    if not column.words.isdisjoint(("logit", "logits")):
        return [OptionHint("scale", "logit")]
    return [OptionHint("scale", "log")] if _LOG_NAME.search(squeeze(column.name)) else []


def _is_sure(column: Column) -> bool:
    return bool(column.numbers) and any(map(_SURE_NAME.fullmatch, column.words))


def _flags_for_sums(group: Sequence[Column], classes: Sequence[str], columns: Sequence[Column]) -> list[OptionHint]:
    """Return the flag for classes' percentages, or for probabilities that leave a share to other tokens."""
    if _add_up(group, 100):
        return [OptionHint("percent")]
    names = set(map(comparable, classes))
    are_classes = any(len(column.labels) > 1 and column.labels.keys() <= names for column in columns)
    fall_short = all(min(scores) >= 0 and sum(scores) <= 1 + _SUM_ERROR for scores in _rows_of(group))
    return [OptionHint("scale", "sum")] if are_classes and fall_short else []


def _add_up(group: Sequence[Column], whole: float = 1) -> bool:
    return _are_probabilities([score / whole for score in scores] for scores in _rows_of(group))


def _rows_of(group: Sequence[Column]) -> Iterator[list[float]]:
    return ([column.numbers.get(row, 0) for column in group] for row in group[0].numbers)


def _are_probabilities(rows: Iterable[Sequence[float]]) -> bool:
    fits = [min(scores) >= 0 and abs(sum(scores) - 1) <= _SUM_ERROR for scores in rows]
    return sum(fits) > 0.9 * len(fits)
