"""Alerts: what needs a person's attention, and how long it stays open."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from hitrate.domain import limits
from hitrate.domain.fields import Reply, Request, Text
from hitrate.domain.filters import JudgeFilter

AlertKind = Literal[
    "auto_earned",
    "auto_lost",
    "auto_pinned",
    "new_judge",
    "outcomes_overdue",
    "outcomes_unmatched",
    "escape_ratio",
    "drift",
]
AlertId = Annotated[int, Field(ge=0, le=2**63 - 1)]

OPEN_FOR = timedelta(days=7)
GOOD_NEWS = ("auto_earned",)
"""These ask nothing of anyone, so they are never open."""


class NewAlert(NamedTuple):
    project: str
    kind: AlertKind
    key: str
    """A project has at most one alert with each key."""
    category: str | None
    judge: str | None
    text: str


class AlertQuery(JudgeFilter):
    after: AlertId | None = None
    """Only alerts with a greater id. Send the last id that you have seen."""
    kind: AlertKind | None = None
    """Only alerts of this kind."""
    open: bool = False
    """Only alerts that still need attention."""
    order: Literal["oldest", "newest"] = "oldest"
    """Which come first: oldest or newest."""
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 100
    """How many to list at most."""


class Alert(Reply):
    id: int
    """Rises within the project, and no lower id appears later."""
    kind: str
    category: str | None
    judge: str | None
    text: str
    """Plain text, which holds names that users chose."""
    project: str
    raised_at: datetime
    open: bool
    """True for a week, unless the cause ends or an admin dismisses it first."""
    delivered_at: datetime | None
    """When the webhook took it."""


class Alerts(Reply):
    alerts: list[Alert]
    more: bool
    """Whether the limit left some out."""


class WebhookRequest(Request):
    url: Annotated[Text, Field(max_length=4_000, repr=False)]
    """An https:// URL on a public address. It is a secret, and is never given back."""


class Webhook(Reply):
    """Where a project's alerts are posted, without the URL."""

    project: str
    source: Literal["project", "server", "none"]
    """`server` is HITRATE_ALERT_URL, which the default project uses until it has a webhook of its own."""
    set_by: str | None = None
    set_at: datetime | None = None
