"""Asking the server at HITRATE_URL, in place of a local ledger."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from hitrate.domain.errors import BadSettings, HitrateError
from hitrate.settings import Settings

T = TypeVar("T")
_TIMEOUT_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Route(Generic[T]):
    """A request to the HTTP API, and the type of its reply."""

    method: Literal["GET", "POST", "PUT", "DELETE"]
    path: str
    reply: type[T]
    request: BaseModel | None = None


def ask_server(settings: Settings, route: Route[T]) -> T:
    import httpx

    from hitrate.doors.errors import ErrorBody

    if settings.url is None or settings.token is None:
        raise BadSettings("HITRATE_URL is set, so HITRATE_TOKEN must hold a token for that server.")
    try:
        response = httpx.request(
            route.method,
            settings.url.rstrip("/") + route.path,
            headers={"authorization": f"Bearer {settings.token.get_secret_value()}"},
            timeout=httpx.Timeout(_TIMEOUT_SECONDS, connect=10),
            **_arguments(route),
        )
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise BadSettings("HITRATE_URL must be a URL such as http://localhost:8000.") from None
    except (httpx.LocalProtocolError, UnicodeError):
        # Its own message would show the token.
        raise BadSettings("HITRATE_URL or HITRATE_TOKEN holds a character that cannot be sent.") from None
    except httpx.HTTPError as error:
        raise HitrateError(f"The server at HITRATE_URL gave no answer: {str(error) or type(error).__name__}.") from None
    try:
        if response.is_success:
            return TypeAdapter(route.reply).validate_json(b"null" if response.status_code == 204 else response.content)
        raise HitrateError(ErrorBody.model_validate_json(response.content).error.message)
    except ValidationError:
        raise HitrateError(
            f"HITRATE_URL answered with status {response.status_code}, and not as hitrate does."
        ) from None


def _arguments(route: Route[T]) -> dict[str, Any]:
    if route.request is None:
        return {}
    if route.method == "GET":
        return {"params": route.request.model_dump(mode="json", exclude_none=True)}
    # In a change to the policy, null resets a rule and a field that is left out keeps it.
    return {"json": route.request.model_dump(mode="json", exclude_unset=True)}
