"""The link from a row to the OpenTelemetry trace that made it."""

from opentelemetry import trace


def current_trace_id() -> str | None:
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None
