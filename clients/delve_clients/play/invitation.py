"""Codes and links: how a host hands them out, and how a friend's are read."""

from __future__ import annotations

import re

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import is_loopback
from delve_clients.play.table_client import TableClient
from delve_games.errors import InputError
from delve_games.game import Line


def code_in(text: str) -> str:
    """Returns a seat's code or a table's id, given that or a link to it."""
    code = re.split(r"#/(?:join|table)/", text.strip())[-1].strip("/")
    if not re.fullmatch(r"[\w -]{1,100}", code, re.ASCII):
        raise InputError(f"{text[:80]!r} is neither a code nor a link to a table. Copy it again.")
    return code


def invitation(client: TableClient, lobby: pb.GetLobbyResponse) -> list[Line]:
    server, page, table = client.rpc.locate(), lobby.web_address, client.table
    command = "delve play"
    if client.rpc.remote or client.rpc.game:
        command += f" --server {server.address}{' --insecure' if server.insecure else ''}"
        command += " --ca FILE" if server.authority else ""
    lines = [Line(client.configuration.game.title, heading=True)]
    lines += [] if table.rated else [Line("This match is not rated.")]
    for number, chair in enumerate(table.chairs, 1):
        seat = f"Seat {number}" + (f" ({chair.role})" if chair.role else "")
        if not chair.code:
            lines.append(Line(f"{seat}: {chair.name or 'waiting for a friend'}"))
            continue
        lines.append(Line(f"{seat} is for a friend, with the code {chair.code}", heading=True))
        lines.append(Line(f"{command} --join {chair.code}", detail=True))
        if page:
            lines.append(Line(f"or open {page}#/join/{chair.code}", detail=True))
    lines += [Line(""), Line("Anyone else can watch:"), Line(f"{command} --watch {table.id}", detail=True)]
    if is_loopback(server.host) and any(chair.code for chair in table.chairs):
        lines += [Line(""), Line("These work on this machine only. To let others in, see docs/playing.md.")]
    return lines
