"""The Python client of hitrate. Requests and replies are the typed dictionaries in `hitrate_client.types`."""

from hitrate_client._clients import AsyncClient, Client
from hitrate_client._errors import HitrateError, RejectedItems

__all__ = ["AsyncClient", "Client", "HitrateError", "RejectedItems"]
