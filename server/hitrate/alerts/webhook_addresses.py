"""Where a project's webhook may point. Its admin need not be someone who may reach the server's own network."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import TYPE_CHECKING

from hitrate.domain.errors import Invalid

if TYPE_CHECKING:
    import httpx

_NAT64 = IPv6Network("64:ff9b::/96")
_HOW_TO_ALLOW = "Whoever runs this server can allow the host with HITRATE_WEBHOOK_INTERNAL_HOSTS."


def parse_webhook_url(text: str) -> "httpx.URL":
    import httpx

    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise Invalid("The webhook is not a URL that begins with https://.", fields=["url"])


def checked_addresses(url: "httpx.URL", internal_hosts: Sequence[str]) -> list[str]:
    """Return the public addresses of the URL's host, or none for a host that the operator has allowed by name.

    Connect to one of these and not to the name, which could have another address a moment later.
    """
    if url.host in internal_hosts:
        return []
    if url.scheme != "https":
        raise Invalid(f"The webhook must begin with https://. {_HOW_TO_ALLOW}", fields=["url"])
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        found = []
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    # One message for both, so that it does not tell which internal names exist.
    if not addresses or not all(_is_public(ip_address(address)) for address in addresses):
        raise Invalid(f"The webhook is on an unknown host, or on an internal address. {_HOW_TO_ALLOW}", fields=["url"])
    return addresses


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if carried := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(carried)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved
