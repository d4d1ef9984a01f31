"""The templates, which the dashboard and the stand-alone report share. They escape every value."""

import re
import shlex
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from importlib.resources import files
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pydantic import BaseModel

from hitrate.decisions.search_models import EXCERPT_CHARACTERS, shown_action
from hitrate.domain.digests import digest
from hitrate.domain.fields import compact_json
from hitrate.domain.phrases import counted
from hitrate.domain.question import LETTERS
from hitrate.doors.web import charts
from hitrate.doors.web.charts.trends import learning_chart, trend_line
from hitrate.reports.models.calibration import THIN_BELOW, VERDICT_WORDS


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        charts=charts,
        counted=counted,
        link=link,
        parameters=parameters,
        static=static_link,
        shown_action=shown_action,
        learning_chart=learning_chart,
        trend_line=trend_line,
        letters=LETTERS,
        thin_below=THIN_BELOW,
        verdict_words=VERDICT_WORDS,
    )
    environment.filters.update(
        share=share, amount=amount, time=time, excerpt=excerpt, prose=prose, json=compact_json, shell=shlex.quote
    )
    return environment


def static_text(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")


@cache
def static_link(name: str) -> str:
    """Return a link to a static file. It changes with the file, so no browser keeps an old copy."""
    return f"/static/{name}?v={abs(digest(static_text(name))):x}"


def parameters(*sources: BaseModel | Mapping[str, object], **changes: object) -> dict[str, object]:
    """Merge queries and changes into a link's parameters, leaving out defaults and whatever is `None` or false."""
    values: dict[str, object] = {}
    for source in sources:
        values |= source.model_dump(mode="json", exclude_defaults=True) if isinstance(source, BaseModel) else source
    kept = {name: value for name, value in (values | changes).items() if value is not None and value is not False}
    return {name: "true" if value is True else value for name, value in kept.items()}


def link(path: str, *sources: BaseModel | Mapping[str, object], **changes: object) -> str:
    return f"{path}?{urlencode(parameters(*sources, **changes))}".removesuffix("?")


def share(value: float | None) -> str:
    """Write a share as a percentage. Only 0 shows as 0%, and only 1 as 100%."""
    if value is None:
        return "–"
    if value in (0, 1):
        return f"{value:.0%}"
    return "<0.1%" if value < 0.001 else ">99.9%" if value > 0.999 else f"{value:.1%}"


def amount(value: float) -> str:
    """Write an estimate, with a decimal only where it is small."""
    return f"{value:z,.{0 if abs(value) >= 10 or value.is_integer() else 1}f}"


def time(value: datetime) -> Markup:
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(value.isoformat(), value.isoformat(" ")[:16])


def excerpt(text: str) -> str:
    return text if len(text) <= EXCERPT_CHARACTERS else f"{text[:EXCERPT_CHARACTERS]}…"


def prose(text: str) -> Markup:
    """Escape text, and set whatever stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
