"""The Python client passes on the caller's trace, and works without OpenTelemetry."""

import asyncio
import sys

import httpx
from opentelemetry.sdk.trace import TracerProvider

from hitrate_client import AsyncClient, Client


def test_a_request_names_the_current_span_and_only_if_there_is_one(monkeypatch):
    sent = []

    def reply(request):
        sent.append(request.headers.get("traceparent"))
        return httpx.Response(200, json={"specs": []})

    options = {"url": "http://127.0.0.1", "token": "token", "transport": httpx.MockTransport(reply)}
    client = Client(**options)
    client.list_specs()
    with TracerProvider().get_tracer("caller").start_as_current_span("work") as span:
        client.list_specs()
        asyncio.run(AsyncClient(**options).list_specs())
        with monkeypatch.context() as uninstalled:
            for name in [name for name in sys.modules if name.startswith("opentelemetry")]:
                uninstalled.setitem(sys.modules, name, None)
            client.list_specs()
    context = span.get_span_context()
    parent = f"00-{context.trace_id:032x}-{context.span_id:016x}-{context.trace_flags:02x}"
    assert sent == [None, parent, parent, None]
