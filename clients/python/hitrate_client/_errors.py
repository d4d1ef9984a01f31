"""What the client raises."""

from collections.abc import Mapping, Sequence
from typing import Any

from hitrate_client.types import Receipts


class HitrateError(Exception):
    """A call that failed. `code` is the server's, or else unreachable, bad_response or still_running."""

    items: Sequence[Mapping[str, Any]] = ()
    """What the call was writing, with the refs that the client made. Sending it again is harmless."""

    def __init__(self, code: str, message: str, status: int | None = None, job_id: str | None = None) -> None:
        super().__init__(code, message)
        self.code, self.message, self.status, self.job_id = code, message, status, job_id

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class RejectedItems(HitrateError):
    """Some items of a batch were rejected. All the others were taken."""

    def __init__(self, receipts: Receipts) -> None:
        self.receipts = receipts
        self.rejected = {index: error for index, result in enumerate(receipts["results"]) if (error := result["error"])}
        """Each rejected item's code and message, by its index in the batch."""
        index, first = next(iter(self.rejected.items()))
        count = f"{len(self.rejected):,} of {len(receipts['results']):,} items"
        super().__init__(first["code"], f"Rejected {count}. The first is at index {index}: {first['message']}", 422)
        # Pickle rebuilds an exception from its args, as when a worker process hands it back.
        self.args = (receipts,)
