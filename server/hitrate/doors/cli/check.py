"""`hitrate check`, whose exit status is its answer."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.checks import Check, CheckQuery, Status
from hitrate.domain.errors import BadSettings, HitrateError, Invalid
from hitrate.doors.cli.options import AsJson, EachFlagOnce, opened, operator, with_query
from hitrate.doors.cli.output import complain, print_json, say
from hitrate.doors.errors import ErrorBody
from hitrate.ledger import checking
from hitrate.settings import Settings, load_settings

app = typer.Typer()

_EXITS: dict[Status, int] = {"pass": 0, "fail": 1, "insufficient": 2}
_WORDS: dict[Status, str] = {"pass": "PASS", "fail": "FAIL", "insufficient": "TOO LITTLE EVIDENCE"}
_ERROR = 3
_TIMEOUT_SECONDS = 300


@contextmanager
def _errors_exit_apart() -> Iterator[None]:
    """Elsewhere an error exits 1 and a bad flag 2, which here would read as verdicts."""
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
    except Exception:
        traceback.print_exc()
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
    project: Annotated[str | None, typer.Option("--project", help="The project, where no token names one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Gate a release. Exits 0 for a pass, 1 for a failure, 2 for too little evidence and 3 for an error.

    With HITRATE_URL it asks that server, with the token in HITRATE_TOKEN, and opens no database.
    """
    settings = load_settings()
    if settings.url is None:
        with opened() as ledger:
            result = checking.check(ledger, operator(project or DEFAULT_PROJECT), query)
    elif project is None:
        result = _ask_server(settings.url, settings, query)
    else:
        raise Invalid("With HITRATE_URL the project is that of HITRATE_TOKEN. Leave --project out.")
    if as_json:
        print_json(result)
    else:
        for finding in result.findings:
            subject = " · ".join(filter(None, (finding.category, finding.judge))) or "all decisions"
            say(f"{_WORDS[finding.status]}  {subject}\n  {finding.text}")
        say(f"Result: {_WORDS[result.status]}")
    raise typer.Exit(_EXITS[result.status])


def _ask_server(url: str, settings: Settings, query: CheckQuery) -> Check:
    import httpx

    if settings.token is None:
        raise BadSettings("HITRATE_URL is set, so HITRATE_TOKEN must hold a token with the scope `read`.")
    try:
        response = httpx.get(
            f"{url.rstrip('/')}/v1/check",
            params=query.model_dump(mode="json", exclude_none=True),
            headers={"authorization": f"Bearer {settings.token.get_secret_value()}"},
            timeout=httpx.Timeout(_TIMEOUT_SECONDS, connect=10),
        )
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise BadSettings("HITRATE_URL must be a URL such as http://localhost:8000.") from None
    except (httpx.LocalProtocolError, UnicodeError):
        # Its own message would show the token.
        raise BadSettings("HITRATE_URL or HITRATE_TOKEN holds a character that cannot be sent.") from None
    except httpx.HTTPError as error:
        raise HitrateError(f"The server at HITRATE_URL gave no answer: {str(error) or type(error).__name__}.") from None
    try:
        if response.status_code == 200:
            return Check.model_validate_json(response.content)
        raise HitrateError(ErrorBody.model_validate_json(response.content).error.message)
    except ValidationError:
        raise HitrateError(
            f"HITRATE_URL answered with status {response.status_code}, and not as hitrate does."
        ) from None
