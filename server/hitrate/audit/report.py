"""From validated columns to a report, by the statistics that the ledger's report uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hitrate.audit.models import DecisionColumns, Floats, Kind, class_counts
from hitrate.audit.tables import Rows, group_rows, rows_by_table
from hitrate.domain.array_tallies import tally_array
from hitrate.domain.rows import Outcome, Scale, Series
from hitrate.domain.specs import DECILES, Spec
from hitrate.domain.tallies import Cell, Tally
from hitrate.reports.models.calibration import MOST_LABELS, Confusion, Report, ReportTable
from hitrate.reports.models.multiclass import Multiclass
from hitrate.reports.stats.bin_tables import TableKey, build_table, group_tallies
from hitrate.reports.stats.confusion import confusion_of
from hitrate.reports.stats.multiclass import MOST_CURVES, NUMBERS_AT_ONCE, OUTSIDE, UNKNOWN, ClassSums
from hitrate.reports.stats.report_table import report_table
from hitrate.reports.stats.verdict import Assessment, assess

_RESULTS = ("hit", "miss")


def report_of(columns: DecisionColumns, spec: Spec = DECILES, score: Scale | None = None) -> Report:
    """Make the calibration report. It bins by `score`, or else by confidence unless the file has separations."""
    query = columns.query
    tables = rows_by_table(columns, score or ("separation" if columns.has_separation else "confidence"))
    builder = _TableBuilder(columns, spec, len(tables))
    counts = [(key, cell, tally) for key, rows in tables.items() for cell, tally in builder.tallies(key, rows)]
    finished = []
    for key, grouped in group_tallies(counts, spec, query).items():
        assessed = assess(build_table(key, grouped, spec, query), [tally for tally in grouped.bins if tally.decisions])
        finished.append(builder.complete(assessed, key, tables.pop(key)))
    return Report(spec=spec.name, exploratory=query.exploratory, tables=finished)


class _TableBuilder:
    def __init__(self, columns: DecisionColumns, spec: Spec, table_count: int) -> None:
        self._spec, self._kinds, self._arrays, self._positive = spec, columns.kinds, columns.arrays, columns.positive
        parts: dict[tuple[Outcome, bool, bool], int] = {}
        of_kinds = [(kind.outcome, kind.has_confidence, kind.outside_options) for kind in self._kinds]
        self._part_of_kind = np.array([parts.setdefault(part, len(parts)) for part in of_kinds], np.int8)
        self._parts = list(parts)
        self._has_result = np.array([kind.outcome in _RESULTS for kind in self._kinds], np.bool_)
        self._free_text = _free_text_series(self._kinds)

        classes: dict[tuple[str | None, ...], int] = {}
        self._classes_of_kind = np.array([classes.setdefault(kind.classes, len(classes)) for kind in self._kinds])
        self._classes = list(classes)
        self._answers = np.array([_answer(kind) for kind in self._kinds], np.int32)
        most_classes = max(map(len, classes), default=0)
        self._curves = table_count * most_classes <= MOST_CURVES
        counts = class_counts(self._kinds, self._arrays.kind) if most_classes else np.empty(0, np.int16)
        self._ends = counts.cumsum(dtype=np.int64)

    def tallies(self, key: TableKey, rows: Rows) -> Iterator[tuple[Cell, Tally]]:
        for outcome, outside_options, scores, confidences in self._alike(key, rows):
            sums = tally_array(
                self._spec, outcome, scores, confidences, historical=True, outside_options=outside_options
            )
            for index, fields in enumerate(sums.tolist()):
                if any(fields):
                    yield Cell(0, self._spec.name, index, False), Tally(*fields)

    def complete(self, table: Assessment, key: TableKey, rows: Rows) -> ReportTable:
        scores: dict[str, list[Floats]] = defaultdict(list)
        confidences: dict[str, list[Floats]] = defaultdict(list)
        for outcome, _, some_scores, some_confidences in self._alike(key, rows):
            scores["other" if outcome in ("pending", "unchecked", "void") else outcome].append(some_scores)
            if some_confidences is not None and key.scale == "separation":
                confidences[outcome].append(some_confidences)
        hits, misses, others = (_sorted(scores.pop(name, [])) for name in (*_RESULTS, "other"))
        apart, with_result = key.scale == "separation", rows[self._has_result[self._arrays.kind[rows]]]
        finished = report_table(
            table,
            hits=hits,
            misses=misses,
            others=others,
            hit_confidences=_sorted(confidences["hit"]) if apart else hits,
            miss_confidences=_sorted(confidences["miss"]) if apart else misses,
            confusion=self._confusion(with_result),
        )
        finished.multiclass = self._multiclass(with_result) if len(self._ends) else None
        return finished

    def _alike(self, key: TableKey, rows: Rows) -> Iterator[tuple[Outcome, bool, Floats, Floats | None]]:
        """Group the rows by outcome and `outside_options`, and yield those with their scores and confidences."""
        arrays = self._arrays
        for part, some in group_rows(rows, self._part_of_kind[arrays.kind[rows]]):
            outcome, has_confidence, outside_options = self._parts[part]
            confidences = arrays.confidence[some]
            scores = arrays.separation[some] if key.scale == "separation" else confidences
            yield outcome, outside_options, scores, confidences if has_confidence else None

    def _confusion(self, rows: Rows) -> Confusion | None:
        codes: dict[str, int] = {}
        pairs = []
        present, counts = np.unique_counts(self._arrays.kind[rows])
        for kind, count in zip(map(self._kinds.__getitem__, present.tolist()), counts.tolist(), strict=True):
            if kind.series in self._free_text:
                return None
            if kind.choice_label is not None:
                choice = codes.setdefault(kind.choice_label, len(codes))
                answer = -1 if kind.best_label is None else codes.setdefault(kind.best_label, len(codes))
                pairs.append((choice, answer, count))
        return confusion_of(np.array(pairs, np.int32).reshape(-1, 3), list(codes))

    def _multiclass(self, rows: Rows) -> Multiclass | None:
        sums, kind = ClassSums(self._spec, curves=self._curves, positive=self._positive), self._arrays.kind
        for code, some in group_rows(rows, self._classes_of_kind[kind[rows]]):
            if labels := self._classes[code]:
                step = NUMBERS_AT_ONCE // len(labels)
                for part in (some[start : start + step] for start in range(0, len(some), step)):
                    places = self._ends[part, None] + np.arange(-len(labels), 0)
                    sums.add(self._arrays.probabilities[places], self._answers[kind[part]], labels)
        return sums.result()


def _sorted(pieces: Sequence[Floats]) -> Floats:
    values = np.concatenate([np.empty(0), *pieces])
    values.sort()
    return values


def _answer(kind: Kind) -> int:
    return OUTSIDE if kind.outside_options else UNKNOWN if kind.answer is None else kind.answer


def _free_text_series(kinds: Sequence[Kind]) -> set[Series]:
    labels: dict[Series, set[str]] = defaultdict(set)
    for kind in kinds:
        if kind.outcome in _RESULTS and kind.choice_label is not None:
            labels[kind.series].update((kind.choice_label, kind.best_label or kind.choice_label))
    return {series for series, found in labels.items() if len(found) > MOST_LABELS}
