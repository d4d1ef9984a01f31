"""Decisions and grades from OpenTelemetry: reading OTLP, the GenAI conventions, and storing what they say."""
