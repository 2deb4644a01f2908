"""`delve bot new`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands.flags import flag
from delve_tournament.command_line import command_line


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder. It names the bot.")],
    language: Annotated[
        str, flag("--lang", "LANGUAGE", "python, go, rust, java or typescript. [default: python]")
    ] = "python",
) -> None:
    """Start a bot that plays both games, with one function to edit.

    \b
    Examples:
      delve bot new mybot
      delve bot new mybot --lang rust
    """
    from delve_clients.terminal import say, show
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
