"""Where a call comes from."""

from __future__ import annotations

import ipaddress
import urllib.parse

from delve_bots.sdk.channels import is_loopback
from delve_server.routing import Context

FORWARDED = "x-forwarded-for"
"""The metadata in which a gateway on this machine names its own caller. From elsewhere, it is ignored."""


def address_of(context: Context) -> str | None:
    """Returns the caller's address, or None if the caller is on this machine."""
    scheme, _, place = urllib.parse.unquote(context.peer()).partition(":")
    host = "localhost" if scheme == "unix" else place.rpartition(":")[0]
    if is_loopback(host):
        for key, value in context.invocation_metadata() or ():
            if key == FORWARDED:
                host = str(value).rpartition(",")[2].strip()  # The rest is only what the browser claimed.
    return None if is_loopback(host) else client_address(host)


def caller_of(context: Context) -> str:
    """Returns whose share of the workers a call uses: its address, or on this machine its connection."""
    return address_of(context) or context.peer()


def client_address(host: str) -> str:
    """Returns what a host counts as in a limit. IPv6 gives each household a /64, so that is one address."""
    try:
        address = ipaddress.ip_address(host.strip("[]").partition("%")[0])
    except ValueError:
        return "unknown"
    address = getattr(address, "ipv4_mapped", None) or address
    return str(address if address.version == 4 else ipaddress.ip_network((address, 64), strict=False))
