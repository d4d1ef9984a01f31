"""The OpenID Connect provider's settings, the people whom it names, and the grants that let them in."""

from collections.abc import Sequence
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, SecretStr, model_validator

from hitrate.domain.access import DEFAULT_PROJECT, PERSON_PREFIX, Caller, Scope
from hitrate.domain.fields import Name, Request, Text

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _check_secure(url: str) -> str:
    parts = urlsplit(url)
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK))):
        raise ValueError("must be a URL that begins with https://, or with http:// for localhost")
    return url


def _check_origin(url: str) -> str:
    parts = urlsplit(url)
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError("must have no path, as in https://hitrate.example.com")
    return f"{parts.scheme}://{parts.netloc.lower()}"


SecureUrl = Annotated[str, AfterValidator(_check_secure)]


class Person(BaseModel):
    """What the provider says of someone."""

    subject: Annotated[Text, Field(min_length=1, max_length=255)]
    email: Annotated[Text, Field(max_length=320)] | None = None
    """In lower case, and only if the provider has verified it."""
    groups: list[str] = []

    @property
    def name(self) -> str:
        # An address that begins with id: is not used, so that no address can pass for a subject.
        by_address = self.email and not self.email.startswith("id:")
        return f"{PERSON_PREFIX}{self.email}" if by_address else f"{PERSON_PREFIX}id:{self.subject}"


class Grant(Request):
    """One `[[grants]]` table: whom it lets in, to which project, with which scopes."""

    group: Name | None = None
    email: Annotated[Name, AfterValidator(str.lower)] | None = None
    """An address, or *@ and a domain for every address there."""
    project: Name = DEFAULT_PROJECT
    scopes: Annotated[list[Scope], Field(min_length=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.group is None) == (self.email is None):
            raise ValueError("needs either a group or an email")
        if self.email is not None:
            user, _, domain = self.email.rpartition("@")
            if not user or not domain or "*" in domain or ("*" in user and user != "*"):
                raise ValueError("needs an email such as name@example.com or *@example.com")
        return self

    def covers(self, person: Person) -> bool:
        if self.group is not None:
            return self.group in person.groups
        return person.email is not None and self.email in (person.email, f"*@{person.email.rpartition('@')[2]}")


class OidcSettings(Request):
    """Each field but the last is the variable HITRATE_OIDC_ and its name in capitals."""

    issuer: SecureUrl
    client_id: str
    client_secret: SecretStr | None = None
    public_url: Annotated[SecureUrl, AfterValidator(_check_origin)]
    """Where browsers and MCP hosts reach this server."""
    scopes: str = "openid email profile"
    """What a sign-in asks the provider for."""
    groups_claim: str = "groups"
    audience: str | None = None
    """What an access token for /mcp must be addressed to, if the provider does not use the URL of /mcp."""
    grants: tuple[Grant, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "openid" not in self.scopes.split():
            raise ValueError("needs openid among its scopes")
        if self.client_id == (self.audience or self.resource):
            raise ValueError("needs an audience that is not the client's id, or an ID token would open /mcp")
        return self

    @property
    def resource(self) -> str:
        return f"{self.public_url}/mcp"


def granted_caller(grants: Sequence[Grant], person: Person, project: str | None) -> Caller | None:
    """Return the person with all their scopes in `project`, or else in that of their first grant, if they have any."""
    theirs = [grant for grant in grants if grant.covers(person)]
    projects = list(dict.fromkeys(grant.project for grant in theirs))
    if (project := project or next(iter(projects), None)) is None or project not in projects:
        return None
    scopes = frozenset(scope for grant in theirs if grant.project == project for scope in grant.scopes)
    return Caller(project, person.name, scopes, other_projects=tuple(name for name in projects if name != project))
