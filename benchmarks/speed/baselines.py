"""What the same stack does with no ledger behind it. It has hitrate's request log and collector settings."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import typer
import uvicorn
from fastapi import FastAPI
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import create_engine, make_url
from starlette.routing import Route

from hitrate.doors.app import tune_gc
from hitrate.doors.logs import log_config
from hitrate.doors.monitoring import Monitoring
from hitrate.settings import load_settings

_COLUMNS = "ref text, category text, judge text, choice text, confidence float8, correct bool"
_INSERT = f"""
    INSERT INTO bare SELECT * FROM json_to_recordset(%s::json) AS sent({_COLUMNS}) ON CONFLICT DO NOTHING RETURNING ref
"""


class Item(BaseModel):
    ref: str
    category: str | None = None
    judge: str | None = None
    choice: str | None = None
    confidence: float | None = None
    correct: bool | None = None


async def _do_nothing(_context: object, _params: object) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text="{}")], structured_content={})


def create_app(database_url: str) -> FastAPI:
    engine = create_engine(make_url(database_url).set(drivername="postgresql+psycopg"))
    with engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE TABLE bare ({_COLUMNS}, PRIMARY KEY (ref))")
    tools: Server[Any] = Server("bare", get_tool_input_schema=lambda _name: None, on_call_tool=_do_nothing)
    sessions = StreamableHTTPSessionManager(tools, stateless=True, json_response=True)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with sessions.run():
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(sessions)))

    @app.post("/nothing")
    async def do_nothing(item: Item) -> dict[str, str]:
        return {"status": "stored"}

    @app.post("/insert")
    def insert(items: list[Item]) -> list[str]:
        with engine.begin() as connection:
            return list(connection.exec_driver_sql(_INSERT, (to_json(items).decode(),)).scalars())

    @app.get("/healthz")
    async def check_health() -> None:
        pass

    app.add_middleware(Monitoring)
    return app


def main(port: int) -> None:
    app = create_app(os.environ["HITRATE_DATABASE_URL"])
    tune_gc()
    logs = log_config(load_settings())
    uvicorn.run(app, port=port, log_config=logs, access_log=False, proxy_headers=False, server_header=False, ws="none")


if __name__ == "__main__":
    typer.run(main)
