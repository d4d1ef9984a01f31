"""The headers that a judge's table adds to its requests. Any may be a secret, so no message quotes one."""

import re

from hitrate.domain.errors import BadSettings
from hitrate.domain.judge_config import JudgeConfig

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VALUE = re.compile(r"([!-~]([ -~]*[!-~])?)?")
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SECRET_NAME = re.compile(r"(\b|_|api)key$|token$|auth(orization)?$|secret|password|cookie", re.IGNORECASE)
_OURS = {"content-length", "content-type", "transfer-encoding"}


def header_values(table: JudgeConfig) -> dict[str, str]:
    secrets = table.header_secrets
    given = {name: secrets[variable] for name, variable in table.headers_env.items() if variable in secrets}
    return table.headers | {name: secret.get_secret_value() for name, secret in given.items()}


def unset_variables(table: JudgeConfig) -> list[str]:
    return [variable for variable in table.headers_env.values() if variable not in table.header_secrets]


def check_headers(reference: str, table: JudgeConfig) -> None:
    if problem := _find_problem(table):
        raise BadSettings(f"A header of the judge {reference!r} {problem}.")


def _find_problem(table: JudgeConfig) -> str | None:
    names = [name.lower() for name in (*table.headers, *table.headers_env)]
    if not all(map(_NAME.fullmatch, (*table.headers, *table.headers_env))):
        return "has a space, a colon or another character in its name that HTTP does not allow"
    if len(set(names)) < len(names):
        return "is given twice"
    if _OURS.intersection(names):
        return "describes the body, but hitrate sets that itself"
    if any(map(_SECRET_NAME.search, table.headers)):
        return 'holds a secret, which does not belong in a file. Name its variable: headers_env = {HEADER = "NAME"}'
    if not all(map(_VARIABLE.fullmatch, table.headers_env.values())):
        return "is in headers_env, which takes the name of a variable and not its value"
    if not all(map(_VALUE.fullmatch, header_values(table).values())):
        return "has a line break, a space at one end or a character outside ASCII in its value"
    return None
