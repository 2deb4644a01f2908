"""`delve league`: the organiser's commands work on its folder, and the public ones on a server too."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands.connection import CALL_SECONDS, USUAL, Address, Authority, Insecure, league_at
from delve_clients.commands.flags import Json, flag
from delve_games.errors import InputError
from delve_games.wording import count_of
from delve_tournament.command_line import command_line

if TYPE_CHECKING:
    from delve_hub.league import League

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Run a league, or look at one.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The league's folder.")]
Author = Annotated[str, typer.Argument(metavar="AUTHOR", help="The author's name.")]
Ladder = Annotated[str, flag("--ladder", "NAME", "This ladder alone, such as fortune-2.")]


def _open(folder: Path) -> League:
    from delve_hub.league import League

    return League(folder)


def _say(text: str) -> None:
    from delve_clients.terminal import say

    say(text)


@app.command()
def init(
    folder: Folder,
    games: Annotated[list[str] | None, flag("--game", "NAME", "Repeatable. [default: every game]")] = None,
    players: Annotated[
        list[int] | None, flag("--players", "N", "Seats at a table. Repeatable. [default: 2]")
    ] = None,
) -> None:
    """Make a league, with a ladder for each game and number of seats.

    \b
    Example:
      delve league init myleague --game fortune --players 2 --players 4
    """
    from delve_hub.league import League

    ladders = ", ".join(
        ladder.name for ladder in League.create(folder, games=games or (), players=players or ()).ladders
    )
    _say(f"Made a league with the ladders {ladders}. Its rules are in {folder / 'league.toml'}. Next:\n")
    _say(f"  {command_line('league', 'token', folder, 'AUTHOR')}")
    _say(f"  {command_line('serve', '--league', folder)}")


@app.command()
def token(
    folder: Folder,
    author: Annotated[str | None, typer.Argument(metavar="[AUTHOR]", help="The author's name.")] = None,
    roster: Annotated[Path | None, flag("--roster", "FILE", "A CSV file with a `name` column.")] = None,
) -> None:
    """Print a new token for an author, or a CSV of tokens for all who are new on a roster.

    A token is shown only this once. A new one for an author replaces their last.

    \b
    Examples:
      delve league token myleague team-red
      delve league token myleague --roster class.csv >> tokens.csv
    """
    from delve_clients.league_tables import show_csv
    from delve_hub.league import authors

    if (author is None) == (roster is None):
        raise InputError("Give either an author's name or --roster FILE.")
    league = _open(folder)
    if roster is None:
        print(authors.issue_token(league, authors.RosterRow((author or "").strip())))
        return
    people = authors.read_roster(roster)
    with league.db.transaction():  # Tokens that could not be shown are not issued.
        tokens = authors.enrol(league, people)
        show_csv([("name", "email", "token"), *((*person, token) for person, token in tokens.items())])
    _say(f"Issued {count_of(len(tokens), 'token')}. Left as they were: {len(people) - len(tokens)}.")


@app.command()
def revoke(folder: Folder, author: Author) -> None:
    """Make an author's token stop working. Their submitted bots play on."""
    from delve_hub.league import authors

    authors.revoke(_open(folder), author)
    _say(
        f"{author}'s token no longer works. For a new one: {command_line('league', 'token', folder, author)}"
    )


@app.command()
def disqualify(
    folder: Folder, author: Author, undo: Annotated[bool, flag("--undo", None, "Let them back in.")] = False
) -> None:
    """Take an author's bots out of the standings, and their matches out of everyone's rating."""
    from delve_hub.league import organising

    organising.disqualify(_open(folder), author, undo=undo)
    _say(f"{author} is back in the league." if undo else f"{author} is disqualified. --undo reverses that.")


@app.command()
def standings(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Its folder, in place of --server.")
    ] = None,
    ladder: Ladder = "",
    server: Address = USUAL,
    authority: Authority = None,
    insecure: Insecure = False,
    as_json: Json = False,
) -> None:
    """Show the standings of each ladder."""
    from delve_arena.v1 import league_pb2 as pb
    from delve_clients import league_tables
    from delve_clients.terminal import show_json

    if folder:
        from delve_hub.league.standings import standings

        league = _open(folder)
        tables = [standings(league, each) for each in ([league.ladder(ladder)] if ladder else league.ladders)]
    else:
        with league_at(server, authority, insecure) as stub:
            ladders = stub.GetLeague(pb.GetLeagueRequest(), timeout=CALL_SECONDS).ladders
            names = [ladder] if ladder else [each.name for each in ladders]
            tables = [
                stub.GetStandings(pb.GetStandingsRequest(ladder=name), timeout=CALL_SECONDS) for name in names
            ]
    if as_json:
        show_json({"ladders": list(map(league_tables.as_json, tables))})
    else:
        league_tables.show_standings(tables)


@app.command()
def matches(
    bot: Annotated[
        str, typer.Argument(metavar="[AUTHOR/BOT]", help="This bot's alone.", show_default=False)
    ] = "",
    ladder: Ladder = "",
    before: Annotated[int, typer.Option(metavar="ID", min=0, max=1 << 62, help="Older than this match.")] = 0,
    server: Address = USUAL,
    authority: Authority = None,
    insecure: Insecure = False,
    as_json: Json = False,
) -> None:
    """List the latest matches on a league's server."""
    from delve_arena.v1 import league_pb2 as pb
    from delve_clients import league_tables
    from delve_clients.terminal import show_json

    author, _, name = bot.rpartition("/")
    with league_at(server, authority, insecure) as stub:
        request = pb.ListLeagueMatchesRequest(author=author, bot=name, ladder=ladder, before=before)
        page = stub.ListLeagueMatches(request, timeout=CALL_SECONDS)
    if as_json:
        show_json(league_tables.as_json(page))
    else:
        league_tables.show_matches(page.matches)


@app.command()
def replay(
    match: Annotated[
        int, typer.Argument(metavar="ID", min=0, max=1 << 62, help="From `delve league matches`.")
    ],
    server: Address = USUAL,
    authority: Authority = None,
    insecure: Insecure = False,
) -> None:
    """Print a match's replay file, from a league's server.

    \b
    Example:
      delve league replay 1234 > match.json && delve replay match.json --analyse
    """
    from delve_arena.v1.league_pb2 import GetLeagueReplayRequest

    with league_at(server, authority, insecure) as stub:
        print(
            stub.GetLeagueReplay(GetLeagueReplayRequest(match_id=match), timeout=CALL_SECONDS).replay_json,
            end="",
        )


@app.command()
def export(
    folder: Folder,
    files: Annotated[Path | None, flag("--files", "DIR", "Write each final upload there.")] = None,
) -> None:
    """Print a CSV with a row for each author: their final upload, and its place on each ladder."""
    from delve_clients.league_tables import show_csv
    from delve_hub.league.export import export_rows

    show_csv(export_rows(_open(folder), files))


@app.command()
def close(
    folder: Folder,
    budget: Annotated[str | None, flag("--budget", "TIME", "For the finals. [default: finals_time]")] = None,
) -> None:
    """End the season now. The server plays the finals, and then freezes the standings."""
    from delve_games.durations import parse_duration
    from delve_hub.league import organising

    organising.close(_open(folder), parse_duration(budget) if budget else None)
    _say(f"Uploads have ended. To follow the finals: {command_line('league', 'standings', folder)}")


@app.command()
def reopen(folder: Folder) -> None:
    """Take uploads again, after a close or a deadline.

    Stop the server first. The finals' standings are dropped, so back up or export any that you want.
    """
    from delve_hub.league import organising

    organising.reopen(_open(folder))
    _say(f"The season is open. Next: {command_line('serve', '--league', folder)}")


@app.command()
def backup(
    folder: Folder, copy: Annotated[Path, typer.Argument(metavar="COPY", help="A new folder.")]
) -> None:
    """Copy a league, even while it runs. The copy is a league's folder too."""
    from delve_hub.league import organising

    organising.back_up(_open(folder), copy)
    _say(f"Copied the league. To go back to it: {command_line('serve', '--league', copy)}")
