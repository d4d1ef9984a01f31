"""The HTTP API."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from hitrate.domain.answers import Problem
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import describe_errors
from hitrate.doors.api import (
    alerts,
    bins,
    cascades,
    check,
    decisions,
    erasures,
    health,
    metrics,
    otlp,
    outcomes,
    policy,
    report,
    reviews,
    savings,
    team,
)
from hitrate.doors.api.schema import ERRORS, describe_api
from hitrate.doors.errors import ErrorBody, error_response, json_response


def add_api(app: FastAPI) -> None:
    # Routes are tried in this order, so the busiest come first.
    busiest = (outcomes, decisions)
    figures = (bins, report, savings, cascades)
    for module in (*busiest, *figures, policy, reviews, alerts, check, erasures, team, health, metrics):
        app.include_router(module.router, responses=ERRORS)
    app.include_router(otlp.router)
    app.exception_handler(RequestValidationError)(_bad_parameters)
    app.exception_handler(HTTPException)(_no_route)
    describe_api(app)


async def _bad_parameters(_request: Request, error: RequestValidationError) -> Response:
    # The first part of a location says only that it is in the query or the path.
    details = [{**detail, "loc": detail["loc"][1:]} for detail in error.errors()]
    return error_response(Invalid(describe_errors(details)))  # type: ignore[arg-type]


async def _no_route(request: Request, error: HTTPException) -> Response:
    if otlp.is_export(request.scope):
        return otlp.export_failure(request.scope, error.status_code, f"{error.detail}.", error.headers)
    code = str(error.detail).lower().replace(" ", "_")
    problem = Problem(code=code, message=f"{error.detail}. /docs lists the routes.")
    response = json_response(ErrorBody(error=problem), error.status_code)
    response.headers.update(error.headers or {})
    return response
