"""The OpenAPI document. Routes read their own bodies, so that one bad item spares the rest, and declare them here."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from hitrate.domain import limits
from hitrate.doors.errors import ErrorBody

_REFERENCE = "#/components/schemas/{model}"
_BODIES: dict[str, type[BaseModel]] = {}

ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorBody, "description": "Refused. The message names the cause."},
    "5XX": {
        "model": ErrorBody,
        "description": "Not acknowledged. A write that names a ref is safe to resend.",
    },
}


def body_of(model: type[BaseModel], *, or_array: bool = False) -> dict[str, Any]:
    """The `openapi_extra` of a route whose body is `model`."""
    _BODIES[model.__name__] = model
    schema: dict[str, Any] = {"$ref": _REFERENCE.format(model=model.__name__)}
    if or_array:
        schema = {"anyOf": [schema, {"type": "array", "items": schema, "maxItems": limits.ARRAY_ITEMS}]}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def describe_api(app: FastAPI) -> None:
    def openapi() -> dict[str, Any]:
        if app.openapi_schema is None:
            document = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
            _, bodies = models_json_schema(
                [(model, "validation") for model in _BODIES.values()], ref_template=_REFERENCE
            )
            components = document["components"]
            components["schemas"] = dict(sorted((bodies["$defs"] | components["schemas"]).items()))
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            app.openapi_schema = document | {"security": [{"token": []}]}
        return app.openapi_schema

    app.openapi = openapi  # type: ignore[method-assign]


def parameters_of(model: type[BaseModel]) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads its query as `model` itself, to spare the work when it is empty."""
    fields = model.model_json_schema()["properties"]
    return {"parameters": [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]}
