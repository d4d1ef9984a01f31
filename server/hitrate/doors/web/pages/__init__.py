"""The dashboard: pages that are rendered here, and work without a script."""

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from hitrate.doors.gate import is_page
from hitrate.doors.web.pages import decisions, docs, judge, overview, review, settings, sign_in, team
from hitrate.doors.web.responses import problem_page

ROUTERS = [module.router for module in (overview, judge, decisions, review, settings, team, docs, sign_in)]


def add_pages(app: FastAPI) -> None:
    """Add the dashboard to the app. Call it after adding the API, which keeps its own answer for unknown routes."""
    for router in ROUTERS:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("hitrate.doors.web", "static")]))
    in_the_api = app.exception_handlers[HTTPException]

    @app.exception_handler(HTTPException)
    async def no_page(request: Request, error: HTTPException) -> Response:
        if not is_page(request.scope["path"]):
            return await in_the_api(request, error)  # type: ignore[misc, no-any-return]
        advice = "There is no such page. /docs lists the API's routes." if error.status_code == 404 else error.detail
        response = problem_page(request.scope, error.status_code, advice)
        response.headers.update(error.headers or {})
        return response
