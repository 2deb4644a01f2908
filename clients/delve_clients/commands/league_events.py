"""The `delve league` commands for the events of a term. Each works while a server runs the league."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands.flags import Json, flag
from delve_clients.commands.league_arguments import Author, Folder, Yes, can_ask, confirm, open_league
from delve_clients.terminal import say, show, show_json
from delve_games.errors import InputError


def baseline(
    folder: Folder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the standings call it.")],
    bot: Annotated[str | None, typer.Argument(metavar="[BOT]", help="A built-in bot, or a folder.")] = None,
    retire: Annotated[bool, flag("--retire", None, "Take this baseline out of play.")] = False,
) -> None:
    """Enter a baseline: a bot of your own that is rated, but takes no place.

    \b
    Examples:
      delve league baseline myleague easy random
      delve league baseline myleague hard mcts:sims=2000
    """
    from delve_hub.league import baselines
    from delve_runner.packaging.entries import read_entry

    if retire == (bot is not None):
        raise InputError("Give either the BOT, such as mcts or ./solution, or --retire.")
    league = open_league(folder)
    if bot is None:
        say(baselines.retire(league, name))
        return
    if not (entry := read_entry(bot, copies_private=False)).built_in:
        say(f"Packing {entry.name}, and giving it the league's trial.")
    say(baselines.add(league, name, entry))


def extend(
    folder: Folder,
    author: Author,
    until: Annotated[
        str | None, flag("--until", "WHEN", "As 2027-03-08, or 2027-03-08T18:00:00+01:00.")
    ] = None,
    undo: Annotated[bool, flag("--undo", None, "Take the extension away.")] = False,
) -> None:
    """Give one team a deadline of its own."""
    from delve_hub.league import events
    from delve_hub.league.rules import read_time

    if undo == (until is not None):
        raise InputError("Give either --until WHEN, as in --until 2027-03-08, or --undo.")
    say(events.extend(open_league(folder), author, None if until is None else read_time(until)))


def rename(
    folder: Folder,
    old: Annotated[str, typer.Argument(metavar="OLD", help="A team, or a person's name, ID or address.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new name.")],
) -> None:
    """Rename a team or a person. Their tokens, bots and ratings stay."""
    from delve_hub.league import events

    say(events.rename(open_league(folder), old, new))


def move(
    folder: Folder,
    person: Annotated[str, typer.Argument(metavar="PERSON", help="Their name, ID or address.")],
    team: Annotated[str, typer.Argument(metavar="[TEAM]", help="The team to join.", show_default=False)] = "",
    new: Annotated[bool, flag("--new", None, "Make the team.")] = False,
    alone: Annotated[bool, flag("--alone", None, "Have them enter on their own.")] = False,
) -> None:
    """Move a person to another team. Their token goes with them, and the bots stay with the old team."""
    from delve_hub.league import events

    if alone == bool(team.strip()) or (alone and new):
        raise InputError("Give either the TEAM, perhaps with --new, or --alone.")
    say(events.move(open_league(folder), person, team, new=new))


def remove(folder: Folder, author: Author, yes: Yes = False) -> None:
    """Erase a person, or a team with its members and its code. Their matches stay, without a name.

    It cannot be undone. Where AUTHOR could be a team or a person, write team:NAME or person:ID.
    """
    from delve_hub.league import removal
    from delve_hub.lobby.erasure import erase_unless_served

    league = open_league(folder)
    removal.finish(league)  # In case the last one was cut short.
    say(removal.describe(league, author))
    if can_ask() and not yes:
        confirm("Remove?")
    said = removal.remove(league, author)
    erase_unless_served(league)
    say(said)


def void(
    folder: Folder,
    bot: Annotated[str, typer.Argument(metavar="AUTHOR/BOT", help="As the standings show it.")],
    version: Annotated[int, typer.Option(metavar="N", min=1, max=1 << 30, help="The version to void.")],
) -> None:
    """Void an upload. If it was in play, the version before it plays again."""
    from delve_hub.league import events

    author, _, name = bot.rpartition("/")
    if not author:
        raise InputError(f"Name the bot with its author, as in team-red/{bot[:80] or 'mybot'}.")
    say(events.void(open_league(folder), author, name, version))


def submit(
    folder: Folder,
    author: Author,
    bot: Annotated[Path, typer.Argument(metavar="BOT", help="A zip, a folder, or one Python file.")],
    name: Annotated[str, flag("--name", "NAME", "The bot's name. [default: that of their bot]")] = "",
) -> None:
    """Upload a bot on a team's behalf, even after the deadline. None of its code runs outside the sandbox."""
    from delve_games.text_files import read_bytes
    from delve_hub.league import events
    from delve_runner.packaging.entries import read_entry
    from delve_runner.packaging.snapshot import MAX_BYTES
    from delve_runner.packaging.source_uploads import archive_of

    league = open_league(folder)
    if bot.is_dir():
        entry = read_entry(str(bot.absolute()), sandbox=True)
        assert entry.snapshot
        if left_out := entry.describe_left_out():
            say(left_out)
        data = entry.snapshot.archive
    else:
        data = read_bytes(bot, max_bytes=MAX_BYTES)
    say(events.submit_for(league, author, name, archive_of(bot.name, data)))


def disqualify(
    folder: Folder, author: Author, undo: Annotated[bool, flag("--undo", None, "Let them back in.")] = False
) -> None:
    """Take an author's bots out of the standings, and their matches out of everyone's rating."""
    from delve_hub.league import authors, organising

    league = open_league(folder)
    name = authors.name_of(league, authors.id_of(league, author))
    organising.disqualify(league, authors.TEAM + name, undo=undo)
    say(f"{name} is back in the league." if undo else f"{name} is disqualified. --undo reverses that.")


def audit(folder: Folder, as_json: Json = False) -> None:
    """Show all that the organiser has done, oldest first."""
    from delve_clients.results_display import show_columns
    from delve_hub.league.audit import entries

    listed = entries(open_league(folder))
    if as_json:
        rows = [entry._asdict() | {"time": entry.time.isoformat(timespec="seconds")} for entry in listed]
        show_json({"entries": rows})
    elif listed:
        cells = (
            [
                f"{e.time:%Y-%m-%d %H:%M:%S}",
                e.actor,
                e.action,
                ": ".join(filter(None, [e.subject, e.details])),
            ]
            for e in listed
        )
        show_columns(["Time (UTC)", "From", "Action", "Details"], cells, name_column=3)
    else:
        show("Nothing has been done yet.")
