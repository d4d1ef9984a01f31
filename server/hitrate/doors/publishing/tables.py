"""A report's table as Markdown, LaTeX or CSV."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hitrate.domain.bins import METADATA_PREFIX
from hitrate.doors.publishing.columns import Cell, Columns, Rows, report_columns
from hitrate.doors.publishing.latex import latex_text, wrapped_latex
from hitrate.doors.publishing.text import one_line
from hitrate.files.safe_csv import csv_text
from hitrate.reports.models.calibration import Report

_HEADINGS = {
    "lo": "From",
    "hi": "To",
    "n": "n",
    "mean_confidence": "Claimed",
    "ece": "ECE",
    "auroc": "AUROC",
    "class_auroc": "Class AUROC",
    "classwise_ece": "Classwise ECE",
}
# What a reader can work out from the rest, or a page has no room for.
_ONLY_IN_CSV = ("hits", "gap", "ci_high", "ece_ci_low", "ece_ci_high", "auroc_ci_low", "auroc_ci_high", "verdict")
_SHOWN_IF_THEY_DIFFER = ("category", "scale", "signal")
_SPARE_CHARACTERS = 4
# What the figures leave of a line of 6.5 inches in 10-point type.
_CHARACTERS_OF_NAMES, _CHARACTERS_AT_USUAL_GAPS = 26, 12
_FEWEST_CHARACTERS, _CHARACTERS_IN_AN_EM = 10, 2
_EXPLORATORY = "Exploratory: the bins were cut after the outcomes were known."
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|~&$@]|:(?=\S)|(?<=www)\.")


class _Printed(NamedTuple):
    heading: str
    cells: list[str]
    is_text: bool


def as_csv(report: Report, rows: Rows = "tables") -> str:
    """Write every column, with all its digits."""
    columns = report_columns(report, rows)
    return "".join(csv_text(list(columns), zip(*columns.values(), strict=True)))


def as_markdown(report: Report, rows: Rows = "tables") -> str:
    """Write the main columns as a table in GitHub's Markdown."""
    columns = _printed(report_columns(report, rows))
    heading, *body = _lines(columns, lambda text: _MARKDOWN_SIGNS.sub(r"\\\g<0>", text), " | ")
    rule = " | ".join("---" if column.is_text else "---:" for column in columns)
    return "".join(f"| {line} |\n" for line in (heading, rule, *body)) + f"\n{_EXPLORATORY}\n" * report.exploratory


def as_latex(report: Report, rows: Rows = "tables") -> str:
    """Write the main columns as a `tabular`, with the rules of the booktabs package."""
    columns = _printed(report_columns(report, rows))
    room = _room_for_names(columns)
    cells = zip(*(_latex_cells(column, room) for column in columns), strict=True)
    heading, *body = (" & ".join(row) + r" \\" for row in cells)
    alignment = "".join("l" if column.is_text else "r" for column in columns)
    notice = [rf"\multicolumn{{{len(columns)}}}{{l}}{{{_EXPLORATORY}}} \\"] * report.exploratory
    lines = [r"\toprule", heading, r"\midrule", *body, r"\bottomrule", *notice]
    table = "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *lines, r"\end{tabular}"])
    is_wide = sum(_characters(column) for column in columns if column.is_text) > _CHARACTERS_AT_USUAL_GAPS
    return f"{{\\setlength{{\\tabcolsep}}{{3pt}}%\n{table}}}\n" if is_wide else f"{table}\n"


def _characters(column: _Printed) -> int:
    return max(map(len, [column.heading, *column.cells]))


def _room_for_names(columns: list[_Printed]) -> int:
    """Return how many characters a column of text may have on a line. Narrow ones leave their share to the rest."""
    lengths, left = sorted(_characters(column) for column in columns if column.is_text), _CHARACTERS_OF_NAMES
    while len(lengths) > 1 and lengths[0] * len(lengths) <= left:
        left -= lengths.pop(0)
    return max(_FEWEST_CHARACTERS, left // max(1, len(lengths)))


def _latex_cells(column: _Printed, room: int) -> list[str]:
    """Return the column's heading and cells, with the names that are longer than `room` on several lines."""

    def name(text: str) -> str:
        return wrapped_latex(text, room // _CHARACTERS_IN_AN_EM) if len(text) > room else latex_text(text)

    if column.is_text:
        return [name(one_line(text)) for text in (column.heading, *column.cells)]
    return [_latex_heading(column), *map(latex_text, column.cells)]


def _latex_heading(column: _Printed) -> str:
    """Set a figure's heading on two lines if it is much wider than its numbers, so that the table fits a page."""
    first, _, rest = latex_text(one_line(column.heading)).partition(" ")
    if not rest or len(column.heading) <= max(map(len, column.cells), default=0) + _SPARE_CHARACTERS:
        return f"{first} {rest}".rstrip()
    return rf"\shortstack[r]{{{first}\\{rest}}}"


TABLE_FORMATS = {".md": as_markdown, ".tex": as_latex, ".csv": as_csv}


def write_table(report: Report, path: Path, rows: Rows = "tables") -> None:
    """Write the table in the format that the path's ending names, which is one of `TABLE_FORMATS`."""
    path.write_text(TABLE_FORMATS[path.suffix.lower()](report, rows), "utf-8", errors="replace", newline="")


def _lines(columns: list[_Printed], escape: Callable[[str], str], separator: str) -> list[str]:
    rows = zip(*([column.heading, *column.cells] for column in columns), strict=True)
    return [separator.join(escape(one_line(cell)) for cell in row) for row in rows]


def _printed(columns: Columns) -> list[_Printed]:
    left_out = set(_ONLY_IN_CSV)
    if None not in columns.get("multiclass_brier", [None]):
        # Papers mean the scores over all classes, and a page is too narrow for both kinds.
        left_out |= {"brier", "log_loss"}
    if None not in columns.get("class_auroc", [None]):
        # Of two classes, papers mean the AUROC and the ECE of the positive one's probability.
        left_out |= {"auroc", "ece"}
    printed = []
    for name, cells in columns.items():
        empty = all(cell is None for cell in cells) and name != "n"
        if empty or name in left_out or (name in _SHOWN_IF_THEY_DIFFER and len(set(cells)) == 1):
            continue
        if name == "ci_low":
            bounds = zip(cells, columns["ci_high"], strict=True)
            intervals = ["–" if low is None else f"{_written(low)}–{_written(high)}" for low, high in bounds]
            printed.append(_Printed("95% interval", intervals, False))
        else:
            texts = [f"{cell:g}" if name in ("lo", "hi") else _written(cell) for cell in cells]
            printed.append(_Printed(_heading(name), texts, any(isinstance(cell, str) for cell in cells)))
    return printed


def _heading(name: str) -> str:
    if name.startswith(METADATA_PREFIX):
        return name.removeprefix(METADATA_PREFIX)
    return _HEADINGS.get(name) or name.replace("_", " ").capitalize().replace("brier", "Brier")


def _written(cell: Cell) -> str:
    if cell is None:
        return "–"
    return cell if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else f"{cell:z.3f}"
