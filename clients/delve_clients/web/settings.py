"""What the gateway's process is told."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    target: str
    """The gRPC server, which must need no TLS there."""
    listener: int
    """The descriptor of a socket that is already listening."""
    names: list[str]
    """The host names that the page answers to, besides localhost and plain addresses."""
    certificate: str | None
    key: str | None
