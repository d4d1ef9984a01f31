"""Who is calling, and what they may do."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import Field

from hitrate.domain.errors import Forbidden
from hitrate.domain.fields import Name, Reply, Request

Scope = Literal["decide", "outcomes", "read", "admin"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
AGENT_SCOPES: tuple[Scope, ...] = ("decide", "read")
DEFAULT_PROJECT = "default"


@dataclass(frozen=True, slots=True)
class Caller:
    project: str
    name: str
    """The token's name, which every row that it writes keeps."""
    scopes: frozenset[Scope]

    def may(self, *scopes: Scope) -> bool:
        """Whether the caller has any of `scopes`. `admin` includes the others."""
        return "admin" in self.scopes or not self.scopes.isdisjoint(scopes)

    def require(self, *scopes: Scope) -> None:
        """Raise `Forbidden` unless the caller has at least one of `scopes`."""
        if not self.may(*scopes):
            raise Forbidden(
                f"The token {self.name!r} lacks the scope {' or '.join(map(repr, scopes))}. "
                f"`hitrate token create NAME --scope {scopes[0]}` makes one that has it."
            )


class NewToken(Request):
    name: Name
    project: Name = DEFAULT_PROJECT
    scopes: Annotated[list[Scope], Field(min_length=1)]


class Token(Reply):
    """A token without its secret, which is never stored."""

    id: int
    project: str
    name: str
    scopes: list[Scope]
    created_at: datetime
    revoked_at: datetime | None
