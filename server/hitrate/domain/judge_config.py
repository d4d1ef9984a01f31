"""How judges are configured."""

from pydantic import SecretStr

from hitrate.domain.fields import Request

DEFAULT_JUDGE = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"


class JudgeConfig(Request):
    """One `[judges.NAME]` table of hitrate.toml, or the judge that the environment describes."""

    model: str | None = None
    url: str | None = None
    api_key: SecretStr | None = None
    """The settings fill this from the variable that the table's `api_key_env` names."""
    members: list[str] = []


class JudgesConfig(Request):
    """Every judge that the server runs. A judge is referred to by a key of `named` or as `provider:model`."""

    default: str = DEFAULT_JUDGE
    default_url: str | None = None
    """HITRATE_JUDGE_URL."""
    default_api_key: SecretStr | None = None
    """HITRATE_JUDGE_API_KEY."""
    named: dict[str, JudgeConfig] = {}
    by_category: dict[str, str] = {}
