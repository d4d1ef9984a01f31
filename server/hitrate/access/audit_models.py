"""The audit log's entries, and the query that lists them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from hitrate.domain import limits
from hitrate.domain.fields import Reply, Request, Text

AuditAction = Literal[
    "policy_changed",
    "proof_restarted",
    "spec_declared",
    "text_erased",
    "token_created",
    "token_revoked",
    "webhook_set",
    "webhook_removed",
]
RowId = Annotated[int, Field(ge=0, le=2**63 - 1)]


class AuditQuery(Request):
    action: AuditAction | None = None
    """Only entries of this kind."""
    actor: Annotated[Text, Field(max_length=1_000)] | None = None
    """Only what this token or person did."""
    before: RowId | None = None
    """Only entries with a lower id. Send the last id of the page before."""
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 100
    """How many to list at most."""


class AuditEntry(Reply):
    id: int
    at: datetime
    actor: str
    """A token's name, `oidc:` and a person's, or `cli` for a command that opened the database."""
    action: str
    details: dict[str, Any]
    """What was changed. It holds no secret and no value from an erasure's filter."""


class AuditLog(Reply):
    entries: list[AuditEntry]
    """The newest first."""
    more: bool
    """Whether the limit left some out."""
