"""What a server needs before it listens beyond this machine."""

from __future__ import annotations

import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import grpc

from delve_bots.sdk.channels import is_loopback
from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE, read_bytes, read_text
from delve_server.matches import hashed


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """A server's TLS certificate and tokens."""

    certificate: Path | None = None
    key: Path | None = None
    tokens: Path | None = None
    """A file with a token on each line, for a server with no league."""
    insecure: bool = False
    """Lets other machines in without TLS or tokens."""

    def check(self, host: str, *, has_league: bool) -> None:
        """Raises InputError unless it is safe, or expressly allowed, to listen on `host`."""
        if bool(self.certificate) != bool(self.key):
            raise InputError("TLS needs both --tls-cert and --tls-key.")
        wanted = {
            "--tls-cert and --tls-key": self.certificate,
            "--league or --tokens": has_league or self.tokens,
        }
        missing = [flags for flags, given in wanted.items() if not given]
        if missing and not (is_loopback(host) or self.insecure):
            raise InputError(
                f"On {host}, other machines can call, so the server needs TLS and tokens. "
                f"Add {', and '.join(missing)}. On a network that you trust, --insecure does without."
            )

    def credentials(self) -> grpc.ServerCredentials | None:
        if not (self.certificate and self.key):
            return None
        chain, key = (read_bytes(path, max_bytes=MEGABYTE) for path in (self.certificate, self.key))
        try:  # gRPC would only say that it cannot bind.
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
        except ssl.SSLError:
            raise InputError(
                f"{self.certificate} and {self.key} are not a certificate and its key. "
                "Both must be PEM files, and the key must have no passphrase."
            ) from None
        return grpc.ssl_server_credentials([(key, chain)])

    def read_tokens(self) -> Callable[[str], str | None]:
        """Returns a function that names a token's holder by its line in the file, or returns None."""
        holders, text = {}, read_text(self.tokens) if self.tokens else ""
        for number, line in enumerate(text.splitlines(), start=1):
            if (token := line.strip()) and not token.startswith("#"):
                if not re.fullmatch(r"[!-~]{16,128}", token):
                    raise InputError(
                        f"{self.tokens}, line {number}: a token is 16 to 128 visible ASCII characters."
                    )
                holders[hashed(token)] = f"of line {number}"
        if self.tokens and not holders:
            raise InputError(f"{self.tokens} holds no token. Put one on each line.")
        return lambda token: holders.get(hashed(token))
