"""How judges are configured."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue, SecretStr

from hitrate.domain.fields import Flag, Reply, Request
from hitrate.domain.verdict import ModelSignal, Signal

DEFAULT_JUDGE = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"


class Measurement(Request):
    """The settings that go into a judge's fingerprint. Replays are filed under their JSON, so its order is fixed."""

    signal: ModelSignal | None = None
    """By default, the best that the provider supports."""
    reasoning: Flag = False
    """Whether the model writes an analysis before each rotation is scored."""
    rotations: Annotated[int, Field(ge=2, le=26)] = 4
    votes: Annotated[int, Field(ge=1, le=50)] = 5
    """Samples for each rotation, when the signal is `votes`."""
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    """By default 1 for `votes`, and otherwise 0."""
    extra_body: dict[str, JsonValue] = {}
    """More fields for every request to the provider."""

    def measurement_json(self) -> str:
        return self.model_dump_json(include=set(Measurement.model_fields))


class JudgeConfig(Measurement):
    """One `[judges.NAME]` table of hitrate.toml, or the judge that the environment describes."""

    model: str | None = None
    """`provider:model`. A panel has `members` instead."""
    url: str | None = None
    api_key: SecretStr | None = None
    """The settings fill this from the variable that the table's `api_key_env` names."""
    headers: dict[str, str] = {}
    """More headers for every request to the provider."""
    headers_env: dict[str, str] = {}
    """Headers that are secret, each with the name of the variable that holds its value."""
    header_secrets: dict[str, SecretStr] = {}
    """The settings fill this with those variables of `headers_env` that are set."""
    members: list[str] = []
    concurrency: Annotated[int, Field(ge=1, le=1_000)] | None = None
    """Requests in flight to this judge's host, from one process."""
    timeout_seconds: Annotated[float, Field(gt=0, le=3_600)] = 180
    """For one request, from connecting to the last byte of the reply."""
    attempts: Annotated[int, Field(ge=1, le=10)] = 4
    device: str | None = None
    """For a local model: a PyTorch device. By default CUDA if there is one, else the CPU."""
    dtype: Literal["bfloat16", "float16", "float32"] | None = None
    """For a local model. By default bfloat16 where the device computes in it, else float32."""


class JudgesConfig(Request):
    """Every judge that the server runs. A judge is referred to by a key of `named` or as `provider:model`."""

    default: str = DEFAULT_JUDGE
    default_url: str | None = None
    """HITRATE_JUDGE_URL."""
    default_api_key: SecretStr | None = None
    """HITRATE_JUDGE_API_KEY."""
    named: dict[str, JudgeConfig] = {}
    by_category: dict[str, str] = {}
    """For a category that has a cascade, its last member."""
    cascades: dict[str, list[str]] = {}
    shadows: dict[str, list[str]] = {}

    def asked_in(self, category: str) -> list[str]:
        """Each judge that a category's questions may be put to: its own or its cascade's, and then its shadows."""
        own = self.cascades.get(category) or [self.by_category.get(category, self.default)]
        return [*own, *self.shadows.get(category, ())]

    @property
    def references(self) -> list[str]:
        """Each judge once, beginning with the default."""
        listed = [reference for each in (*self.cascades.values(), *self.shadows.values()) for reference in each]
        return list(dict.fromkeys([self.default, *self.named, *self.by_category.values(), *listed]))


class JudgeView(Reply):
    """A judge as it is configured."""

    reference: str
    name: str
    """What its rows are filed under, before the fingerprint."""
    default: bool
    categories: list[str]
    models: list[str]
    hosts: list[str]
    """Where the text of a decision is sent."""
    signal: Signal | None
    """`null` for the best that the provider supports."""
    problem: str | None
    """What must be installed or set before it can be asked."""
    downloads: list[str]
    """Local models that are not on this machine yet."""
