"""How to reach a server: in the clear on this machine, and by TLS on any other."""

from __future__ import annotations

import contextlib
import ipaddress
import re
import ssl
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import grpc
from grpc import StatusCode as Code

from delve_games.errors import DelveError, InputError

AUTHOR_TOKEN_PREFIX = "dlv_"
"""Begins the token of a league's author, and never that of a seat."""
CONNECTION_LOST = (Code.UNAVAILABLE, Code.CANCELLED, Code.INTERNAL)
"""The statuses with which a call ends when its connection breaks."""
OPTIONS = (("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 1000))
NO_PROXY = ("grpc.enable_http_proxy", 0)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_KEEPALIVE = (("grpc.keepalive_time_ms", 15_000), ("grpc.http2.max_pings_without_data", 0))


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@dataclass(frozen=True)
class Server:
    """A server's address, and the TLS settings for connecting to it."""

    address: str
    """HOST:PORT."""
    authority: Path | None = None
    """A certificate to trust in place of the system's."""
    insecure: bool = False
    """Whether to do without TLS, even to another machine."""

    def __post_init__(self) -> None:
        found = re.fullmatch(r"(\[[\w:.]+\]|[\w.-]+):(\d{1,5})", self.address, re.ASCII)
        if not found or int(found[2]) >> 16:
            raise InputError(f"{self.address[:80]!r} is not a server's address. Write it as HOST:PORT.")
        if self.authority:
            self.tls_context()

    @property
    def host(self) -> str:
        return self.address.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.address.rpartition(":")[2])

    @property
    def uses_tls(self) -> bool:
        return not self.insecure and (bool(self.authority) or not is_loopback(self.host))

    def roots(self) -> bytes:
        """Returns the certificates that both a channel and a TLS context trust, as PEM."""
        return _certificates_in([self.authority]) if self.authority else _system_roots()

    def tls_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            context.load_verify_locations(cadata=self.roots().decode())
        except (OSError, ValueError):
            place = self.authority or "the system's store"
            raise InputError(f"Cannot read a certificate from {place}. It must be a PEM file.") from None
        context.set_alpn_protocols(["h2"])
        return context

    def channel(self) -> grpc.Channel:
        options = [*OPTIONS, *_KEEPALIVE]
        if is_loopback(self.host):
            options.append(NO_PROXY)
        if not self.uses_tls:
            return grpc.insecure_channel(self.address, options)
        return grpc.secure_channel(self.address, grpc.ssl_channel_credentials(self.roots()), options)

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns a failed call into a DelveError."""
        try:
            yield
        except grpc.RpcError as error:
            raise self.explain(error) from None

    def explain(self, error: grpc.RpcError) -> DelveError:
        if self.uses_tls:
            advice = "If its certificate is its own, give that as --ca; if it has no TLS, add --insecure."
        else:
            advice = "If it uses TLS, give --ca."
        return explain_failure(error, self.address, tls_advice=advice)


def explain_failure(error: grpc.RpcError, address: str, *, tls_advice: str = "") -> DelveError:
    """Returns the error to show a user for a failed call to the server at `address`."""
    details = error.details() or ""
    match error.code():
        case Code.UNIMPLEMENTED:
            advice = "People play at `delve serve`, and a league needs `delve serve --league DIR`."
            return DelveError(f"The server at {address} does not offer that service. {advice}")
        case Code.DEADLINE_EXCEEDED:
            return DelveError(f"No server answers at {address}. Check that, or start one with `delve serve`.")
        case Code.UNAVAILABLE if not details.endswith("."):  # The server's own refusals are whole sentences.
            return DelveError(f"Cannot reach a server at {address}. Is it running? {tls_advice}".strip())
        case Code.INVALID_ARGUMENT | Code.NOT_FOUND:
            return InputError(details)
    return DelveError(f"The server refused: {details}")


def _system_roots() -> bytes:
    """Returns OpenSSL's roots. Python for macOS may come with none, and then Mozilla's are used."""
    import certifi  # A sandbox has this module, but not certifi.

    paths = ssl.get_default_verify_paths()
    files = [Path(paths.cafile)] if paths.cafile else []
    files += sorted(Path(paths.capath).glob("*.[0-9]")) if paths.capath else []
    return _certificates_in(files) or _certificates_in([Path(certifi.where())])


def _certificates_in(files: Iterable[Path]) -> bytes:
    found = []
    for file in files:
        with contextlib.suppress(OSError):
            found += _CERTIFICATE.findall(file.read_bytes())
    return b"".join(certificate + b"\n" for certificate in dict.fromkeys(found))


def bearer(token: str | None) -> tuple[tuple[str, str], ...]:
    """Returns the metadata that sends a token with a call."""
    if token and not re.fullmatch(r"[!-~]+", token.strip()):
        raise InputError("A token is made of visible ASCII characters. Copy it again.")
    return (("authorization", f"Bearer {token.strip()}"),) if token else ()
