"""Talking to the OpenID Connect provider. Importing it loads Authlib, which makes every check of the protocol."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel

from hitrate.domain.errors import Forbidden, TryLater, Unauthorized
from hitrate.domain.sign_in import OidcSettings, Person, SecureUrl

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 10
_KEPT_SECONDS = 600
# Anyone can send a token with an unknown key, and must not be able to flood the provider through us.
_PAUSE_SECONDS = 10
_CLOCK_SKEW_SECONDS = 30
_SIGNATURES = JWSRegistry(
    algorithms=[*(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)), "EdDSA", "Ed25519"],
    strict_check_header=False,
)


class ProviderUnavailable(TryLater):
    code = "provider_unavailable"

    def __init__(self) -> None:
        super().__init__("The sign-in provider gave no usable answer. The server's log has the cause.", _PAUSE_SECONDS)


class _Endpoints(BaseModel):
    issuer: str
    authorization_endpoint: SecureUrl
    token_endpoint: SecureUrl
    jwks_uri: SecureUrl
    userinfo_endpoint: SecureUrl | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class _Published(NamedTuple):
    endpoints: _Endpoints
    keys: KeySet


class _Discovery:
    """An issuer's endpoints and keys, kept for some minutes."""

    def __init__(self, issuer: str) -> None:
        self._issuer, self._lock = issuer, threading.Lock()
        self._published: _Published | None = None
        self._fresh_until = self._next_try = 0.0

    def get(self, *, again: bool = False) -> _Published:
        if self._published and not again and time.monotonic() < self._fresh_until:
            return self._published
        with self._lock:
            if time.monotonic() >= self._next_try:
                try:
                    self._published, self._fresh_until = self._fetch(), time.monotonic() + _KEPT_SECONDS
                except (httpx2.HTTPError, JoseError, ValueError, KeyError, TypeError) as error:
                    log.warning("Cannot read the settings of the provider at HITRATE_OIDC_ISSUER: %s", str(error))
                self._next_try = time.monotonic() + _PAUSE_SECONDS
            if self._published is None or time.monotonic() >= self._fresh_until:
                raise ProviderUnavailable
            return self._published

    def _fetch(self) -> _Published:
        with httpx2.Client(timeout=_TIMEOUT_SECONDS) as client:
            document = client.get(f"{self._issuer.rstrip('/')}/.well-known/openid-configuration").raise_for_status()
            endpoints = _Endpoints.model_validate_json(document.content)
            if endpoints.issuer != self._issuer:
                raise ValueError(f"it calls itself {endpoints.issuer!r}, and the variable must be exactly that")
            keys = client.get(endpoints.jwks_uri).raise_for_status().json()
        return _Published(endpoints, KeySet.import_key_set(keys))


_discovery = cache(_Discovery)


def authorization_url(oidc: OidcSettings, redirect_uri: str, *, state: str, nonce: str, verifier: str) -> str:
    endpoints = _discovery(oidc.issuer).get().endpoints
    with _client(oidc, endpoints, redirect_uri) as client:
        url, _ = client.create_authorization_url(endpoints.authorization_endpoint, state, verifier, nonce=nonce)
    return str(url)


def redeem_code(oidc: OidcSettings, redirect_uri: str, code: str, *, nonce: str, verifier: str) -> Person:
    """Exchange a sign-in's code for the person who signed in."""
    endpoints = _discovery(oidc.issuer).get().endpoints
    with _refusals(), _client(oidc, endpoints, redirect_uri) as client:
        tokens = client.fetch_token(
            endpoints.token_endpoint, grant_type="authorization_code", code=code, code_verifier=verifier
        )
        token = _verified(oidc, tokens["id_token"], oidc.client_id)
        expected = {"nonce": nonce, "client_id": oidc.client_id, "access_token": tokens["access_token"]}
        CodeIDToken(token.claims, token.header, params=expected).validate(leeway=_CLOCK_SKEW_SECONDS)
        person = _person(oidc, token.claims)
        # Many providers give the address or the groups only here.
        if endpoints.userinfo_endpoint is None or (person.email and person.groups):
            return person
        more = _person(oidc, client.request("GET", endpoints.userinfo_endpoint).raise_for_status().json())
        if more.subject != person.subject:
            raise ValueError("The user info is someone else's.")
        return Person(subject=person.subject, email=person.email or more.email, groups=person.groups or more.groups)


def read_access_token(oidc: OidcSettings, secret: str) -> tuple[Person, list[str]]:
    """Return whose access token this is and its OAuth scopes. Raises `Unauthorized` unless it is valid for /mcp."""
    try:
        claims = _verified(oidc, secret, oidc.audience or oidc.resource).claims
        return _person(oidc, claims), _strings(claims.get("scope") or claims.get("scp"), split=True)
    except (JoseError, ValueError, KeyError, TypeError):
        raise Unauthorized from None


def _verified(oidc: OidcSettings, text: str, audience: str) -> jwt.Token:
    """Check a token's signature, issuer, audience and expiry."""
    discovery = _discovery(oidc.issuer)
    try:
        token = jwt.decode(text, discovery.get().keys, registry=_SIGNATURES)
    except InvalidKeyIdError:
        token = jwt.decode(text, discovery.get(again=True).keys, registry=_SIGNATURES)
    jwt.JWTClaimsRegistry(
        leeway=_CLOCK_SKEW_SECONDS,
        iss={"essential": True, "value": oidc.issuer},
        aud={"essential": True, "value": audience},
        exp={"essential": True},
    ).validate(token.claims)
    return token


def _person(oidc: OidcSettings, claims: Mapping[str, Any]) -> Person:
    email = claims.get("email") if claims.get("email_verified") in (True, "true") else None
    # Lowering other letters could turn one address into another, as it turns the Kelvin sign into k.
    usable = email.lower() if isinstance(email, str) and email.isascii() and "@" in email else None
    return Person(subject=claims["sub"], email=usable, groups=_strings(claims.get(oidc.groups_claim)))


def _strings(claim: object, *, split: bool = False) -> list[str]:
    if isinstance(claim, str):
        return claim.split() if split else [claim]
    return [item for item in claim if isinstance(item, str)] if isinstance(claim, list) else []


def _client(oidc: OidcSettings, endpoints: _Endpoints, redirect_uri: str) -> OAuth2Client:
    secret = oidc.client_secret.get_secret_value() if oidc.client_secret else None
    in_body = secret and "client_secret_basic" not in endpoints.token_endpoint_auth_methods_supported
    return OAuth2Client(
        oidc.client_id,
        secret,
        token_endpoint_auth_method="client_secret_post" if in_body else None,
        scope=oidc.scopes,
        redirect_uri=redirect_uri,
        code_challenge_method="S256",
        timeout=_TIMEOUT_SECONDS,
    )


@contextmanager
def _refusals() -> Iterator[None]:
    """Turn what goes wrong in a sign-in into our errors, which quote no token."""
    try:
        yield
    except httpx2.HTTPError as error:
        log.warning("The provider did not finish a sign-in (%s)", type(error).__name__)
        raise ProviderUnavailable from None
    except (AuthlibBaseError, JoseError, ValueError, KeyError, TypeError) as error:
        cause = getattr(error, "error", None) or type(error).__name__
        raise Forbidden(f"The provider did not confirm this sign-in ({cause}). Try again.") from None
