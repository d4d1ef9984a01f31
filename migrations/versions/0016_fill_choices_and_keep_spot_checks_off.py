"""Fill in older decisions' choice_key and would_auto, and leave spot checks off in the projects that have decisions"""

import json
import re
import unicodedata
from hashlib import blake2b
from string import ascii_uppercase
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

# A decision's options may hold a MiB.
_READ_AT_ONCE = 100
_SEQS_AT_ONCE = 20_000
_LETTERS = list(ascii_uppercase)
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")

_CHOICES = sa.text("""
SELECT d.seq, d.choice, d.choice_index, d.option_count, t.options
FROM decisions AS d LEFT JOIN details AS t ON t.seq = d.seq AND t.seq BETWEEN :first AND :last
WHERE d.seq BETWEEN :first AND :last AND d.choice IS NOT NULL AND d.choice_key IS NULL
""").columns(options=sa.JSON(none_as_null=True))
_SENT_KEYS = {
    "postgresql": "(SELECT CAST(key AS bigint) AS seq, CAST(value AS bigint) AS choice_key"
    " FROM json_each_text(CAST(:keys AS json)))",
    "sqlite": "(SELECT CAST(key AS integer) AS seq, value AS choice_key FROM json_each(:keys))",
}
_FIRST_POLICIES = """
INSERT INTO policies (project, version, project_rules, category_rules, created_at, token_name)
SELECT project, 1, '{}', '{}', received_at, 'upgrade' FROM decisions
WHERE seq IN (SELECT min(seq) FROM decisions WHERE status <> 'awaited' GROUP BY project)
  AND project NOT IN (SELECT project FROM policies)
"""


def upgrade() -> None:
    connection = op.get_bind()
    _fill_choice_keys(connection)
    op.execute("UPDATE decisions SET would_auto = true WHERE action = 'auto'")
    _keep_spot_checks_off(connection)


def _fill_choice_keys(connection: sa.Connection) -> None:
    store = sa.text(
        f"UPDATE decisions SET choice_key = sent.choice_key FROM {_SENT_KEYS[connection.dialect.name]} AS sent"
        " WHERE decisions.seq = sent.seq AND decisions.seq BETWEEN :first AND :last"
    )
    following = sa.text("SELECT min(seq) FROM decisions WHERE seq > :last")
    span = {"last": 0}
    while (first := connection.scalar(following, span)) is not None:
        span = {"first": first, "last": first + _SEQS_AT_ONCE - 1}
        with connection.execute(_CHOICES, span, execution_options={"yield_per": _READ_AT_ONCE}) as rows:
            keys = {seq: _key_of(name) for seq, *choice in rows if (name := _name_of(*choice))}
        connection.execute(store, {**span, "keys": json.dumps(keys)})


def _name_of(choice: str, index: int | None, count: int | None, options: Any) -> str | None:
    """Return a choice's own id, or else its text. A letter names none."""
    if options and index is not None:
        return options[index]["description"] if [choice] == _LETTERS[index : index + 1] else choice
    return None if choice.strip().upper() in _LETTERS[: count or 0] else choice


def _key_of(name: str) -> int:
    """Return `key_of_choice` of hitrate/domain/choices.py."""
    folded = unicodedata.normalize("NFD", name.strip()).casefold()
    number = _WHOLE_NUMBER.fullmatch(folded)
    stem = number[1] if number else {"true": "1", "false": "0"}.get(folded, folded)
    parts = json.dumps(["choice", stem], ensure_ascii=False, separators=(",", ":"))
    return int.from_bytes(blake2b(parts.encode(), digest_size=8).digest(), signed=True)


def _keep_spot_checks_off(connection: sa.Connection) -> None:
    """Set the rule in every version of a policy, since none of them had spot checks."""
    connection.exec_driver_sql(_FIRST_POLICIES)
    policies = sa.table("policies", sa.column("project"), sa.column("version"), sa.column("project_rules", sa.JSON))
    decided = sa.text("project IN (SELECT project FROM decisions WHERE status <> 'awaited')")
    for project, version in connection.execute(sa.select(*policies.c["project", "version"]).where(decided)).all():
        this = (policies.c.project == project, policies.c.version == version)
        rules = connection.execute(sa.select(policies.c.project_rules).where(*this)).scalar_one()
        connection.execute(sa.update(policies).where(*this).values(project_rules={"spot_check": 0.0} | rules))
