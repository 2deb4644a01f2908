"""`delve play`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.connection import Authority, Insecure, token_for
from delve_clients.commands.flags import check_replay_path, flag
from delve_games.errors import InputError

MAX_PACE_SECONDS, MAX_SEATS = 60, 100
_NOT_THE_TABLE = ("join", "watch", "resume", "name", "plain", "pace", "replay")
_CONNECTION = ("server", "token", "authority", "insecure")


def play(
    context: typer.Context,
    game: flags.Game = None,
    side: Annotated[
        str | None, flag("--side", "NAME", "Where a game has several, such as heroes or overlord.")
    ] = None,
    character: Annotated[str | None, flag("--character", "NAME", "Yours. [default: dealt]")] = None,
    players: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=MAX_SEATS, help="Seats at the table, with yours.")
    ] = None,
    level: Annotated[
        str | None,
        flag("--level", "LEVEL", "easy, normal, hard or expert, for the other seats. [default: easy]"),
    ] = None,
    bots: flags.Bots = None,
    challenges: Annotated[
        list[str] | None, flag("--challenge", "AUTHOR/BOT", "A bot of the server's league. Repeatable.")
    ] = None,
    ladder: Annotated[
        str | None, flag("--ladder", "NAME", "The ladder of a challenge. [default: the first that suits]")
    ] = None,
    friends: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=MAX_SEATS, help="Seats for friends, who each get a code."),
    ] = None,
    options: flags.Options = None,
    components: flags.Components = None,
    seed: flags.Seed = None,
    move_time: Annotated[
        str | None, flag("--move-time", "TIME", "For each move, such as 30s. [default: no clock]")
    ] = None,
    bank: Annotated[str | None, flag("--bank", "TIME", "For all of a seat's moves.")] = None,
    increment: flags.Increment = None,
    join: Annotated[str | None, flag("--join", "CODE", "Take the seat that a code or a link gives.")] = None,
    watch: Annotated[str | None, flag("--watch", "ID", "Watch a table, by its id or its link.")] = None,
    resume: Annotated[bool, flag("--resume", None, "Go on with your latest match.")] = False,
    name: Annotated[
        str | None,
        flag("--name", "NAME", "What others see. [default: asked, or your login name on your own server]"),
    ] = None,
    plain: Annotated[bool, flag("--plain", None, "Bare text and numbered prompts.")] = False,
    pace: Annotated[
        str | None, flag("--pace", "TIME", "How long a move is shown. [default: 0.7s, or 0 with --plain]")
    ] = None,
    replay: Annotated[Path | None, flag("--replay", "FILE", "Save the match here, when it is over.")] = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", envvar="DELVE_SERVER", help="A server to join. [default: your own]"
        ),
    ] = None,
    token: Annotated[
        str | None,
        flag(
            "--token",
            "TOKEN",
            "For a server that asks for one. [default: DELVE_TOKEN, at DELVE_SERVER alone]",
        ),
    ] = None,
    authority: Authority = None,
    insecure: Insecure = False,
) -> None:
    """Play in the terminal, against bots or friends.

    With no flags, menus ask what to play. Quit at any time: the match is saved.

    \b
    Examples:
      delve play
      delve play --game uncharted --side overlord --level hard
      delve play --bot ./mybot
      delve play --friends 1
    """
    from delve_arena.v1.arena_pb2 import Clock
    from delve_bots.sdk.channels import Server, bearer
    from delve_clients import play as client
    from delve_games.durations import parse_duration
    from delve_games.options import parse_options
    from delve_games.seeds import parse_seed
    from delve_games.settings import check_name
    from delve_games.text_files import read_text

    sets_table = bool(flags.settings_of(context, *_NOT_THE_TABLE, *_CONNECTION))
    if sum([sets_table, join is not None, watch is not None, resume]) > 1:
        raise InputError("Choose one of --join, --watch, --resume, and the flags that set a new table.")
    check_replay_path(replay)
    seconds = None if pace is None else parse_duration(pace)
    if seconds and seconds > MAX_PACE_SECONDS:
        raise InputError(f"--pace can be {MAX_PACE_SECONDS}s at most.")
    bearer(token := token_for(server, token))
    move, total, added = (parse_duration(time or 0) for time in (move_time, bank, increment))
    table = client.TableOptions(
        game=game,
        side=side,
        character=character,
        players=players,
        level=level,
        bots=bots or (),
        challenges=challenges or (),
        ladder=ladder or "",
        friends=friends or 0,
        game_options=parse_options(options or ()),
        components=read_text(components) if components else "",
        seed="" if seed is None else str(parse_seed(seed)),
        clock=Clock(move_seconds=move, bank_seconds=total, increment_seconds=added),
    )
    play_options = client.PlayOptions(
        table=table if sets_table else None,
        join=join,
        watch=watch,
        resume=resume,
        name=None if name is None else check_name(name.strip()),
        server=Server(server, authority, insecure) if server else None,
        token=token,
        plain=plain,
        pace=seconds,
        replay=replay,
    )
    client.play(play_options)
