"""The health check."""

import logging
from typing import Literal

from fastapi import APIRouter, Request

from hitrate.decisions.read import check_health
from hitrate.domain.errors import BadSettings, DatabaseUnavailable
from hitrate.domain.fields import Reply
from hitrate.doors.gate import ledger_of

log = logging.getLogger(__name__)
router = APIRouter(tags=["operations"])


class Health(Reply):
    status: Literal["ok"] = "ok"


@router.get("/healthz", openapi_extra={"security": []})
def health(request: Request) -> Health:
    """200 when the database answers and writes are being taken, and 503 otherwise. Needs no token."""
    try:
        check_health(ledger_of(request))
        ledger_of(request).writer.check()
    except (DatabaseUnavailable, BadSettings) as error:
        # The cause names the database's address or role, which a caller with no token is not told.
        log.warning("%s", error)
        raise DatabaseUnavailable("The database is unavailable.", 5) from error
    return Health()
