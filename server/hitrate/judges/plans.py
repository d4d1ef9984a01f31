"""Checks the configuration, and settles what each reference to a judge means and where its key may go."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from pydantic import SecretStr

from hitrate.domain import limits
from hitrate.domain.errors import BadSettings
from hitrate.domain.judge_config import DEFAULT_EMBEDDING_MODEL, JudgeConfig, JudgesConfig
from hitrate.domain.tunings import TUNED
from hitrate.domain.verdict import ModelSignal
from hitrate.judges import fingerprint
from hitrate.judges.headers import check_headers
from hitrate.judges.signals import SIGNALS

VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}
LEARNED = "learned"
PROVIDERS = ("local", LEARNED, TUNED, *VENDOR_URLS)

_LONGEST_NAME = limits.NAME_CHARACTERS - len("@") - fingerprint.DIGITS
_LOCAL_ONLY = {"device", "dtype"}
_REMOTE_ONLY = {"url", "api_key", "headers", "headers_env", "extra_body", "concurrency", "timeout_seconds"}
_OUR_FIELDS = {"model", "messages", "system", "stream", "temperature", "logprobs", "response_format", "n"}
_SECRET_PARAMETER = re.compile("key|token|secret|password", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ModelPlan:
    provider: str
    model: str
    url: str
    """Empty for a local model."""
    key: SecretStr | None
    config: JudgeConfig

    @property
    def name(self) -> str:
        is_default = (self.provider, self.model) == (LEARNED, DEFAULT_EMBEDDING_MODEL)
        return LEARNED if is_default else f"{self.provider}:{self.model}"

    @property
    def measurement(self) -> str:
        """Return the model and its fingerprinted settings. The fingerprint is known only once it has answered."""
        return f"{self.name} {self.config.measurement_json()}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


@dataclass(frozen=True, slots=True)
class Plan:
    name: str
    models: tuple[ModelPlan, ...]
    signal: ModelSignal | None


def plan_judge(config: JudgesConfig, reference: str) -> Plan:
    table = _table(config, reference)
    if table.members:
        name, models = f"panel:{reference}", _plan_members(config, reference, table)
    else:
        models = (_plan_model(config, reference),)
        name = models[0].name
    if len(name) > _LONGEST_NAME:
        raise BadSettings(f"The judge's name {name[:40]}… is past the limit of {_LONGEST_NAME} characters.")
    return Plan(name, models, _common_signal(reference, table, models))


def names_own_key(table: JudgeConfig) -> bool:
    """Tell whether the judge's table names a key, even if the variable that `api_key_env` names is empty."""
    return "api_key" in table.model_fields_set


def _table(config: JudgesConfig, reference: str) -> JudgeConfig:
    return config.named.get(reference) or JudgeConfig(model=reference)


def _plan_members(config: JudgesConfig, reference: str, table: JudgeConfig) -> tuple[ModelPlan, ...]:
    _refuse_fields(reference, table, set(JudgeConfig.model_fields) - {"members", "signal"}, "a panel")
    if len(table.members) < 2 or len(set(table.members)) < len(table.members):
        raise BadSettings(f"The panel {reference!r} needs two or more members, each listed once.")
    for member in table.members:
        if _table(config, member).members:
            raise BadSettings(f"The panel {reference!r} has the panel {member!r} as a member. List judges only.")
    models = tuple(_plan_model(config, member) for member in table.members)
    if any(model.provider == LEARNED for model in models):
        raise BadSettings(f"The panel {reference!r} has a learned judge, whose scores cannot be averaged with others.")
    if any(model.provider == TUNED for model in models):
        raise BadSettings(f"The panel {reference!r} has a tuned judge, which can only answer alone.")
    return models


def _plan_model(config: JudgesConfig, reference: str) -> ModelPlan:
    table = _table(config, reference)
    if table.model is None:
        raise BadSettings(f'The judge {reference!r} needs model = "provider:model", or members for a panel.')
    provider, _, model = table.model.partition(":")
    if table.model == LEARNED:
        model = DEFAULT_EMBEDDING_MODEL
    if provider not in PROVIDERS or not model.strip():
        names = f", or one of: {', '.join(config.named)}" if config.named else ""
        raise BadSettings(
            f"{table.model!r} is not a judge. Write learned, local:<hub name or folder>, openai:<model> or "
            f"anthropic:<model>{names}."
        )
    if provider == LEARNED:
        _refuse_fields(reference, table, set(JudgeConfig.model_fields) - {"model"}, "a learned judge")
        return ModelPlan(provider, model, "", None, table)
    if provider == TUNED:
        _refuse_fields(reference, table, set(JudgeConfig.model_fields) - {"model", *_LOCAL_ONLY}, "a tuned judge")
        return ModelPlan(provider, model, "", None, table)
    if provider == "local":
        _refuse_fields(reference, table, _REMOTE_ONLY, "a local model")
        return ModelPlan(provider, model, "", None, table)
    _refuse_fields(reference, table, _LOCAL_ONLY, "a provider's model")
    if taken := sorted(_OUR_FIELDS & set(table.extra_body)):
        raise BadSettings(f"The judge {reference!r} has {taken[0]} in extra_body, but hitrate sets that itself.")
    check_headers(reference, table)
    url, key = _address(config, reference, provider)
    return ModelPlan(provider, model, _checked_url(reference, url), _checked_key(reference, key), table)


def _address(config: JudgesConfig, reference: str, provider: str) -> tuple[str, SecretStr | None]:
    """Work out a model's URL and key. The default judge's key goes to no other provider or URL."""
    table, default = _table(config, reference), _table(config, config.default)
    vendor = VENDOR_URLS[provider]
    if not (default.model or "").startswith(f"{provider}:"):
        return table.url or vendor, table.api_key
    home = config.default_url or default.url or vendor
    # Another judge's own key was not meant for the default judge's server.
    if (names_own_key(table) or table.headers_env) and reference != config.default:
        return table.url or vendor, table.api_key
    url = table.url or home
    at_home = url.rstrip("/") == home.rstrip("/")
    return url, table.api_key or (config.default_api_key if at_home else None)


def _checked_url(reference: str, url: str) -> str:
    # The URL is left out of these messages, since it may hold a secret.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch("[!-~]+", url):
        raise BadSettings(f"The URL of the judge {reference!r} must look like http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or any(map(_SECRET_PARAMETER.search, parse_qs(parts.query))):
        raise BadSettings(
            f"The URL of the judge {reference!r} holds a secret, and URLs get logged. Put it in "
            "HITRATE_JUDGE_API_KEY, or in the variable that api_key_env names."
        )
    return url


def _checked_key(reference: str, key: SecretStr | None) -> SecretStr | None:
    text = key.get_secret_value().strip() if key else ""
    if not re.fullmatch("[!-~]*", text):
        raise BadSettings(f"The API key of the judge {reference!r} holds a space or a character that no key has.")
    return SecretStr(text) if text else None


def _refuse_fields(reference: str, table: JudgeConfig, fields: set[str], kind: str) -> None:
    if misplaced := sorted(fields & set(table.model_dump(exclude_defaults=True))):
        field = misplaced[0].replace("api_key", "api_key_env").replace("header_secrets", "headers_env")
        raise BadSettings(f"The judge {reference!r} is {kind}, so {field} does not apply to it.")


def _common_signal(reference: str, table: JudgeConfig, models: tuple[ModelPlan, ...]) -> ModelSignal | None:
    asked = {signal for signal in (table.signal, *(plan.config.signal for plan in models)) if signal}
    if len(asked) > 1:
        raise BadSettings(
            f"The panel {reference!r} mixes the signals {' and '.join(sorted(asked))}, which are different "
            "measurements and cannot be averaged. Give it one."
        )
    if not asked:
        return None
    signal = asked.pop()
    if SIGNALS[signal].needs_logprobs and any(plan.provider == "anthropic" for plan in models):
        raise BadSettings(
            f'The judge {reference!r} has signal = "{signal}", but Anthropic gives no token probabilities. '
            'Use "verbalized" or "votes".'
        )
    if SIGNALS[signal].takes_votes and any(plan.config.temperature == 0 for plan in models):
        raise BadSettings(f"The judge {reference!r} takes votes at temperature 0, where all would be the same.")
    return signal
