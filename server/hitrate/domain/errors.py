"""The one family of errors. Each has a stable code and a message that says what to do next."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hitrate.domain.limits import TABLES


class OptionHint(NamedTuple):
    """A part of a message that names an option, which each door spells in its own way."""

    name: str
    value: str = ""


Spell = Callable[[OptionHint], str]
"""Words an option as one door's users give it."""


def as_flag(option: OptionHint) -> str:
    """Spell an option as the command line takes it."""
    return f"--{option.name} {option.value}".rstrip()


FieldPath = tuple[str | int, ...]
"""Where a value is in a request, such as `("pins", 0, "lo")`."""


class HitrateError(Exception):
    code = "error"

    @property
    def message(self) -> str:
        return str(self)

    def worded(self, spell: Spell) -> str:
        """Return the message, with each option that it names spelt by `spell`."""
        return "".join(spell(part) if isinstance(part, OptionHint) else str(part) for part in self.args)


class Invalid(HitrateError):
    """Input that is malformed. The message is its parts joined, and `fields` names the fields at fault, if known.

    `complaints` says what is wrong with each value, in words that can follow its name or stand beside its field.
    """

    code = "invalid"

    def __init__(
        self, *parts: str | OptionHint, fields: Sequence[str] = (), complaints: Mapping[FieldPath, str] | None = None
    ) -> None:
        super().__init__(*parts)
        self.fields = tuple(fields)
        self.complaints = dict(complaints or {})

    def __str__(self) -> str:
        return self.worded(as_flag)


class TooManyTables(Invalid):
    def __init__(self) -> None:
        super().__init__(f"by splits the decisions past the limit of {TABLES:,} tables. Use fewer splits, or a filter.")


class TooLarge(HitrateError):
    """Input past a stated limit. The message names the limit."""

    code = "too_large"


class Internal(HitrateError):
    """What a caller is told of a bug."""

    code = "internal"

    def __init__(self) -> None:
        super().__init__("The server failed, and its log has the cause. Nothing was acknowledged.")


class BadSettings(HitrateError):
    code = "bad_settings"


class Unauthorized(HitrateError):
    code = "unauthorized"

    def __init__(self) -> None:
        super().__init__("Send a valid token as 'Authorization: Bearer TOKEN'. `hitrate token create` makes one.")


class Forbidden(HitrateError):
    code = "forbidden"


class WrongHost(HitrateError):
    code = "wrong_host"


class NotFound(HitrateError):
    code = "not_found"


class UnknownDecision(NotFound):
    code = "unknown_decision"

    def __init__(self, key: str) -> None:
        super().__init__(f"No decision {key!r}. Use the job_id or ref that decide or record returned.")


class UnknownSpec(NotFound):
    code = "unknown_spec"

    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__(f"No bin spec {name!r}. This project has: {', '.join(known)}.")


class Conflict(HitrateError):
    code = "conflict"


class NotDecided(Conflict):
    code = "not_decided"

    def __init__(self, status: str) -> None:
        advice = {
            "running": "Send this again when it is done",
            "taught": "To correct a taught example, teach it again",
        }.get(status, "Send its ref to decide again")
        super().__init__(f"The decision's status is {status}, so it has no choice yet. {advice}.")


class TryLater(HitrateError):
    """Nothing was acknowledged, and the same request may succeed after `retry_after_seconds`."""

    def __init__(self, message: str, retry_after_seconds: int = 1) -> None:
        super().__init__(f"{message} Try again in {retry_after_seconds} s.")
        self.retry_after_seconds = retry_after_seconds


class Overloaded(TryLater):
    code = "overloaded"


class RateLimited(TryLater):
    code = "rate_limited"


class DatabaseUnavailable(TryLater):
    code = "database_unavailable"


class SchemaTooNew(HitrateError):
    code = "schema_too_new"

    def __init__(self, revision: str) -> None:
        super().__init__(
            f"The database is at revision {revision!r}, which this version does not know. Upgrade hitrate or, "
            "if the database is another program's, give hitrate one of its own."
        )


class JudgeUnavailable(HitrateError):
    """No judge can be asked. The message says what to install or set."""

    code = "judge_unavailable"


class JudgeFailed(HitrateError):
    """The judge gave no usable answer, even after retries. The message holds no key and no user's text."""

    code = "judge_failed"
