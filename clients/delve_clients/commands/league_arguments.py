"""What the `delve league` commands share: their arguments, opening the league, and asking before a change."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands.flags import flag
from delve_games.errors import DelveError

if TYPE_CHECKING:
    from delve_hub.league import League

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The league's folder.")]
Author = Annotated[str, typer.Argument(metavar="AUTHOR", help="A team, or a person's name, ID or address.")]
Yes = Annotated[bool, flag("--yes", None, "Do not ask first.")]


def open_league(folder: Path) -> League:
    from delve_hub.league import League

    return League(folder)


def can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def confirm(question: str) -> None:
    """Raises DelveError unless the answer is yes. It leaves standard output alone, which may be a file."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise DelveError("Nothing was changed.")
