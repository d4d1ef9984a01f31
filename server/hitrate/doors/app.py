"""The one ASGI application: MCP, the HTTP API and the dashboard behind the gate."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Response
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route
from starlette.types import Scope

from hitrate.domain.errors import HitrateError
from hitrate.doors import oauth
from hitrate.doors.api import add_api
from hitrate.doors.api.otlp import export_refusal, is_export
from hitrate.doors.errors import error_response
from hitrate.doors.gate import Gate, is_page
from hitrate.doors.mcp.server import build_server
from hitrate.doors.monitoring import Monitoring
from hitrate.doors.tracebacks import private_tracebacks
from hitrate.doors.web.pages import add_pages
from hitrate.doors.web.responses import error_page
from hitrate.ledger.context import Ledger
from hitrate.scheduler import run_scheduler
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger

log = logging.getLogger(__name__)

# asyncio's own pool has six threads on two cores, and six slow reads would hold up every token's look-up.
_THREADS = 64


def create_app(ledger: Ledger, resources: ExitStack | None = None) -> FastAPI:
    """Build the ASGI application. `resources` are closed when it stops."""
    sessions = StreamableHTTPSessionManager(
        build_server(ledger),
        # With no sessions any replica can answer any call, and in JSON mode a dropped call runs to its end.
        stateless=True,
        json_response=True,
        # The gate checks Host and Origin, for every route alike.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        stack = resources or ExitStack()
        try:
            stack.enter_context(run_scheduler(ledger))
            async with sessions.run():
                yield
        except Exception:
            # Starlette hands uvicorn this traceback as text, which the log does not take from a library.
            log.exception("The application could not start or stop")
            raise
        finally:
            await asyncio.to_thread(stack.close)

    app = FastAPI(
        title="hitrate",
        summary="Decisions, their outcomes, and the hit rates that join them.",
        version=version("hitrate"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Traces only, when the standard OTEL_ variables ask. FastAPI's log records could hold users' text.
        telemetry={
            "auto_configure": True,
            "metrics": False,
            "logs": False,
            "operation_spans": False,
            "exclude": is_export,
        },
    )
    # A mount would answer POST /mcp with a redirect.
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(sessions)))
    add_api(app)
    app.include_router(oauth.router)
    add_pages(app)
    app.add_middleware(Gate, ledger=ledger, refusal=_refusal)
    app.add_middleware(Monitoring)
    return app


def _refusal(scope: Scope, error: HitrateError) -> Response:
    """Return an error in the form that the path's callers read: a page, OTLP's `Status` or JSON."""
    if is_page(scope["path"]):
        return error_page(scope, error)
    return export_refusal(scope, error) if is_export(scope) else error_response(error)


def served_app() -> FastAPI:
    """The application of one uvicorn worker, from the environment."""
    resources = ExitStack()
    resources.enter_context(private_tracebacks())
    app = create_app(resources.enter_context(open_ledger(load_settings())), resources)
    tune_gc()
    return app


def tune_gc() -> None:
    """Tune the garbage collector, whose passes over everything imported would set the slowest requests' time."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
