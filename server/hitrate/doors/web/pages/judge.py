"""One judge in one category."""

from collections.abc import Iterable, Sequence

from fastapi import APIRouter, Response

from hitrate.alerts.models import Alert, AlertKind, AlertQuery
from hitrate.alerts.service import list_alerts
from hitrate.domain.bins import Bin
from hitrate.domain.errors import Invalid
from hitrate.domain.rows import Series
from hitrate.doors.web.responses import csv_of_view, page
from hitrate.doors.web.templating import link, parameters
from hitrate.doors.web.visits import Visit, Visitor
from hitrate.reports.judge_page import judge_page
from hitrate.reports.models.calibration import CoveragePoint
from hitrate.reports.models.judge_page import JudgePage, JudgePageQuery
from hitrate.reports.models.timeline import Period

router = APIRouter(prefix="/judge")

_FILTERS = {"spec", "exploratory", "since", "until"}
_PROOF_COLUMNS = ("calibrated", "state", "progress", "outcomes_to_go", "overdue")
_RATE_COLUMNS = ("n", "hits", "pending", "unchecked", "sampled", "hit_rate", "ci_low", "ci_high", "mean_confidence")
_COMPARED_COLUMNS = (*Series._fields, *_RATE_COLUMNS, "gap", "ece", "brier")
_TURNS: tuple[AlertKind, ...] = ("auto_earned", "auto_lost", "auto_pinned")
_TURNS_SHOWN = 10


@router.get("")
def show_judge(visit: Visitor) -> Response:
    query = visit.query(JudgePageQuery)
    found = judge_page(visit.ledger, visit.caller, query)
    filters = query.model_dump(mode="json", include=_FILTERS, exclude_defaults=True)
    rows = parameters(found.series._asdict(), filters, order="misses")
    linked = found.lines if visit.caller.may("read") else []
    return page(
        visit,
        "judge",
        query=query,
        filters=filters,
        judge_page=found,
        rows_link=link("/decisions", rows),
        bin_links=[link("/decisions", rows, bin=index) for index in range(len(linked))],
        history=_history(visit, found.series),
    )


def _history(visit: Visit, series: Series) -> list[Alert]:
    """Return the latest alerts about the judge's `auto` in the category, newest first."""
    if series.judge is None or not visit.caller.may("read"):
        return []
    queries = (
        AlertQuery(kind=kind, category=series.category, judge=series.judge, order="newest", limit=_TURNS_SHOWN)
        for kind in _TURNS
    )
    turns = [alert for query in queries for alert in list_alerts(visit.ledger, visit.caller, query).alerts]
    return sorted(turns, key=lambda alert: -alert.id)[:_TURNS_SHOWN]


@router.get("/bins.csv")
def download_bins(visit: Visitor) -> Response:
    found = judge_page(visit.ledger, visit.caller, visit.query(JudgePageQuery))
    rows = (
        [*dict(line.bin).values(), *(line.proof and getattr(line.proof, name) for name in _PROOF_COLUMNS)]
        for line in found.lines
    )
    return _download(visit, "bins", found, [*Bin.model_fields, *_PROOF_COLUMNS], rows)


@router.get("/thresholds.csv")
def download_thresholds(visit: Visitor) -> Response:
    found = _of_every_row(visit)
    rows = (list(dict(point).values()) for point in found.rows.risk_coverage)
    return _download(visit, "thresholds", found, list(CoveragePoint.model_fields), rows)


@router.get("/periods.csv")
def download_periods(visit: Visitor) -> Response:
    found = _of_every_row(visit)
    rows = (list(dict(period).values()) for period in found.timeline.periods)
    return _download(visit, "periods", found, list(Period.model_fields), rows)


@router.get("/comparison.csv")
def download_comparison(visit: Visitor) -> Response:
    found = _of_every_row(visit)
    if found.beside is None:
        raise Invalid("beside must name one series to compare with. The judge's page lists them.")
    rows = (
        [*(getattr(side.table, name) for name in _COMPARED_COLUMNS), side.rows.auroc, side.table.verdict.kind]
        for side in (found, found.beside)
    )
    return _download(visit, "comparison", found, [*_COMPARED_COLUMNS, "auroc", "verdict"], rows)


@router.get("/choices.csv")
def download_choices(visit: Visitor) -> Response:
    visit.caller.require("read")
    found = _of_every_row(visit)
    rows = (
        [line.table.split["choice"], *(getattr(line.table, name) for name in _RATE_COLUMNS), line.guard]
        for line in found.choices
    )
    return _download(visit, "choices", found, ["choice", *_RATE_COLUMNS, "guard"], rows)


@router.get("/confusion.csv")
def download_confusion(visit: Visitor) -> Response:
    visit.caller.require("read")
    found = _of_every_row(visit)
    matrix = found.rows.confusion
    names = matrix.row_names() if matrix else []
    rows = zip(names, matrix.counts, matrix.unknown, strict=True) if matrix else ()
    cells = ([name, *counts, unknown] for name, counts, unknown in rows)
    return _download(visit, "confusion", found, ["choice", *names, "(unknown)"], cells)


def _of_every_row(visit: Visit) -> JudgePage:
    """Gather the figures from every decision, since a file cannot say that it covers only the latest."""
    return judge_page(visit.ledger, visit.caller, visit.query(JudgePageQuery).model_copy(update={"every_row": True}))


def _download(
    visit: Visit, name: str, found: JudgePage, headings: Sequence[str], rows: Iterable[Sequence[object]]
) -> Response:
    filters = visit.query(JudgePageQuery).model_dump(mode="json", include=_FILTERS)
    return csv_of_view(name, found.series._asdict() | filters, headings, rows)
