"""Naming the series of one category, and finding one by what a link says of it."""

from collections import Counter
from collections.abc import Mapping

from hitrate.domain.errors import NotFound
from hitrate.domain.rows import Series
from hitrate.reports.models.judge_page import JudgePageQuery

_NO_JUDGE = "No judge named"


def series_name(series: Series) -> str:
    """Name a series by all that can tell it from another of its category."""
    scale = "no score" if series.scale == "none" else series.scale
    parts = (series.judge or _NO_JUDGE, series.version and f"version {series.version}", scale, series.signal)
    return " · ".join(filter(None, parts))


def short_names(in_category: Mapping[int, Series]) -> dict[int, str]:
    """Name each series by its judge alone, unless that judge has others."""
    counts = Counter(series.judge for series in in_category.values())
    return {
        series_id: series_name(series) if counts[series.judge] > 1 else series.judge or _NO_JUDGE
        for series_id, series in in_category.items()
    }


def find_series(in_category: Mapping[int, Series], query: JudgePageQuery) -> int:
    """Return the id of the series that the query names. Of several, one with no further name is the one meant."""
    said = query.model_dump(include={"version", "scale", "signal"}, exclude_none=True) | {"judge": query.judge}
    matches = {key: series for key, series in in_category.items() if said.items() <= series._asdict().items()}
    if not matches:
        whose = "that name no judge" if query.judge is None else f"by the judge {query.judge!r}"
        further = "".join(f", with the {name} {value!r}" for name, value in said.items() if name != "judge")
        raise NotFound(f"That category has no decisions {whose}{further}. The overview lists those that there are.")
    return min(
        matches, key=lambda key: (matches[key].version != query.version, matches[key].signal != query.signal, key)
    )


def find_named(in_category: Mapping[int, Series], name: str) -> list[int]:
    """Return the id of the series with this name, or of each series of the judge that has it."""
    found = [key for key, series in in_category.items() if name in (series_name(series), series.judge or _NO_JUDGE)]
    if not found:
        raise NotFound(f"That category has no decisions by {name!r}. The overview lists those that there are.")
    return found
