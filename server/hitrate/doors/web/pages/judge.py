"""One judge in one category."""

from fastapi import APIRouter, Response

from hitrate.domain.bins import Bin
from hitrate.doors.web.responses import csv_file, csv_of, page
from hitrate.doors.web.templating import link, parameters
from hitrate.doors.web.visits import Visit, Visitor
from hitrate.files.safe_csv import csv_text
from hitrate.reports.judge_page import judge_page
from hitrate.reports.models.calibration import CoveragePoint
from hitrate.reports.models.judge_page import JudgePage, JudgePageQuery, Period

router = APIRouter(prefix="/judge")

_PROOF_COLUMNS = ("calibrated", "state", "progress", "outcomes_to_go", "overdue")


@router.get("")
def show_judge(visit: Visitor) -> Response:
    query = visit.query(JudgePageQuery)
    found = judge_page(visit.ledger, visit.caller, query)
    filters = query.model_dump(mode="json", include={"spec", "exploratory", "since", "until"}, exclude_defaults=True)
    rows = parameters(found.series._asdict(), filters, order="misses")
    linked = found.lines if visit.caller.may("read") else []
    bin_links = [link("/decisions", rows, bin=index) for index in range(len(linked))]
    return page(visit, "judge", query=query, judge_page=found, rows_link=link("/decisions", rows), bin_links=bin_links)


@router.get("/bins.csv")
def download_bins(visit: Visitor) -> Response:
    query = visit.query(JudgePageQuery)
    rows = (
        [
            *dict(line.bin).values(),
            *(line.proof and getattr(line.proof, name) for name in _PROOF_COLUMNS),
            query.exploratory,
        ]
        for line in judge_page(visit.ledger, visit.caller, query).lines
    )
    return csv_file("bins", csv_text([*Bin.model_fields, *_PROOF_COLUMNS, "exploratory"], rows))


@router.get("/thresholds.csv")
def download_thresholds(visit: Visitor) -> Response:
    return csv_of("thresholds", CoveragePoint, _of_every_row(visit).rows.risk_coverage)


@router.get("/periods.csv")
def download_periods(visit: Visitor) -> Response:
    return csv_of("periods", Period, _of_every_row(visit).timeline.periods)


@router.get("/confusion.csv")
def download_confusion(visit: Visitor) -> Response:
    visit.caller.require("read")
    matrix = _of_every_row(visit).rows.confusion
    names = matrix.row_names() if matrix else []
    rows = zip(names, matrix.counts, matrix.unknown, strict=True) if matrix else ()
    cells = ([name, *counts, unknown] for name, counts, unknown in rows)
    return csv_file("confusion", csv_text(["choice", *names, "(unknown)"], cells))


def _of_every_row(visit: Visit) -> JudgePage:
    """Gather the figures from every decision, since a file cannot say that it covers only the latest."""
    return judge_page(visit.ledger, visit.caller, visit.query(JudgePageQuery).model_copy(update={"every_row": True}))
