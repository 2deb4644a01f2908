"""The flags of the commands that call a server."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands.flags import flag
from delve_clients.defaults import HOST, PORT
from delve_games.errors import InputError

if TYPE_CHECKING:
    from delve_arena.v1.league_pb2_grpc import LeagueStub

USUAL = f"{HOST}:{PORT}"

Address = Annotated[
    str, typer.Option("--server", metavar="HOST:PORT", envvar="DELVE_SERVER", help="The server.")
]
Token = Annotated[
    str | None, flag("--token", "TOKEN", "Yours, from the league's organiser. [default: DELVE_TOKEN]")
]
Authority = Annotated[
    Path | None,
    typer.Option("--ca", metavar="FILE", envvar="DELVE_CA", help="The server's own certificate, to trust."),
]
Insecure = Annotated[bool, typer.Option("--insecure", help="Do without TLS, even to another machine.")]


def token_for(server: str | None, given: str | None) -> str | None:
    """Returns the token to send. DELVE_TOKEN belongs to the server in DELVE_SERVER, and goes to no other."""
    is_its_server = server and server == os.environ.get("DELVE_SERVER")
    return given or (os.environ.get("DELVE_TOKEN") if is_its_server else None)


def required(server: str, given: str | None) -> str:
    if not (token := token_for(server, given)):
        raise InputError(
            f"This needs your token for {server}. Give it with --token, "
            f"or set both DELVE_TOKEN and DELVE_SERVER={server}."
        )
    return token.strip()


@contextlib.contextmanager
def league_at(address: str, authority: Path | None, insecure: bool) -> Iterator[LeagueStub]:
    from delve_arena.v1.league_pb2_grpc import LeagueStub
    from delve_bots.sdk.channels import Server

    server = Server(address, authority, insecure)
    with server.channel() as channel, server.explaining():
        yield LeagueStub(channel)
