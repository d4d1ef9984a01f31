"""`hitrate check`, whose exit status is its answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

import hitrate.releases.check
from hitrate.domain.errors import HitrateError
from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask, ask_server_for, with_query
from hitrate.doors.cli.output import complain, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.doors.tracebacks import print_traceback
from hitrate.releases.check_models import Check, CheckQuery, CheckStatus
from hitrate.settings import load_settings

app = typer.Typer()

_EXITS: dict[CheckStatus, int] = {"pass": 0, "fail": 1, "insufficient": 2}
_WORDS: dict[CheckStatus, str] = {"pass": "PASS", "fail": "FAIL", "insufficient": "TOO LITTLE EVIDENCE"}
_ERROR = 3


@contextmanager
def _errors_exit_apart() -> Iterator[None]:
    """Give errors an exit status of their own, since the usual 1 and 2 would read as verdicts."""
    try:
        yield
    except typer.Exit:
        raise
    except typer.TyperException as error:
        error.exit_code = _ERROR
        raise
    except HitrateError as error:
        complain(error.message)
        raise typer.Exit(_ERROR) from None
    except Exception as error:
        print_traceback(error)
        raise typer.Exit(_ERROR) from None


class _Gate(EachFlagOnce):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _errors_exit_apart():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _errors_exit_apart():
            return super().invoke(ctx)


@app.command(cls=_Gate)
@with_query(CheckQuery)
def check(
    *,
    query: CheckQuery,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Gate a release. Exits 0 for a pass, 1 for a failure, 2 for too little evidence and 3 for an error.

    With HITRATE_URL it asks that server, with the token in HITRATE_TOKEN, and opens no database.
    """
    settings = load_settings()
    route = Route("GET", "/v1/check", Check, query)
    result = (
        ask(route, hitrate.releases.check.check, project)
        if settings.url is None
        else ask_server_for(project, settings, route)
    )
    if as_json:
        print_json(result)
    else:
        for finding in result.findings:
            subject = (
                " · ".join(
                    filter(None, (finding.category, finding.judge, finding.version and f"version {finding.version}"))
                )
                or "all decisions"
            )
            say(f"{_WORDS[finding.status]}  {subject}\n  {finding.text}")
        say(f"Result: {_WORDS[result.status]}")
    raise typer.Exit(_EXITS[result.status])
