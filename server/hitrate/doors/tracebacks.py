"""Tracebacks without users' text.

An exception's message and notes may quote anything that the code was given, so a traceback keeps
only frames, types and error codes.
"""

import errno
import logging
import re
import sys
import textwrap
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from hitrate.domain.errors import BadSettings, DatabaseUnavailable, SchemaTooNew

# These speak of the installation, and say how to mend it.
_SAFE_MESSAGES = (BadSettings, DatabaseUnavailable, SchemaTooNew, ImportError)
_CAUSE = "\nThe above exception was the direct cause of the following exception:\n\n"
_CONTEXT = "\nDuring handling of the above exception, another exception occurred:\n\n"
# Where a message that a library has formatted itself starts to quote a value, as asyncio's do.
_QUOTATION = re.compile(r"""[\n<({\["'].*""", re.DOTALL)


def format_traceback(error: BaseException) -> str:
    """Format `error`, its causes and the members of its groups as Python does, without messages or notes."""
    return _format_chain(error, set()).rstrip()


def print_traceback(error: BaseException) -> None:
    print(format_traceback(error), file=sys.stderr)


@contextmanager
def private_tracebacks() -> Iterator[None]:
    """Keep users' text out of what any thread or library logs, warns of or dies of.

    An exception that leaves the block is printed in the same way, and ends the process with status 1.
    """
    with ExitStack() as undo:
        for module, name, value in (
            (threading, "excepthook", _print_uncaught),
            (sys, "unraisablehook", _print_uncaught),
            (warnings, "formatwarning", _format_warning),
            # A handler that fails would print its record's arguments.
            (logging, "raiseExceptions", False),
        ):
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        # Unlike a formatter, the factory also reaches handlers that libraries add for themselves.
        factory = logging.getLogRecordFactory()
        undo.callback(logging.setLogRecordFactory, factory)
        logging.setLogRecordFactory(partial(_make_record, factory))
        try:
            yield
        except Exception as error:
            print_traceback(error)
            raise SystemExit(1) from None


def _format_chain(error: BaseException | None, seen: set[int]) -> str:
    parts, link = [], ""
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        parts.append(_format_one(error, seen) + link)
        if error.__cause__ is not None:
            error, link = error.__cause__, _CAUSE
        else:
            error, link = None if error.__suppress_context__ else error.__context__, _CONTEXT
    return "".join(reversed(parts))


def _format_one(error: BaseException, seen: set[int]) -> str:
    frames = traceback.format_tb(error.__traceback__)
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    return "".join(
        [
            "Traceback (most recent call last):\n" if frames else "",
            *frames,
            f"{_summarise(error)}\n",
            *(textwrap.indent(_format_chain(member, seen), "    | ") for member in members),
        ]
    )


def _summarise(error: BaseException) -> str:
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if isinstance(error, _SAFE_MESSAGES):
        return f"{name}: {error}"
    if isinstance(error, OSError):
        code = errno.errorcode.get(error.errno or 0)
    else:
        code = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)
    return f"{name} [{code}]" if code else name


def _print_uncaught(uncaught: Any) -> None:
    if uncaught.exc_value is not None and not isinstance(uncaught.exc_value, SystemExit):
        print(f"Exception in thread {threading.current_thread().name}:", file=sys.stderr)
        print_traceback(uncaught.exc_value)


def _format_warning(_message: object, category: type[Warning], filename: str, lineno: int, _line: object = None) -> str:
    # Pydantic's warnings quote the value that it was serialising.
    return f"{filename}:{lineno}: {category.__name__}\n"


def _make_record(factory: Callable[..., logging.LogRecord], *arguments: Any, **options: Any) -> logging.LogRecord:
    record = factory(*arguments, **options)
    if record.exc_info and record.exc_info[1] is not None:
        record.exc_text = format_traceback(record.exc_info[1])
    record.exc_info = None
    # Below a warning only uvicorn is heard, which says where it listens.
    if record.levelno >= logging.WARNING and record.name.partition(".")[0] != "hitrate":
        _drop_values(record)
    return record


def _drop_values(record: logging.LogRecord) -> None:
    """Reduce a library's message to its own words and numbers."""
    if record.args and isinstance(record.args, tuple):
        record.args = tuple(_without_text(value) for value in record.args)
    elif isinstance(record.msg, str):
        record.msg, record.args = _QUOTATION.sub("...", record.msg), ()
    else:
        record.msg, record.args = _without_text(record.msg), ()


def _without_text(value: object) -> object:
    if isinstance(value, BaseException):
        return _summarise(value)
    return value if isinstance(value, int | float) else "..."
