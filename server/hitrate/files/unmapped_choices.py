"""A column of predictions that no field takes, which can show that the score is the chance of one class."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import comparable, number_as_text
from hitrate.files.cells import FLAGS
from hitrate.files.label_checks import AS_WRITTEN
from hitrate.files.samples import Column, Records, is_named, sample_columns

CHOICE_NAMES = re.compile(r"choice|y?pred(s|icted|iction)?(label|class|answer)?|yhat|guess|picked|chosen|modelanswer")
_FEWEST_ROWS = 4


class Thresholded(NamedTuple):
    choice: str
    """The name of the column."""
    positive: str
    """The class that it holds where the score is high."""


def find_thresholded(confidence: Column, correct: Column, others: Iterable[Column]) -> Thresholded | None:
    """Find predictions of two classes that a threshold on the score gives, while most scores under a half are hits."""
    scores = confidence.numbers if confidence.is_within_unit else {}
    low = [FLAGS.get(comparable(str(cell))) for row, cell in correct.cells.items() if scores.get(row, 1) < 0.5]
    if len(scores) < _FEWEST_ROWS or low.count(True) <= low.count(False):
        return None
    for column in (column for column in others if is_named(column.name, CHOICE_NAMES) and len(column.labels) == 2):
        by_class: dict[str, list[float]] = {key: [] for key in column.labels}
        for row in column.cells.keys() & scores.keys():
            by_class[comparable(str(number_as_text(column.cells[row])))].append(scores[row])
        if all(by_class.values()):
            lower, higher = sorted(by_class, key=lambda key: sum(by_class[key]) / len(by_class[key]))
            if max(by_class[lower]) <= min(by_class[higher]):
                return Thresholded(column.name, higher if column.numbers else column.labels[higher])
    return None


def check_no_threshold(records: Records, confidence: str, correct: str, ignored: Collection[str]) -> None:
    """Refuse a file whose first rows have such predictions in a column that is ignored. Columns are given by name."""
    if not (choices := [name for name in ignored if is_named(name, CHOICE_NAMES)]):
        return
    wanted = {confidence, correct, confidence.partition(".")[0], correct.partition(".")[0], *choices}
    rows = ({name: cell for name, cell in record.items() if name.strip() in wanted} for record in records())
    columns: Mapping[str, Column] = {column.name: column for column in sample_columns(rows)}
    others = [columns[name] for name in choices if name in columns]
    if columns.keys() >= {confidence, correct} and (
        found := find_thresholded(columns[confidence], columns[correct], others)
    ):
        raise Invalid(
            f"confidence seems to be the chance of one class of two, since {found.choice} is {found.positive} just "
            "where it is high. Add ",
            OptionHint("map", shlex.quote(f"choice={found.choice}")),
            " and ",
            OptionHint("positive", shlex.quote(found.positive)),
            ". ",
            *AS_WRITTEN,
        )
