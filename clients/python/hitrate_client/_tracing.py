"""Passing on the caller's trace, where their program uses OpenTelemetry."""

import sys


def trace_headers() -> dict[str, str]:
    """The current span as W3C Trace Context, which is what the server reads. Baggage stays with the caller."""
    # A program that has not imported this has no span, and may not have the package.
    if sys.modules.get("opentelemetry.trace") is None:
        return {}
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    headers: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(headers)
    return headers
