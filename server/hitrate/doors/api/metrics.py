"""Prometheus metrics."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from hitrate.doors.gate import caller_of, ledger_of
from hitrate.doors.monitoring import PROCESS_METRICS
from hitrate.reports.gauges import read_gauges
from hitrate.reports.models.gauges import Gauges

router = APIRouter(tags=["operations"])

_LABELS = ("project", "category", "judge", "scale", "signal", "version")
_FIGURES = {
    "hit_rate": "The share of hits, weighted where only a sample of the decisions owes an outcome.",
    "mean_confidence": "The mean confidence claimed for decisions with an outcome.",
    "ece": "Expected calibration error over deciles.",
    "brier": "Brier score.",
}


class _Snapshot:
    def __init__(self, project: str, gauges: Gauges, workers_folder: str | None) -> None:
        self._project, self._gauges, self._workers_folder = project, gauges, workers_folder

    def collect(self) -> Iterator[Metric]:
        if self._workers_folder is None:
            for metric in PROCESS_METRICS:
                yield from metric.collect()
        else:
            yield from MultiProcessCollector(None, self._workers_folder).collect()  # type: ignore[no-untyped-call]
        yield from self._project_wide()
        yield from self._by_series()

    def _project_wide(self) -> Iterator[Metric]:
        for name, field in Gauges.model_fields.items():
            if field.annotation is int:
                gauge = GaugeMetricFamily(f"hitrate_{name}", field.description or "", labels=["project"])
                gauge.add_metric([self._project], getattr(self._gauges, name))
                yield gauge

    def _by_series(self) -> Iterator[Metric]:
        counts = GaugeMetricFamily("hitrate_decisions", "Decisions, by their outcome.", labels=[*_LABELS, "outcome"])
        figures = {name: GaugeMetricFamily(f"hitrate_{name}", text, labels=_LABELS) for name, text in _FIGURES.items()}
        for table in self._gauges.tables:
            labels = [self._project, table.category or "", table.judge or "", table.scale, table.signal or ""]
            labels.append(table.version or "")
            outcomes = {"hit": table.hits, "miss": table.n - table.hits, "pending": table.pending, "void": table.void}
            for outcome, count in (outcomes | {"unchecked": table.unchecked, "abstained": table.abstained}).items():
                counts.add_metric([*labels, outcome], count)
            for name, gauge in figures.items():
                if (value := getattr(table, name)) is not None:
                    gauge.add_metric(labels, value)
        yield counts
        yield from figures.values()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Prometheus metrics for the server and for the token's project. Scope: `read`."""
    ledger, caller = ledger_of(request), caller_of(request)
    snapshot = _Snapshot(caller.project, read_gauges(ledger, caller), ledger.settings.metrics_folder)
    return Response(generate_latest(snapshot), media_type=CONTENT_TYPE_PLAIN_0_0_4)
