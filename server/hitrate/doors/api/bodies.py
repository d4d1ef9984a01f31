"""Reading a request's body, and answering one item or an array."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from fastapi import Request, Response

from hitrate.domain import limits
from hitrate.domain.answers import Receipt, Receipts
from hitrate.domain.errors import HitrateError, Invalid, TooLarge
from hitrate.domain.fields import Model, parse
from hitrate.doors.errors import ErrorBody, json_response
from hitrate.ledger.item_results import single_result, summarise

SOME_REJECTED: dict[int | str, dict[str, Any]] = {
    422: {"model": Receipts | ErrorBody, "description": "Malformed. In an array, the other items are stored."}
}
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def _count_values(body: bytes) -> int:
    """Count a body's JSON values unparsed: every one but the outermost follows a comma or an opening bracket."""
    return 1 + body.count(b",") + body.count(b"[") + body.count(b"{")


def check_values(body: bytes) -> None:
    most = limits.JSON_VALUES
    # Punctuation in strings does not count. A value may be two strings, with its key.
    if _count_values(body) > most and _count_values(_STRING.sub(b"", body, count=2 * most)) > most:
        raise TooLarge(f"The body is past the limit of {most:,} values of JSON. Send it in parts.")


def check_parameters(request: Request, parameters: Collection[str] = (), advice: str = "/docs lists them.") -> None:
    """Refuse any parameter in the URL that is not among `parameters`, since it would be ignored."""
    if request.scope["query_string"] and (stray := [name for name in request.query_params if name not in parameters]):
        raise Invalid(f"{stray[0][: limits.NAME_CHARACTERS]!r} is not a parameter of this URL. {advice}")


async def read_json(request: Request, parameters: Collection[str] = ()) -> Any:
    check_parameters(request, parameters, "Fields go in the JSON body.")
    body = await request.body()
    check_values(body)
    # Python's parser lets NaN and broken text through, to be refused item by item with the field named.
    try:
        return json.loads(body)
    except RecursionError:
        raise Invalid("The body is nested too deeply.") from None
    except ValueError as error:
        raise Invalid(f"The body is not JSON: {error}.") from None


async def read_model(request: Request, model: type[Model]) -> Model:
    return parse(model, await read_json(request))


def items_of(body: object) -> list[object]:
    return body if isinstance(body, list) else [body]


def receipts_response(results: Sequence[Receipt | HitrateError], *, alone: bool = False) -> Response:
    if alone:
        return json_response(single_result(results))
    receipts = summarise(results)
    return json_response(receipts, 422 if receipts.rejected else 200)
