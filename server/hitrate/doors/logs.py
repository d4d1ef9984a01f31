"""Logging. Logs go to stderr, since stdout carries MCP over stdio, and they hold no users' text."""

import json
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from hitrate.doors.tracebacks import format_traceback
from hitrate.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class Formatter(logging.Formatter):
    """Writes a record and its `fields` as one line, of JSON or of text."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields: dict[str, object] = {"request_id": request_id.get(), **getattr(record, "fields", {})}
        fields = {name: value for name, value in fields.items() if value is not None}
        error = record.exc_info[1] if record.exc_info else None
        trace = record.exc_text if error is None else format_traceback(error)
        if not self._as_json:
            words = [time, record.levelname, record.getMessage(), *(f"{k}={v}" for k, v in fields.items())]
            return " ".join(words) + (f"\n{trace}" if trace else "")
        head = {
            "time": time,
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(head | fields | ({"exception": trace} if trace else {}))


def log_config(settings: Settings) -> dict[str, Any]:
    as_json = settings.log_format == "json" if settings.log_format else not sys.stderr.isatty()
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": Formatter, "as_json": as_json}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {name: {"level": settings.log_level.upper()} for name in ("hitrate", "uvicorn.error")},
    }
