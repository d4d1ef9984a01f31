"""Pages, downloads, redirects and errors, each with the headers that keep it private."""

import re
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from itertools import chain
from urllib.parse import quote

from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.types import Scope

from hitrate.domain.errors import HitrateError, Unauthorized
from hitrate.doors.errors import error_headers, status_of
from hitrate.doors.web.templating import templates
from hitrate.doors.web.visits import Visit
from hitrate.files.safe_csv import csv_text

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    # With `no-referrer`, a browser would send our own forms with the origin `null`.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
}
# Excel reads a file as UTF-8 only if it begins with this mark.
_EXCEL_MARK = "\ufeff"
_NAME_BYTES = 200


def page(visit: Visit | None, name: str, status: int = 200, /, **values: object) -> Response:
    return HTMLResponse(templates().get_template(f"{name}.html").render(visit=visit, **values), status, _HEADERS)


def see_other(url: str) -> Response:
    return RedirectResponse(url, 303, _HEADERS)


def download(name: str, content: str | bytes, media_type: str) -> Response:
    return Response(content, 200, _HEADERS | {"content-disposition": f'attachment; filename="{name}"'}, media_type)


def csv_of_view(
    name: str, filters: Mapping[str, object], headings: Sequence[str], rows: Iterable[Sequence[object]]
) -> Response:
    """Stream a view as CSV. The file's name has the filters, and so do further columns, which outlast a renaming."""
    stated = {key: value for key, value in filters.items() if key not in headings}
    pieces = csv_text([*headings, *stated], ([*row, *stated.values()] for row in rows))
    said = (f"{key}-{str(value).removesuffix('T00:00:00Z')}" for key, value in filters.items() if value)
    stem = re.sub(r"[^\w.-]+", "-", "_".join([name, *said])).encode()[:_NAME_BYTES].decode(errors="ignore")
    disposition = f"attachment; filename=\"{name}.csv\"; filename*=UTF-8''{quote(stem)}.csv"
    headers = _HEADERS | {"content-disposition": disposition}
    return StreamingResponse(chain([_EXCEL_MARK], pieces), 200, headers, "text/csv")


def sign_in_page(
    scope: Scope, then: str, problem: str | None = None, status: int = 401, problems: Mapping[str, str] | None = None
) -> Response:
    """Return the sign-in form. `problem` is about the provider, and `problems` are about the form's fields."""
    oidc = scope["hitrate.ledger"].settings.oidc
    response = page(None, "sign_in", status, then=then, problem=problem, problems=problems or {}, oidc=oidc)
    response.headers.update(error_headers(Unauthorized()) if status == 401 else {})
    return response


def problem_page(scope: Scope, status: int, message: str) -> Response:
    return page(scope.get("hitrate.visit"), "error", status, heading=HTTPStatus(status).phrase, message=message)


def error_page(scope: Scope, error: HitrateError) -> Response:
    """Return the page for an error, which is the sign-in form if the caller is not signed in."""
    if isinstance(error, Unauthorized):
        asked = f"{quote(scope['path'])}?{scope['query_string'].decode('latin-1')}".removesuffix("?")
        return sign_in_page(scope, asked if scope["method"] == "GET" else "/")
    response = problem_page(scope, status_of(error), error.message)
    response.headers.update(error_headers(error))
    return response
