"""Who is calling, and what they may do."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import Field

from hitrate.domain.errors import Forbidden
from hitrate.domain.fields import Name, Reply, Request, Time

Scope = Literal["decide", "outcomes", "review", "figures", "read", "admin"]
"""`review` and `figures` are narrow: a use case refuses them unless it names them beside `read` or `outcomes`."""
SCOPES: tuple[Scope, ...] = get_args(Scope)
AGENT_SCOPES: tuple[Scope, ...] = ("decide", "read")
DEFAULT_PROJECT = "default"
OPERATOR = "cli"
"""The name under which a command acts on the database."""
PERSON_PREFIX = "oidc:"
"""Begins the name of everyone who signed in through the provider, and of no new token."""


@dataclass(frozen=True, slots=True)
class Caller:
    project: str
    name: str
    """The token's or the person's name, which every row that they write keeps."""
    scopes: frozenset[Scope]
    expires_at: datetime | None = None
    """When the caller's token expires. No token that it makes may last longer."""
    other_projects: tuple[str, ...] = ()
    """Where else a person may sign in."""

    @property
    def is_person(self) -> bool:
        return self.name.startswith(PERSON_PREFIX)

    def may(self, *scopes: Scope) -> bool:
        """Whether the caller has any of `scopes`. `admin` includes the others."""
        return "admin" in self.scopes or not self.scopes.isdisjoint(scopes)

    def require(self, *scopes: Scope) -> None:
        """Raise `Forbidden` unless the caller has at least one of `scopes`."""
        if self.may(*scopes):
            return
        lacks = f"{self.name!r} lacks the scope {' or '.join(map(repr, scopes))}."
        if self.is_person:
            raise Forbidden(f"{lacks} Whoever runs this server can grant it.")
        raise Forbidden(f"The token {lacks} `hitrate token create NAME --scope {scopes[0]}` makes one that has it.")


class TokenRequest(Request):
    name: Name
    """Rows and the audit log keep it. It may be reused, to rotate a token."""
    scopes: Annotated[list[Scope], Field(min_length=1, max_length=len(SCOPES))]
    expires_at: Time | None = None
    """From this time the token is refused. Without it, the token lasts until it is revoked."""


class NewToken(TokenRequest):
    project: Name = DEFAULT_PROJECT


class Token(Reply):
    """A token without its secret, which is never stored."""

    id: int
    project: str
    name: str
    scopes: list[Scope]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None

    def state(self, now: datetime) -> Literal["live", "expired", "revoked"]:
        if self.revoked_at is not None:
            return "revoked"
        return "expired" if self.expires_at is not None and self.expires_at <= now else "live"

    def caller(self) -> Caller:
        return Caller(self.project, self.name, frozenset(self.scopes), self.expires_at)


class Tokens(Reply):
    tokens: list[Token]


class IssuedToken(Token):
    secret: str
    """What to send as the bearer token. It is given this once."""
