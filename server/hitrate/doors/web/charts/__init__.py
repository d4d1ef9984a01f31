"""Charts as inline SVG, safe to put in a template. They hold no style or script: static/charts.css draws them."""

from hitrate.doors.web.charts.canvas import MOST_OVERLAID, chart_key
from hitrate.doors.web.charts.classes import class_curve
from hitrate.doors.web.charts.fitted import fitted_curve
from hitrate.doors.web.charts.over_time import timeline_chart
from hitrate.doors.web.charts.reliability import claim_bar, reliability_diagram
from hitrate.doors.web.charts.scores import risk_coverage_chart, score_histogram

__all__ = [
    "MOST_OVERLAID",
    "chart_key",
    "claim_bar",
    "class_curve",
    "fitted_curve",
    "reliability_diagram",
    "risk_coverage_chart",
    "score_histogram",
    "timeline_chart",
]
