"""The flags of the commands that call a server."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_games.errors import InputError

if TYPE_CHECKING:
    from delve_arena.v1.league_pb2_grpc import LeagueStub

HOST, PORT = "127.0.0.1", 50051
USUAL = f"{HOST}:{PORT}"
CALL_SECONDS = 30

Address = Annotated[
    str, typer.Option("--server", metavar="HOST:PORT", envvar="DELVE_SERVER", help="The server.")
]
Token = Annotated[
    str | None,
    typer.Option(
        "--token", metavar="TOKEN", envvar="DELVE_TOKEN", help="Yours, from the league's organiser."
    ),
]
Authority = Annotated[
    Path | None,
    typer.Option("--ca", metavar="FILE", envvar="DELVE_CA", help="The server's own certificate, to trust."),
]
Insecure = Annotated[bool, typer.Option("--insecure", help="Do without TLS, even to another machine.")]


def required(token: str | None) -> str:
    if not token:
        raise InputError("This needs your token. Give it with --token, or in DELVE_TOKEN.")
    return token.strip()


@contextlib.contextmanager
def league_at(address: str, authority: Path | None, insecure: bool) -> Iterator[LeagueStub]:
    from delve_arena.v1.league_pb2_grpc import LeagueStub
    from delve_bots.sdk.channels import Server

    server = Server(address, authority, insecure)
    with server.channel() as channel, server.explaining():
        yield LeagueStub(channel)
