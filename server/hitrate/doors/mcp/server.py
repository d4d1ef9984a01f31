"""The MCP server.

It is built on the SDK's low-level `Server`, because `MCPServer` drops unknown arguments without a
word and lists the same tools to every token.
"""

import asyncio
import inspect
import logging
from functools import cache
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError
from pydantic_core import to_json, to_jsonable_python

from hitrate.domain.access import Caller
from hitrate.domain.answers import Answer, problem_of
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import HitrateError, Internal
from hitrate.doors.gate import caller_of
from hitrate.doors.mcp.arguments import read_arguments
from hitrate.doors.mcp.schemas import input_schema, output_schema
from hitrate.doors.mcp.tools import TOOLS
from hitrate.ledger.context import Ledger
from hitrate.reports.bins import short_bin_table
from hitrate.transfer.restore import require_restored

log = logging.getLogger(__name__)

Context = ServerRequestContext[Any]

INSTRUCTIONS = """\
hitrate measures how often decisions turn out right, and tells you when you may act without a person.
Call `decide` to have a judge choose among options, or `record` to store a choice of your own.
Call `answer` to have a language model answer in free text.
Keep the `job_id` of every answer, and pass it on with your work: the outcome is reported against it.
Obey `action`. Act alone only on `auto`. On `review` or `review_elevated`, ask a person first. On
`refuse`, do not act on the choice. A high confidence or separation is never permission.
Afterwards, call `report_action` to say what was done."""

_BINS = types.Resource(
    uri="hitrate://bins",
    name="bin_table",
    title="Hit rates by bin",
    description="How often decisions were right in each decile of score, for each category and judge.",
    mime_type="application/json",
)


def build_server(ledger: Ledger, local_caller: Caller | None = None) -> Server[Any]:
    """Build the MCP server. Over HTTP the caller is the request's token, and over stdio `local_caller`."""

    def caller(context: Context) -> Caller:
        return local_caller or caller_of(context.request)  # type: ignore[arg-type]

    async def check_restored() -> None:
        """Refuse a project that is being restored. Over HTTP the token's look-up does this."""
        if local_caller:
            await asyncio.to_thread(require_restored, ledger, local_caller.project)

    async def list_tools(context: Context, _params: object) -> types.ListToolsResult:
        allowed = [name for name, tool in TOOLS.items() if caller(context).may(*tool.scopes)]
        return types.ListToolsResult(tools=[_describe(name) for name in allowed])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        tool = TOOLS[params.name]
        try:
            await check_restored()
            caller(context).require(*tool.scopes)
            arguments = read_arguments(params.arguments or {}, _describe(params.name).input_schema)
            value = await tool.run(ledger, caller(context), arguments)
        except Exception as error:
            if not isinstance(error, HitrateError):
                log.exception("The tool %s failed", params.name)
                error = Internal()
            return types.CallToolResult(content=[_as_text({"error": problem_of(error)})], is_error=True)
        return types.CallToolResult(
            content=[_as_text(value)],
            structured_content=to_jsonable_python(value),
            is_error=type(value) is Answer and value.status == "failed",
        )

    async def list_resources(context: Context, _params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_BINS] if caller(context).may("read", "figures") else [])

    async def list_templates(_context: Context, _params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if params.uri != _BINS.uri:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {_BINS.uri}.", {"uri": params.uri})
        try:
            await check_restored()
            table = await asyncio.to_thread(short_bin_table, ledger, caller(context), BinQuery())
        except HitrateError as error:
            raise MCPError(types.INVALID_REQUEST, error.message, {"code": error.code}) from error
        text = types.TextResourceContents(uri=_BINS.uri, mime_type=_BINS.mime_type, text=table.model_dump_json())
        return types.ReadResourceResult(contents=[text])

    server: Server[Any] = Server(
        "hitrate",
        version=version("hitrate"),
        instructions=INSTRUCTIONS,
        # No tool takes an argument from a header, so the SDK need not list the tools to check a call.
        get_tool_input_schema=lambda _name: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )
    server.middleware.append(_hide_bugs)
    return server


async def _hide_bugs(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Log a bug and raise a plain error, since the SDK would put the exception's message on its span."""
    try:
        return await call_next(ctx)
    except (MCPError, ValidationError):
        raise
    except Exception:
        log.exception("An MCP request failed")
        raise MCPError(types.INTERNAL_ERROR, Internal().message) from None


def _as_text(value: object) -> types.TextContent:
    return types.TextContent(type="text", text=to_json(value).decode())


@cache
def _describe(name: str) -> types.Tool:
    tool = TOOLS[name]
    return types.Tool(
        name=name,
        title=tool.title,
        description=inspect.getdoc(tool.run),
        input_schema=input_schema(tool.takes),
        output_schema=output_schema(tool.gives),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=False,
            idempotent_hint=tool.idempotent,
            open_world_hint=False,
        ),
    )
