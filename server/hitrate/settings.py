"""The one reader of the environment and of hitrate.toml."""

import logging
import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, model_validator

from hitrate.domain import limits
from hitrate.domain.errors import BadSettings, Invalid
from hitrate.domain.fields import Flag, Name, Request, parse
from hitrate.domain.judge_config import JudgeConfig, JudgesConfig
from hitrate.domain.sign_in import Grant, OidcSettings

log = logging.getLogger(__name__)

METRICS_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_PREFIX = "HITRATE_"
_OIDC_VARIABLES = OidcSettings.model_fields.keys() - {"grants"}
_Count = Annotated[int, Field(ge=1)]
_Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: value.lower().replace(",", " ").split() if isinstance(value, str) else value),
]


class CategorySettings(Request):
    """One `[categories.NAME]` table."""

    judge: Name | None = None
    cascade: Annotated[list[Name], Field(min_length=2, max_length=limits.CASCADE_MEMBERS)] | None = None
    """In place of `judge`: the judges to ask in turn, until one gets `auto`."""
    shadow: Annotated[list[Name], Field(max_length=limits.SHADOWS)] = []
    """Challengers, which are asked in the background."""
    agreement_judge: Name | None = None
    """The judge that compares free-text answers, in place of the small model."""
    store_text: Flag = True
    retain_text_days: Annotated[float, Field(strict=True, ge=0, le=36_500)] | None = None

    @property
    def last_judge(self) -> str | None:
        return self.cascade[-1] if self.cascade else self.judge

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.judge and self.cascade:
            raise ValueError("A category has a judge or a cascade, but not both")
        return self


class _File(Request):
    judges: dict[str, JudgeConfig] = {}
    categories: dict[str, CategorySettings] = {}
    grants: tuple[Grant, ...] = ()


class Settings(Request):
    """Each field but the last four is the variable HITRATE_ and its name in capitals."""

    database_url: SecretStr
    admin_token: SecretStr | None = None
    allowed_hosts: _Names = ()
    """The dotted host names by which the server is reached."""
    alert_url: SecretStr | None = None
    """The default project's webhook, until it has one of its own."""
    webhook_internal_hosts: _Names = ()
    """The hosts that a project's webhook may name though they are internal, or have no TLS."""
    url: str | None = None
    """The server that commands talk to where they do not open the database."""
    token: SecretStr | None = None
    job_workers: _Count = 16
    """How many decisions one process judges at once."""
    job_queue: _Count = 256
    """How many running decisions one process accepts, those being judged included."""
    decide_per_minute: _Count = 600
    """How many new decisions a token may ask a judge for each minute."""
    log_format: Literal["text", "json"] | None = None
    """By default, text on a terminal and JSON elsewhere."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    """At `info` each request has a line."""
    metrics_folder: str | None = None
    """Where workers pool their metrics: PROMETHEUS_MULTIPROC_DIR, which `hitrate serve` sets for them."""
    oidc: OidcSettings | None = None
    judges: JudgesConfig = JudgesConfig()
    categories: dict[str, CategorySettings] = {}


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    """Read the settings from the environment and hitrate.toml. Raises `BadSettings` if either is wrong."""
    # Compose passes a variable that is not set as an empty one.
    variables = {
        name.removeprefix(_PREFIX).lower(): value.strip()
        for name, value in environment.items()
        if name.startswith(_PREFIX) and value.strip()
    }
    _warn_of_typos(variables)
    file = _read_file(variables.get("config"), environment)
    judges = {
        "default": variables.get("judge"),
        "default_url": variables.get("judge_url"),
        "default_api_key": variables.get("judge_api_key"),
        "named": file.judges,
        "by_category": {name: category.last_judge for name, category in file.categories.items() if category.last_judge},
        "cascades": {name: category.cascade for name, category in file.categories.items() if category.cascade},
        "shadows": {name: category.shadow for name, category in file.categories.items() if category.shadow},
    }
    oidc = {name: variables[f"oidc_{name}"] for name in _OIDC_VARIABLES if f"oidc_{name}" in variables}
    values = {
        "database_url": f"sqlite:///{user_data_path('hitrate', appauthor=False) / 'hitrate.db'}",
        **{name: value for name, value in variables.items() if name in Settings.model_fields},
        "judges": {name: value for name, value in judges.items() if value is not None},
        "categories": file.categories,
        "oidc": oidc | {"grants": file.grants} if oidc else None,
        "metrics_folder": environment.get(METRICS_FOLDER_VARIABLE),
    }
    try:
        return parse(Settings, values)
    except Invalid as error:
        raise BadSettings(f"A {_PREFIX} variable is wrong. {error}") from None


def ledger_variables(environment: Mapping[str, str] = os.environ) -> list[str]:
    """Return the names of the set variables that another process needs to use the same ledger and judge."""
    for_http = {f"{_PREFIX}{name}" for name in ("URL", "TOKEN", "ADMIN_TOKEN")}
    for_http |= {f"{_PREFIX}OIDC_{name.upper()}" for name in _OIDC_VARIABLES}
    given = {name for name, value in environment.items() if name.startswith(_PREFIX) and value.strip()}
    return sorted(given - for_http)


def _warn_of_typos(variables: Mapping[str, str]) -> None:
    """Log a warning for each variable whose name is close to a setting's.

    An unknown name is not refused, since Kubernetes sets HITRATE_PORT and the like for a service of that name.
    """
    known = {*Settings.model_fields, "config", "judge", "judge_url", "judge_api_key"}
    known |= {f"oidc_{name}" for name in _OIDC_VARIABLES}
    for name in variables.keys() - known:
        for meant in get_close_matches(name, known - variables.keys(), 1, 0.8):
            log.warning("%s is not a setting. Did you mean %s?", _PREFIX + name.upper(), _PREFIX + meant.upper())


def _read_file(name: str | None, environment: Mapping[str, str]) -> _File:
    path = Path(name or "hitrate.toml")
    if name is None and not path.exists():
        return _File()
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        judges = document.get("judges")
        for table in judges.values() if isinstance(judges, dict) else ():
            if isinstance(table, dict):
                _fill_api_key(table, environment)
                _fill_header_secrets(table, environment)
        return parse(_File, document)
    except (OSError, ValueError, Invalid) as error:
        raise BadSettings(f"Cannot read {path}: {error}") from None


def _fill_api_key(table: dict[str, Any], environment: Mapping[str, str]) -> None:
    if "api_key" in table:
        raise Invalid('A key does not belong in a file. Name its variable instead: api_key_env = "NAME".')
    if "api_key_env" in table:
        # A key that is missing is the judge's to report, so that commands that ask no judge still work.
        table["api_key"] = environment.get(str(table.pop("api_key_env")), "").strip() or None


def _fill_header_secrets(table: dict[str, Any], environment: Mapping[str, str]) -> None:
    if "header_secrets" in table:
        raise Invalid('A secret does not belong in a file. Name its variable instead: headers_env = {HEADER = "NAME"}.')
    if isinstance(variables := table.get("headers_env"), dict):
        values = {str(name): environment.get(str(name), "").strip() for name in variables.values()}
        table["header_secrets"] = {name: value for name, value in values.items() if value}
