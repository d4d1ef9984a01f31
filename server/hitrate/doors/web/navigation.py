"""The dashboard's sections, and which of them a caller may open."""

from typing import NamedTuple

from hitrate.domain.access import SCOPES, Caller


class Section(NamedTuple):
    name: str
    path: str
    drawing: str
    """Its icon, as the data of an SVG path."""


def open_sections(caller: Caller) -> list[Section]:
    """List the sections that the caller may open. The first is their home, and there is always one."""
    reads = caller.may("read")
    sections = (
        (caller.may("read", "figures"), "Overview", "/", "M3 3h6v6H3zM11 3h6v6h-6zM3 11h6v6H3zM11 11h6v6h-6z"),
        (reads, "Decisions", "/decisions", "M7 5h10M7 10h10M7 15h10M3 5h.5M3 10h.5M3 15h.5"),
        (reads or caller.may("review"), "Review", _review_path(caller), "M3 3h14v14H3zM7 10l2.2 2.2L13 8"),
        (reads, "Alerts", "/alerts", "M4 14h12l-1.5-2.5V8a4.5 4.5 0 0 0-9 0v3.5zM8.5 17h3"),
        (reads, "Settings", "/settings", "M3 6h14M3 14h14M7 3.5v5M13 11.5v5"),
        (caller.may("admin"), "Team", "/tokens", "M10 3a3 3 0 1 0 0 6a3 3 0 0 0 0-6M4 17a6 5 0 0 1 12 0z"),
        (caller.may(*SCOPES), "API", "/docs", "M7 6l-4 4 4 4M13 6l4 4-4 4"),
    )
    return [Section(name, path, drawing) for allowed, name, path, drawing in sections if allowed]


def _review_path(caller: Caller) -> str:
    """Return the queue or, for a caller who may read but not answer, the summary of second opinions."""
    return "/review" if caller.may("review", "outcomes") else "/regrades"
