"""The HTTP status and body of each error."""

from pydantic_core import to_json
from starlette.responses import Response

from hitrate.alerts.webhook import NotDelivered
from hitrate.domain import errors, limits
from hitrate.domain.answers import Problem, problem_of
from hitrate.domain.fields import Reply


class TooSlow(errors.TryLater):
    """A request's body did not arrive in time."""

    code = "too_slow"

    def __init__(self, reason: str | None = None) -> None:
        pace = f"{limits.UPLOAD_BYTES_A_SECOND // 1024} KiB a second"
        super().__init__(reason or f"The body stopped, or fell {limits.READ_SECONDS} s behind a pace of {pace}.")


_STATUSES: dict[type[errors.HitrateError], int] = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    TooSlow: 408,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.WrongHost: 421,
    errors.Invalid: 422,
    errors.RateLimited: 429,
    errors.JudgeFailed: 502,
    NotDelivered: 502,
    errors.TryLater: 503,
    errors.JudgeUnavailable: 503,
}


class ErrorBody(Reply):
    error: Problem


def status_of(error: errors.HitrateError) -> int:
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), status, media_type="application/json")


def error_response(error: errors.HitrateError) -> Response:
    response = json_response(ErrorBody(error=problem_of(error)), status_of(error))
    response.headers.update(error_headers(error))
    return response


def error_headers(error: errors.HitrateError) -> dict[str, str]:
    if isinstance(error, TooSlow):
        return {"retry-after": str(error.retry_after_seconds), "connection": "close"}
    if isinstance(error, errors.TryLater):
        return {"retry-after": str(error.retry_after_seconds)}
    return {"www-authenticate": 'Bearer realm="hitrate"'} if isinstance(error, errors.Unauthorized) else {}
