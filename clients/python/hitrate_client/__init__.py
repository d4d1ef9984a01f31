"""The Python client of hitrate. Requests and replies are the typed dictionaries in `hitrate_client.types`."""

from hitrate_client._clients import AsyncClient, Client
from hitrate_client._errors import HitrateError, RejectedItems
from hitrate_client._recorder import Recorder, RecorderCounts

__all__ = ["AsyncClient", "Client", "HitrateError", "Recorder", "RecorderCounts", "RejectedItems"]
