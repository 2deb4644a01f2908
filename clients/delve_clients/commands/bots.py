"""`delve bot`: what an author does with a bot."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.connection import (
    USUAL,
    Address,
    Authority,
    Insecure,
    Token,
    league_at,
    required,
)
from delve_clients.defaults import CALL_SECONDS
from delve_clients.terminal import say, show, show_json
from delve_games.errors import DelveError
from delve_tournament.command_line import command_line

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Make, try, connect and submit a bot.")

Folder = Annotated[str, typer.Argument(metavar="DIR", help="The bot's folder, or a zip of it.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="One of your bots in the league.")]


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder. It names the bot.")],
    language: Annotated[
        str, flags.flag("--lang", "LANGUAGE", "python, cpp, go, rust, java or typescript. [default: python]")
    ] = "python",
) -> None:
    """Start a bot that plays Fortune and Uncharted, with one function to edit.

    \b
    Examples:
      delve bot new mybot
      delve bot new mybot --lang rust
    """
    from delve_starters import new_bot

    made = new_bot(folder, language)
    # Without the dot, a folder called greedy would mean the built-in bot.
    bot = folder if folder.is_absolute() or not folder.parts else f"./{folder}"
    show(f"Made a {made.title} bot. Edit `choose` in {folder / made.strategy}, and then:\n")
    show(f"  {command_line('bot', 'check', bot)}")
    show(f"  {command_line('tournament', '--bot', bot, '--bot', 'greedy')}")
    show("\nTo enter a league, with the address and the token that its organiser gives you:\n")
    show(f"  {command_line('bot', 'submit', bot, '--server', 'HOST:PORT', '--token', 'TOKEN')}")
    if problem := made.problem(folder):
        say(f"\n{problem}", "yellow")


@app.command()
def check(
    context: typer.Context,
    bot: Folder,
    game: Annotated[
        str | None, flags.flag("--game", "NAME", "This game alone. [default: all that it claims]")
    ] = None,
    players: flags.Players = None,
    options: flags.Options = None,
    components: flags.Components = None,
    move_time: flags.MoveTime = None,
    bank: flags.Bank = None,
    increment: flags.Increment = None,
    start_time: flags.StartTime = None,
    sandbox: Annotated[
        bool, flags.flag("--sandbox", None, "Pack your own bot here, and run it as a league would.")
    ] = False,
    server: Annotated[
        str | None,
        flags.flag("--server", "HOST:PORT", "Use the clock, the games and the seats of this league."),
    ] = None,
    authority: Authority = None,
    insecure: Insecure = False,
    as_json: flags.Json = False,
) -> None:
    """Build a bot, play it through each game, and say what is wrong.

    \b
    Examples:
      delve bot check ./mybot
      delve bot check ./mybot --sandbox --move-time 200ms
      delve bot check ./mybot --sandbox --server league.example.org:50051
    """
    from dataclasses import asdict

    from delve_arena.v1.league_pb2 import GetLeagueRequest
    from delve_clients.league.submitting import clock_settings
    from delve_runner.packaging.entries import read_entry
    from delve_tournament.checkup import check_bot

    settings = flags.settings_of(context, "bot", "sandbox", "server", "authority", "insecure", "as_json")
    ladders: list[tuple[str, int]] = []
    if server:
        with league_at(server, authority, insecure) as stub:
            league = stub.GetLeague(GetLeagueRequest(), timeout=CALL_SECONDS)
        ladders = [(ladder.game, ladder.seats) for ladder in league.ladders]
        of_league = clock_settings(league.clock)
        clock = ", ".join(f"--{key.replace('_', '-')} {value}" for key, value in of_league.items())
        overruled = " Your own flags win." if settings.keys() & {"move_time", "bank", "increment"} else ""
        say(f"The clock of {league.name} is {clock}.{overruled}")
        settings = of_league | settings
    say(f"Building {bot}, and playing it against random.")
    if sandbox and (left_out := read_entry(bot, copies_private=False).describe_left_out()):
        say(left_out)
    checkup = check_bot(bot, sandbox=sandbox, ladders=ladders, **settings)
    if as_json:
        games = list(map(asdict, checkup.games))
        show_json({"bot": checkup.bot, "passed": checkup.passed, "problem": checkup.problem, "games": games})
    else:
        for result in checkup.games:
            show(result.describe() + (f"\nTo watch that match: {result.again}" if result.again else ""))
        if checkup.problem:
            show(checkup.problem)
        show(f"\n{checkup.bot} {'works' if checkup.passed else 'needs mending'}.", "bold")
    if not checkup.passed:
        raise typer.Exit(1)


@app.command()
def run(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A built-in bot, or a folder.")],
    token: Annotated[
        str | None,
        flags.flag("--token", "TOKEN", "An author's in a league, or a seat's. [default: DELVE_TOKEN]"),
    ] = None,
    server: Address = USUAL,
    authority: Authority = None,
    insecure: Insecure = False,
) -> None:
    """Play from this machine, until Ctrl-C: in a league, or in the seats that a token holds.

    \b
    Example:
      delve bot run ./mybot --server league.example.org:50051 --token dlv_...
    """
    from delve_bots.sdk.channels import AUTHOR_TOKEN_PREFIX, Server
    from delve_clients.league.remote_play import play_remotely
    from delve_runner.packaging.entries import read_entry
    from delve_runner.processes.remote import run_bot

    def say_line(text: str) -> None:
        say(text.rstrip("\n"))

    entry, token = read_entry(bot), required(server, token)
    for warning in entry.warnings():
        say(warning)
    say(f"{entry.name} is joining {server}.")
    if token.startswith(AUTHOR_TOKEN_PREFIX):
        play_remotely(entry, Server(server, authority, insecure), token, say=say_line)
    else:
        run_bot(entry, Server(server, authority, insecure), token, on_output=say_line)


@app.command()
def pack(
    bot: Folder,
    out: Annotated[Path, flags.flag("--out", "FILE", "The new zip.")],
) -> None:
    """Write the zip that a league on a machine like this one would be sent, to hand to someone.

    \b
    Example:
      delve bot pack ./mybot --out mybot.zip
    """
    from delve_runner.packaging.entries import read_entry
    from delve_runner.processes.packing import write_packed

    entry = read_entry(bot, copies_private=False)
    if left_out := entry.describe_left_out():
        say(left_out)
    write_packed(entry, out)
    show(f"Packed {entry.name}. To play it in a sandbox: {command_line('match', '--sandbox', '--bot', out)}")


@app.command()
def submit(
    bot: Folder,
    server: Address = USUAL,
    token: Token = None,
    authority: Authority = None,
    insecure: Insecure = False,
    wait: Annotated[
        bool, flags.flag("--wait/--no-wait", None, "Wait for its trial and its first rating.")
    ] = True,
    as_json: flags.Json = False,
) -> None:
    """Pack a bot and upload it to a league. It replaces your bot of the same name, once it passes a trial.

    It lists what it sends. It leaves out .env and the like, what git ignores, and links out of the folder,
    unless `include` in bot.toml names them. It shows your deadline, and the uploads that you have left.

    \b
    Examples:
      delve bot submit ./mybot --server league.example.org:50051 --token dlv_...
      delve bot submit mybot.zip
    """
    from delve_arena.v1.league_pb2 import Version
    from delve_bots.sdk.channels import Server
    from delve_clients.league import display
    from delve_clients.league.submitting import submit_bot
    from delve_runner.packaging.entries import read_entry

    entry, token = read_entry(bot, copies_private=False), required(server, token)
    career = submit_bot(entry, Server(server, authority, insecure), token, wait=wait, say=say)
    if as_json:
        show_json(display.as_json(career))
    else:
        display.show_career(career)
    if career.version.status == Version.STATUS_REJECTED:
        raise DelveError("The league has rejected it. Any earlier version plays on.")


@app.command()
def retire(
    name: Name,
    server: Address = USUAL,
    token: Token = None,
    authority: Authority = None,
    insecure: Insecure = False,
) -> None:
    """Take one of your bots out of a league. Its history stays."""
    from delve_arena.v1.league_pb2 import RetireRequest
    from delve_bots.sdk.channels import bearer

    with league_at(server, authority, insecure) as league:
        league.Retire(RetireRequest(bot=name), metadata=bearer(required(server, token)), timeout=CALL_SECONDS)
    say(f"{name} is retired.")


@app.command()
def log(
    name: Name,
    version: Annotated[int, typer.Option(metavar="N", min=0, max=1 << 30, help="0 is the latest.")] = 0,
    server: Address = USUAL,
    token: Token = None,
    authority: Authority = None,
    insecure: Insecure = False,
) -> None:
    """Show how one of your bots did in its trial, what it has printed since, and its faults."""
    from delve_arena.v1.league_pb2 import Career, GetLogRequest
    from delve_bots.sdk.channels import bearer
    from delve_clients.league import display

    with league_at(server, authority, insecure) as league:
        request = GetLogRequest(bot=name, number=version)
        found = league.GetLog(request, metadata=bearer(required(server, token)), timeout=CALL_SECONDS)
    display.show_career(Career(version=found.version))
    show(f"\n{found.text.rstrip() or 'It has printed nothing.'}")
