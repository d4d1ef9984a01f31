"""What an OTLP export says about calls to models."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from hitrate.domain.digests import digest
from hitrate.domain.errors import HitrateError

HELD_PREFIX = "otlp:"
CONTENT_WAITS = timedelta(hours=1)
"""How long a span and its content wait for each other."""


@dataclass(frozen=True, slots=True)
class SpanKey:
    """The ids of a span, in hex."""

    trace_id: str
    span_id: str

    @property
    def ref(self) -> str:
        """The ref of its decision where the provider's response id cannot be."""
        return f"{self.trace_id}-{self.span_id}"

    @property
    def held_ref(self) -> str:
        """The ref of the placeholder for the events that come before the span."""
        return HELD_PREFIX + self.ref

    @property
    def job_id(self) -> str:
        """The job id of its decision, by which an event that names only the span finds it."""
        return self.trace_id[:16] + f"{digest(self.ref) % 2**64:016x}"


@dataclass(frozen=True, slots=True)
class Call:
    """A call to a model or an agent, as the fields of a `RecordRequest`."""

    span: SpanKey
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Content:
    """The task or the answer of a call, sent apart from its span."""

    span: SpanKey
    task: str | None = None
    said: dict[str, Any] = field(default_factory=dict)
    """The answer and what is known of its stance, as the fields of a `RecordRequest`."""

    @property
    def answer(self) -> str | None:
        return self.said.get("answer")


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A grade, as the fields of a `GradeRequest` without its key."""

    span: SpanKey | None
    response_id: str | None
    fields: dict[str, Any]


Item = Call | Content | Evaluation


@dataclass(slots=True)
class Export:
    records: list[list[Item | HitrateError]] = field(default_factory=list)
    """What each span or log record of use holds."""
    passed_over: int = 0


@dataclass(frozen=True, slots=True)
class ExportResult:
    """Counts of spans or log records."""

    taken: int
    passed_over: int
    rejected: int
    """Those of which any part was refused."""
    first_error: str | None
