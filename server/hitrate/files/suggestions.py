"""The flags that a file's first rows suggest. They are only ever printed: a wrong guess would give wrong figures."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence

from hitrate.domain.errors import OptionHint
from hitrate.domain.question import comparable
from hitrate.files.cells import FLAGS, SCORE_FIELDS
from hitrate.files.places import squeeze
from hitrate.files.samples import Column, Records, is_named, sample_columns
from hitrate.files.suggested_scores import Scores, find_scores
from hitrate.files.unmapped_choices import CHOICE_NAMES, find_thresholded

_CORRECT = re.compile(r"(is)?correct(ness)?|ok|acc|accuracy|right|hit|exactmatch|em")
_NOT_CORRECT = frozenset(["answer", "label", "class", "option", "choice", "norm"])
# From the surest down. A column called label is the choice where another holds the answer.
_ANSWERS = (
    re.compile(r"best|y?(gold|true|actual)(label|class|answer)?|correct(label|class|answer|option)|(ground)?truth"),
    re.compile(r"target|ytest|ylabel|obs(erved)?|outcome|reference|expected"),
    re.compile(r"label|answer(key)?|class|result|won|winner|(win)?flag"),
)
_OTHER_FIELDS = {"judge": "judge|model(name|id)?", "category": "category|dataset|benchmark|subject|taskname"}
_PIPELINE_LABEL = re.compile(r"LABEL_\d+")
_GRADE_OF_INSPECT = re.compile(r"scores\.[^.]+\.value")
_POSITIVES = ("1", "yes")


def suggest_flags(records: Records, known: Mapping[str, str]) -> list[str | OptionHint]:
    """Return a sentence with the flags that the columns suggest, or nothing if they add nothing to `known`."""
    columns = sample_columns(records())
    free = [column for column in columns if column.name not in known.values()]
    if given := {field: known[field] for field in SCORE_FIELDS if known.get(field)}:
        own = [column for column in columns if column.name in given.values()]
        scores = find_scores(own)
        if scores is None or scores.places != given:
            scores = Scores(given, own)
    elif (scores := find_scores(free)) is None:
        return []
    found = scores.places | dict(known)
    free = [column for column in free if column not in scores.columns and column.name not in found.values()]
    free, flags = _without_other_models(free, scores), list(scores.flags)
    if found.keys().isdisjoint(("best", "correct")):
        outcome, more = _outcome(free, scores)
        found, flags = found | outcome, flags + more
    if "confidence" in found and "best" in found and "choice" not in found:
        found |= _choice([column for column in free if column.name != found["best"]])
    by_name = {column.name: column for column in columns}
    if "choice" not in found and (pair := _both(by_name, found)) and (predicted := find_thresholded(*pair, free)):
        found["choice"] = predicted.choice
        flags.append(OptionHint("positive", shlex.quote(predicted.positive)))
    for field, usual in _OTHER_FIELDS.items():
        names = [column.name for column in free if re.fullmatch(usual, squeeze(column.name))]
        if names and field not in found:
            found[field] = names[0]
    pairs = ",".join(f"{field}={name}" for field, name in found.items() if squeeze(name) != squeeze(field))
    if found == known or not pairs:
        return []
    used = {field: column for field, name in found.items() for column in columns if column.name == name}
    flags = [OptionHint("map", shlex.quote(pairs)), *flags, *_flags_for_values(used, scores)]
    return [" The columns suggest", *(part for flag in flags for part in (" ", flag)), " (check it before you use it)."]


def _both(by_name: Mapping[str, Column], found: Mapping[str, str]) -> tuple[Column, Column] | None:
    """Return the columns of `confidence` and `correct`, if there are both and no `best`."""
    confidence, correct = (by_name.get(found.get(field, "")) for field in ("confidence", "correct"))
    return (confidence, correct) if confidence and correct and "best" not in found else None


def _outcome(free: Sequence[Column], scores: Scores) -> tuple[dict[str, str], list[OptionHint]]:
    """Return the field and column that look most like the outcome, and any flag that they need."""
    # What comes with a score, such as the label in a pipeline's output, is the model's word and not the outcome.
    outputs = tuple(f"{c.name.rpartition('.')[0] if c.is_path else c.name}." for c in scores.columns)
    candidates = [
        c
        for c in free
        if c.labels and not _is_named(c, CHOICE_NAMES) and not (c.name.startswith(outputs) and c.words == {"label"})
    ]
    correct = next(filter(_says_whether_right, candidates), None)
    answers = [column for usual in _ANSWERS for column in candidates if _is_named(column, usual)]
    answers += [column for column in candidates if squeeze(column.name) == "y"]
    answers = sorted((column for column in answers if column is not correct), key=lambda column: column.is_path)
    classes = {comparable(name) for name in scores.classes}
    for column in [*answers, *(column for column in candidates if len(column.labels) > 1 and column is not correct)]:
        if column.labels.keys() <= classes:
            return {"best": column.name}, []
    for column in answers if scores.likeliest else ():
        if (first := _first_index(column, scores.likeliest, correct)) is not None:
            return {"best": column.name}, [OptionHint("index-from", str(first))]
    if correct:
        return {"correct": correct.name}, []
    events = [column for column in candidates if column.labels.keys() == {"0", "1"} and not column.is_path]
    names = {column.name for column in candidates if column.labels.keys() <= {"0", "1"}}
    for pattern in (column.name.replace(scores.classes[0], "*", 1) for column in events if scores.classes):
        if "*" in pattern and all(pattern.replace("*", name) in names for name in scores.classes):
            return {"best": pattern}, []
    if "confidence" in scores.places and not any(_is_named(column, CHOICE_NAMES) for column in free):
        answers = sorted(answers, key=lambda column: len(column.labels) > 2)
    if not answers and len(events) == 1:
        answers = events
    return {"best": answers[0].name} if answers else {}, []


def _says_whether_right(column: Column) -> bool:
    if _GRADE_OF_INSPECT.fullmatch(column.name):
        return not column.labels.keys().isdisjoint(FLAGS)
    return _is_named(column, _CORRECT) and column.words.isdisjoint(_NOT_CORRECT) and column.labels.keys() <= set(FLAGS)


def _without_other_models(free: Sequence[Column], scores: Scores) -> list[Column]:
    """Leave out such columns as `rival_guess` and `rival_correct`, unless the scores are named after the rival."""
    graded = {word for column in free if _says_whether_right(column) for word in column.words}
    chose = {word for column in free if _is_named(column, CHOICE_NAMES) for word in column.words}
    names = {word for word in graded & chose if not CHOICE_NAMES.fullmatch(word)} - {"model", "label", "answer"}
    names = names.difference(*(column.words for column in scores.columns))
    return [column for column in free if names.isdisjoint(column.words)]


def _first_index(answers: Column, likeliest: Mapping[int, int], correct: Column | None) -> int | None:
    """Return the number of the first option, if the answers are options' numbers and the rows tell which it is."""
    if correct is None:
        return 0 if 0 in answers.numbers.values() else None
    hits = {row: FLAGS.get(comparable(str(cell))) for row, cell in correct.cells.items() if row in likeliest}
    for first in (0, 1) if answers.numbers and any(hits.values()) else ():
        if all(hit == (answers.numbers.get(row) == likeliest[row] + first) for row, hit in hits.items()):
            return first
    return None


def _choice(free: Sequence[Column]) -> dict[str, str]:
    named = [column for column in free if _is_named(column, CHOICE_NAMES)] + [c for c in free if c.words == {"label"}]
    return next(({"choice": column.name} for column in named if column.labels), {})


def _flags_for_values(used: Mapping[str, Column], scores: Scores) -> Iterable[OptionHint]:
    best, choice, confidence = used.get("best"), used.get("choice"), used.get("confidence")
    chosen: Collection[str] = choice.labels.values() if choice else scores.classes
    if best and best.numbers and chosen and all(map(_PIPELINE_LABEL.fullmatch, chosen)):
        yield OptionHint("labels", "'LABEL_*=*'")
    elif best and confidence and best.labels.keys() == {"0", "0.5", "1"}:
        yield OptionHint("labels", "0.5=")
    if best and confidence and (positive := _positive(confidence, best, choice)):
        yield OptionHint("positive", shlex.quote(positive))
    marks = {mark for column in scores.columns for mark in column.marks}
    marks.update(mark for field in ("best", "correct") if field in used for mark in used[field].marks if mark)
    yield from (OptionHint("missing", shlex.quote(mark)) for mark in sorted(marks))


def _positive(confidence: Column, best: Column, choice: Column | None) -> str | None:
    """Return the class whose chance the confidence seems to be, if there are two."""
    labels = {key: label for key, label in best.labels.items() if key != "0.5"}
    # The confidence in a choice between two is never under a half.
    if choice and (len(labels | choice.labels) > 2 or min(confidence.numbers.values(), default=1) >= 0.5):
        return None
    named = [
        key if best.numbers else label for key, label in labels.items() if key in _POSITIVES or key in confidence.words
    ]
    if len(labels) > 2 or len(named) > 1:
        return None
    return named[0] if named else "1" if labels.keys() == {"0"} else None


def _is_named(column: Column, usual: re.Pattern[str]) -> bool:
    return is_named(column.name, usual, column.words)
