"""The Host and Origin checks, which keep a web page from reaching a server through its visitor's browser."""

import ipaddress
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from hitrate.domain.errors import Forbidden, WrongHost

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@lru_cache(maxsize=256)
def check_host_and_origin(host: str, origin: str | None, allowed: tuple[str, ...]) -> None:
    name = _name(f"//{host}")
    if not (_beyond_rebinding(name) or _listed(name, allowed)):
        raise WrongHost(
            f"This server does not answer to the host {host[:100]!r}. Add the name to HITRATE_ALLOWED_HOSTS."
        )
    if origin is None or origin.lower().partition("://")[2] == host.lower():
        return
    # A proxy may have replaced the Host, so a listed name counts as ours. `*` would let in every site.
    source = _name(origin)
    if source not in _LOOPBACK and not _listed(source, [entry for entry in allowed if entry != "*"]):
        raise Forbidden(
            f"Requests from the origin {origin[:100]!r} are refused. "
            "If that is this server's own address, add its name to HITRATE_ALLOWED_HOSTS."
        )


def is_local_neighbour(host: str, origin: str) -> bool:
    """Whether `origin` is another server on this machine. The API lets those in, since they need a token to get far."""
    return _name(origin) in _LOOPBACK and origin.lower().partition("://")[2] != host.lower()


def _name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _listed(name: str, allowed: Sequence[str]) -> bool:
    return bool(name) and any(fnmatchcase(name, _name(entry if "://" in entry else f"//{entry}")) for entry in allowed)


def _beyond_rebinding(name: str) -> bool:
    """Tell whether a host is safe from DNS rebinding, as an address is, or a bare name such as Compose's `app`."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return bool(name) and ("." not in name or name == "host.docker.internal")
    return True
