"""A report as flat columns, for a data frame or a table in a paper."""

from collections.abc import Iterator
from typing import Literal, get_args

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.reports.models.calibration import Report, ReportTable

Rows = Literal["tables", "bins", "classes"]
Cell = str | int | float | None
Columns = dict[str, list[Cell]]

_RATES = ("n", "hits", "hit_rate", "ci_low", "ci_high", "mean_confidence")
_FIGURES = ("gap", "ece", "ece_ci_low", "ece_ci_high", "brier", "log_loss", "auroc", "auroc_ci_low", "auroc_ci_high")
_MULTICLASS = {
    "multiclass_brier": "brier",
    "multiclass_log_loss": "log_loss",
    "classwise_ece": "classwise_ece",
    "class_auroc": "auroc",
}
_CLASS_BIN = ("lo", "hi", "n", "mean_probability", "frequency", "ci_low", "ci_high")
_HEADINGS: dict[Rows, tuple[str, ...]] = {
    "tables": (*_RATES, *_FIGURES, *_MULTICLASS, "verdict"),
    "bins": ("lo", "hi", *_RATES),
    "classes": ("class", *_CLASS_BIN),
}


def report_columns(report: Report, rows: Rows) -> Columns:
    """Return a row for each table, each bin, or each bin of each class. The first columns name the table."""
    if rows not in _HEADINGS:
        raise Invalid(OptionHint("rows"), f" takes one of {', '.join(get_args(Rows))}.")
    splits = report.tables[0].split if report.tables else {}
    columns: Columns = {
        name: [] for name in ("category", "judge", "version", *splits, "scale", "signal", *_HEADINGS[rows])
    }
    for table in report.tables:
        names = (table.category, table.judge, table.version, *table.split.values(), table.scale, table.signal)
        for cells in _cells(table, rows):
            for column, cell in zip(columns.values(), (*names, *cells), strict=True):
                column.append(cell)
    return columns


def _cells(table: ReportTable, rows: Rows) -> Iterator[list[Cell]]:
    if rows == "tables":
        over_classes = [getattr(table.multiclass, name, None) for name in _MULTICLASS.values()]
        yield [*(getattr(table, name) for name in (*_RATES, *_FIGURES)), *over_classes, table.verdict.kind]
    elif rows == "bins":
        yield from ([getattr(bin, name) for name in _HEADINGS[rows]] for bin in table.bins)
    elif table.multiclass:
        for curve in table.multiclass.classes:
            yield from ([curve.label, *(getattr(bin, name) for name in _CLASS_BIN)] for bin in curve.bins)
