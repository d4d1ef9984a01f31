"""What to tell the operator when Postgres denies hitrate's role a right."""

import re

from hitrate.domain.errors import BadSettings

# Insufficient privilege, and no schema on the search path that the role may use.
_STATES = ("42501", "3F000")
# A refused connection carries no SQLSTATE.
_ON_CONNECTING = re.compile(r'permission denied for database "(.*)"')
_ON_SCHEMA = re.compile(r"permission denied for schema (.*)")


def denial_of(error: Exception, role: str | None) -> BadSettings | None:
    """The error to raise if `error` is a missing right, which no retry would mend."""
    reason = str(error).strip().partition("\n")[0]
    state = getattr(error, "sqlstate", None)
    to_role = f"TO {_quoted(role) if role else 'ROLE'};"
    if state is None and (found := _ON_CONNECTING.search(reason)):
        reason, grant = found[0], f"GRANT CONNECT ON DATABASE {_quoted(found[1])} {to_role}"
    elif state not in _STATES:
        return None
    elif reason.startswith("must be owner"):
        return BadSettings(f"Postgres refused: {reason}. Run `hitrate migrate` as the role that owns the tables.")
    elif (found := _ON_SCHEMA.match(reason)) or state == "3F000":
        grant = f"GRANT USAGE, CREATE ON SCHEMA {_quoted(found[1] if found else 'public')} {to_role}"
    else:
        grant = " ".join(f"GRANT ALL ON ALL {kind} IN SCHEMA public {to_role}" for kind in ("TABLES", "SEQUENCES"))
    return BadSettings(f"Postgres refused: {reason}. Have the database's owner run this in it: {grant}")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
