"""`hitrate.report`."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, TypeGuard

from hitrate.audit.read import read_source
from hitrate.audit.report import report_of
from hitrate.domain.bins import METADATA_PREFIX, BinQuery, splits_with_columns
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import parse
from hitrate.domain.phrases import counted
from hitrate.domain.question import number_as_text
from hitrate.domain.specs import DECILES, Spec, SpecRequest
from hitrate.doors.notebook.frame_report import FrameReport
from hitrate.doors.notebook.keywords import as_keyword, naming_keywords
from hitrate.files.columns import field_named
from hitrate.files.frames import frame_of
from hitrate.files.import_models import BadRow, DateOrder, FileOptions
from hitrate.files.renaming import label_spellings
from hitrate.files.scales import read_scale, read_words
from hitrate.files.sources import open_frame
from hitrate.files.unscored import needs_ledger

_BAD_ROWS_SHOWN = 5
_PERIODS = ("week", "month")


def report(
    frame: Any,
    *,
    confidence: str | int | None = None,
    correct: str | int | None = None,
    choice: str | int | None = None,
    best: str | int | Collection[str | int] | None = None,
    probabilities: str | Collection[str | int] | None = None,
    by: str | Sequence[str] | None = None,
    positive: str | int | bool | None = None,
    scale: float | Literal["log", "logit", "sum"] | None = None,
    percent: bool = False,
    words: Mapping[str, float] | None = None,
    labels: Mapping[Any, Any] | None = None,
    index_from: Literal[0, 1] | None = None,
    missing: str | Sequence[str] = (),
    dates: DateOrder | None = None,
    as_written: bool = False,
    score: Literal["confidence", "separation"] | None = None,
    edges: Sequence[float] | None = None,
    skip_bad_rows: bool = False,
    **fields: str,
) -> FrameReport:
    """Say whether the scores in a pandas, Polars or Arrow frame mean anything. Nothing is kept or sent.

    Args:
        frame: A row for each decision. A column that has a field's name needs no keyword.
        confidence: The column with the probability claimed for the choice, or with `positive` for that class.
        correct: The column that says whether the choice was right.
        choice: The column with what was chosen.
        best: The column with the right answer, or a column of 1 and 0 for each class, named as for `probabilities`.
        probabilities: A column of lists, or a column for each class: their names, or a pattern such as "p_*".
        by: The columns whose values each get a table. Unless they are columns, "week" and "month" split by time.
        positive: The class, of two, whose chance `confidence` is.
        scale: The top of the scores' scale, such as 10, or "log" or "logit", or "sum" to divide by each row's sum.
        percent: The scores run from 0 to 100.
        words: The score that each word stands for, such as {"high": 0.9, "low": 0.3}.
        labels: New spellings of choices, answers and classes, such as {"POSITIVE": 1}. `None` stands for no answer.
        index_from: `best` is an option's number, counted from this.
        missing: Text, such as "NA", to read as an empty cell.
        dates: The order of day, month and year in text such as 01/02/26.
        as_written: Take choices and answers that look like a mistake.
        score: What to bin by. By default the confidence, unless there is a `separation` column.
        edges: The bins' edges, rising from 0 to 1. By default, tenths.
        skip_bad_rows: Leave out the rows that cannot be read, and list them in `bad_rows`, rather than raise.
        fields: The column of any other field, such as options, judge or decided_at.

    Raises:
        Invalid: The frame or an argument cannot be read. The message names the cause.
    """
    with naming_keywords():
        if isinstance(frame, str):
            raise Invalid("report takes a data frame. Read the file first, as with pandas.read_csv.")
        named = {"confidence": confidence, "correct": correct, "choice": choice, "best": _joined(best)}
        columns = _column_names(named | {"probabilities": _joined(probabilities), **fields})
        query = _query(by, frame)
        for split in query.splits:
            if split.startswith(METADATA_PREFIX):
                columns.setdefault(split, split.removeprefix(METADATA_PREFIX))
        if score not in (None, "confidence", "separation"):
            raise Invalid('score takes "confidence" or "separation".')
        if percent and scale is not None:
            raise Invalid("Give percent=True or scale=, but not both.")
        if index_from not in (None, 0, 1):
            raise Invalid("index_from= takes 0 or 1: the number of the first option.")
        options = FileOptions(
            columns=columns,
            percent=percent,
            scale=None if scale is None else read_scale(str(scale)),
            words=read_words(f"{word}={meaning}" for word, meaning in (words or {}).items()),
            labels=label_spellings((_label(old), _label(new)) for old, new in (labels or {}).items()),
            positive=None if positive is None else _label(positive),
            index_from=index_from,
            missing=frozenset([missing] if isinstance(missing, str) else missing),
            dates=dates,
            as_written=as_written,
        )
        spec = _spec(edges)
        source = open_frame(frame, options)
        if needs_ledger(source):
            if score is not None:
                raise Invalid("score= cannot be used with free-text answers or decisions that have no score.")
            return _report_on_answers(frame, options, query, spec, skip_bad_rows)
        read = read_source(source, query, as_keyword)
        if read.bad_rows and not skip_bad_rows:
            raise _bad_rows_error(read.bad_rows)
        if read.suggestion:
            raise Invalid("No column holds an outcome. Name one with correct= or best=.", *read.suggestion)
        return FrameReport(report_of(read, spec, score), query, read.bad_rows, read.unscored)


def _report_on_answers(
    frame: Any, options: FileOptions, query: BinQuery, spec: Spec, skip_bad_rows: bool
) -> FrameReport:
    # Imported here so that a report on scores loads no database.
    from hitrate.doors.temporary_ledgers import report_through_ledger

    bad_rows: list[BadRow] = []
    file = frame_of(frame).as_parquet()
    result, summary = report_through_ledger(file, options, query, spec, lambda _, bad: bad_rows.extend(bad), as_keyword)
    if bad_rows and not skip_bad_rows:
        raise _bad_rows_error(bad_rows)
    return FrameReport(result, query, bad_rows, summary.unscored)


def _label(value: object) -> str:
    return "" if value is None else str(number_as_text(value))


def _joined(given: object) -> object:
    return ",".join(map(str, given)) if _is_list_of_names(given) else given


def _is_list_of_names(given: object) -> TypeGuard[Collection[object]]:
    """Whether it is a list, or one such as a frame's `columns` or a model's `classes_`."""
    return isinstance(given, list | tuple) or (getattr(given, "ndim", None) == 1 and not hasattr(given, "iloc"))


def _column_names(given: Mapping[str, object]) -> dict[str, str]:
    for field, column in given.items():
        if field_named(field) != field:
            raise Invalid(f"{field} is not a keyword of report, nor a field. help(hitrate.report) lists the keywords.")
        if not isinstance(column, str | Integral | None) or isinstance(column, bool):
            raise Invalid(f"{field} takes the name of a column, and not a value of type {type(column).__name__}.")
    return {field: str(column) for field, column in given.items() if column is not None}


def _query(by: str | Sequence[str] | None, frame: Any) -> BinQuery:
    if by is None:
        return BinQuery()
    headings = list(getattr(frame, "column_names", getattr(frame, "columns", ())))
    names = [by] if isinstance(by, str) else map(str, by)
    splits = [METADATA_PREFIX + name if name in _PERIODS and name in headings else name for name in names]
    return parse(BinQuery, {"by": splits_with_columns(",".join(splits) or "none")[0]})


def _spec(edges: Sequence[float] | None) -> Spec:
    if edges is None:
        return DECILES
    request = parse(SpecRequest, {"name": "custom", "edges": [float(edge) for edge in edges]})
    return Spec(request.name, tuple(request.edges))


def _bad_rows_error(bad_rows: Sequence[BadRow]) -> Invalid:
    listed = "".join(f"\n  Row {row.line}: {row.message}" for row in bad_rows[:_BAD_ROWS_SHOWN])
    return Invalid(
        f"{counted(len(bad_rows), 'row')} cannot be read. Mend the frame, or pass skip_bad_rows=True. "
        f"Counting from 1:{listed}"
    )
