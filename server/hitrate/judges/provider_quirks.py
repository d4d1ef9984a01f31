"""What a judge has found out about one model's provider."""

from pydantic import BaseModel

from hitrate.judges.chat import LIMIT_NAMES


class ProviderQuirks(BaseModel):
    """Each decision changes a copy of its own, which is kept only if the decision succeeds.

    A provider's complaint about one question can look like the refusal of a parameter.
    """

    refused: frozenset[str] = frozenset()
    """The parameters to leave out of requests."""
    room: int = 0
    """The tokens to add to the limit on a reply, for thinking."""
    gave_logprobs: bool = False
    model_digest: int | None = None
    """Identifies the model that the provider said it ran. `None` while it is not known what it accepts."""


def with_refusal(refused: frozenset[str], parameter: str) -> frozenset[str]:
    """`refused` and `parameter`. A reply always has a limit, so refusing one of its names brings back the other."""
    return (refused - LIMIT_NAMES if parameter in LIMIT_NAMES else refused) | {parameter}
