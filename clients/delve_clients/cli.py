"""The `delve` command. Each command imports what it needs when it runs, so that help is quick."""

from __future__ import annotations

import io
import os
import sys
from typing import Annotated

import typer

from delve_clients.commands import (
    bots,
    debugging,
    games,
    league,
    matches,
    play,
    results,
    runs,
    serving,
    training,
    tuning,
)
from delve_clients.terminal import say
from delve_games.errors import DelveError, InputError
from delve_games.garbage import collect_seldom

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(play.play)
for command in (runs.tournament, runs.compare, matches.match, matches.replay, results.rate, results.report):
    app.command()(command)
app.command()(debugging.analyse)
app.command()(tuning.tune)
app.command()(training.train)
app.command()(serving.serve)
app.add_typer(games.app, name="games")
bots.app.command()(debugging.debug)
app.add_typer(bots.app, name="bot")
app.add_typer(league.app, name="league")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(f"Delve Arena {metadata.version('delve-arena')}")
        raise typer.Exit


@app.callback()
def delve(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Tournaments, ratings and opponents for tabletop dungeon games.

    \b
    Examples:
      delve play                           play a game against the AI
      delve bot new mybot                  start a bot of your own
      delve tournament                     rate the built-in bots
      delve match --bot ./mybot            watch your bot play one match
      delve compare ./mybot ./mybot@HEAD   is your edit an improvement?
    """


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A C locale says nothing about the terminal, and ASCII would lose people's names.
            stream.reconfigure(encoding="utf-8" if stream.encoding == "ascii" else None, errors="replace")
    try:
        try:
            app(prog_name="delve")
        finally:
            sys.stdout.flush()  # Flushed here, so that a closed pipe or a full disk is reported below.
    except DelveError as error:
        say(f"delve: {error}")
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"delve: {error.filename or 'Cannot go on'}: {error.strerror or error}.", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit fails too.
        sys.exit(FAILED)
