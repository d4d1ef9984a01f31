"""What a judge has found out about one model's provider."""

from pydantic import BaseModel, ConfigDict, Field

from hitrate.judges.chat import LIMIT_NAMES


class ProviderQuirks(BaseModel):
    """Records what a provider accepts and needs.

    Each decision changes a copy of its own, which is kept only if the decision succeeds.

    A provider's complaint about one question can look like the refusal of a parameter.
    """

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    refused: frozenset[str] = frozenset()
    """The parameters to leave out of requests."""
    thinking_tokens: int = Field(default=0, validation_alias="room", serialization_alias="room")
    """The tokens to add to the limit on a reply, for thinking."""
    gave_logprobs: bool = False
    model_digest: int | None = None
    """Identifies the model that the provider said it ran. `None` while it is not known what it accepts."""


def with_refusal(refused: frozenset[str], parameter: str) -> frozenset[str]:
    """Add `parameter` to `refused`. A reply always has a limit, so refusing one of its names restores the other."""
    return (refused - LIMIT_NAMES if parameter in LIMIT_NAMES else refused) | {parameter}
