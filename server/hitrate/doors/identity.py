"""Finds the caller of a bearer token, without letting wrong tokens use up the threads and the database."""

import asyncio

from hitrate.access.people import agent_caller
from hitrate.access.tokens import authenticate, hash_secret, remembered_caller
from hitrate.domain.access import Caller
from hitrate.domain.errors import Overloaded, Unauthorized
from hitrate.ledger.context import Ledger

_NEW_AT_ONCE = 4
_NEW_WAITING = 1_000
_TOO_MANY = "The server has as many tokens to check as it can take."


class Identifier:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lookups: dict[str, asyncio.Task[Caller]] = {}
        self._new_tokens = asyncio.Semaphore(_NEW_AT_ONCE)
        # Apart from the others, so that a slow provider holds up none of our own tokens.
        self._access_tokens = asyncio.Semaphore(_NEW_AT_ONCE)
        self._access_tokens_waiting = 0

    async def identify_for_mcp(self, secret: str) -> Caller:
        """Find the caller of a token, which here alone may be one of the provider's access tokens."""
        is_jwt = secret.startswith("eyJ") and secret.count(".") == 2
        if self._ledger.settings.oidc is None or not is_jwt:
            return await self.identify(secret)
        if self._access_tokens_waiting > _NEW_WAITING:
            raise Overloaded(_TOO_MANY)
        self._access_tokens_waiting += 1
        try:
            async with self._access_tokens:
                return await asyncio.to_thread(agent_caller, self._ledger, secret)
        finally:
            self._access_tokens_waiting -= 1

    async def identify(self, secret: str) -> Caller:
        """Find a token's caller. Concurrent requests share one look-up, for as long as its result is fresh."""
        if caller := remembered_caller(self._ledger, secret):
            return caller
        if under_way := self._lookups.get(secret):
            await asyncio.shield(under_way)
            return remembered_caller(self._ledger, secret) or await self._look_up(secret)
        lookup = self._lookups[secret] = asyncio.create_task(self._look_up(secret))
        lookup.add_done_callback(lambda _: self._lookups.pop(secret))
        return await asyncio.shield(lookup)

    async def _look_up(self, secret: str) -> Caller:
        """Look a token up in the database. One that was valid when last seen skips the queue for a few threads."""
        if (secret_hash := hash_secret(secret)) in self._ledger.callers:
            try:
                return await asyncio.to_thread(authenticate, self._ledger, secret)
            except Unauthorized:
                self._ledger.callers.pop(secret_hash, None)
                raise
        if len(self._lookups) > _NEW_WAITING:
            raise Overloaded(_TOO_MANY)
        async with self._new_tokens:
            return await asyncio.to_thread(authenticate, self._ledger, secret)
