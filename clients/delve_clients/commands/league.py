"""`delve league`: the organiser's commands work on its folder, and the public ones on a server too."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands.connection import USUAL, Address, Authority, Insecure, league_at
from delve_clients.commands.flags import Json, flag
from delve_clients.defaults import CALL_SECONDS
from delve_clients.terminal import say, show_json
from delve_games.errors import InputError
from delve_games.wording import count_of, join_words
from delve_tournament.command_line import command_line

if TYPE_CHECKING:
    from delve_hub.league import League

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Run a league, or look at one.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The league's folder.")]
Author = Annotated[str, typer.Argument(metavar="AUTHOR", help="The author's name.")]
Ladder = Annotated[str, flag("--ladder", "NAME", "This ladder alone, such as fortune-2.")]
Finals = Annotated[
    int,
    typer.Option(
        metavar="N", min=0, max=1 << 30, show_default=False, help="As of these finals, counted from 1."
    ),
]


def _open(folder: Path) -> League:
    from delve_hub.league import League

    return League(folder)


@app.command()
def init(
    folder: Folder,
    games: Annotated[list[str] | None, flag("--game", "NAME", "Repeatable. [default: every game]")] = None,
    players: Annotated[
        list[int] | None, flag("--players", "N", "Seats in a match. Repeatable. [default: 2]")
    ] = None,
) -> None:
    """Make a league, with a ladder for each game and number of seats.

    \b
    Example:
      delve league init myleague --game fortune --players 2 --players 4
    """
    from delve_hub.league import League

    league = League.create(folder, games=games or (), players=players or ())
    ladders = ", ".join(ladder.name for ladder in league.ladders)
    say(f"Made a league with the ladders {ladders}. Its rules are in {folder / 'league.toml'}. Next:\n")
    say(f"  {command_line('league', 'token', folder, 'AUTHOR')}")
    say(f"  {command_line('serve', '--league', folder)}")


@app.command()
def token(
    folder: Folder,
    author: Annotated[str | None, typer.Argument(metavar="[AUTHOR]", help="The author's name.")] = None,
    roster: Annotated[Path | None, flag("--roster", "FILE", "A CSV file that lists people.")] = None,
    columns: Annotated[
        list[str] | None,
        flag(
            "--column",
            "ROLE=HEADER",
            "The roster's column for name, first, last, email, id or team. Repeatable.",
        ),
    ] = None,
    new: Annotated[bool, flag("--new", None, "Add the author, although another has a similar name.")] = False,
) -> None:
    """Print a new token for an author, or a CSV of tokens for all who are new on a roster.

    A token is shown only this once. A new one for an author replaces their last.

    \b
    Examples:
      delve league token myleague team-red
      delve league token myleague --roster class.csv >> myleague/tokens.csv
    """
    if author is not None and not (roster or columns):
        _token_for_author(_open(folder), author, new=new)
    elif roster and author is None and not new:
        _tokens_for_roster(_open(folder), roster, columns or [])
    else:
        raise InputError(
            "Give either an author's name, perhaps with --new, or --roster FILE, perhaps with --column."
        )


def _token_for_author(league: League, author: str, *, new: bool) -> None:
    from delve_clients.league.display import private_output
    from delve_hub.league import authors

    with league.db.transaction(), private_output():  # A token that could not be shown is not issued.
        issued = authors.issue_token(league, author, new=new)
        print(issued.token)
    if issued.is_new_author:
        say(f"Added the new author {author}.")
    elif issued.has_replaced:
        say(f"This replaces {author}'s token. The old one no longer works.")
    _say_rejected(issued.rejected_uploads)


def _tokens_for_roster(league: League, path: Path, columns: list[str]) -> None:
    from delve_clients.league.display import private_output, show_csv
    from delve_hub.league.enrolment import enrol
    from delve_hub.league.roster import read_roster

    roster = read_roster(path, _headers_by_role(columns))
    with league.db.transaction(), private_output():  # Tokens that could not be shown are not issued.
        everyone = enrol(league, roster.people)
        rows = [(e.author, e.person.email, e.token, e.person.id, e.person.team) for e in everyone if e.token]
        show_csv([("name", "email", "token", "id", "team"), *rows])
    say(f"Read {join_words([f'{role} from {header!r}' for role, header in roster.columns.items()])}.")
    if roster.unread:
        say(f"Not read: {', '.join(map(repr, roster.unread))}. --column ROLE=HEADER reads a column.")
    for one in everyone:
        if one.former_author not in (None, one.author):
            say(f"{one.former_author} is now called {one.author}.")
        elif one.token and one.author != one.person.name:
            say(f"{one.person.name} ({one.person.email or one.person.id}) is shown as {one.author}.")
    if namesakes := [one.author for one in everyone if one.by_name_alone]:
        say(f"Known already, by name alone: {', '.join(namesakes)}.")
    if teams := {one.person.team for one in everyone} - {""}:
        say(f"Recorded {count_of(len(teams), 'team')}, for the export. Each person enters their own bots.")
    say(f"Issued {count_of(len(rows), 'token')}. Known already: {len(everyone) - len(rows)}.")


def _headers_by_role(columns: list[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for column in columns:
        role, equals, header = map(str.strip, column.partition("="))
        if not equals or role.lower() in headers:
            raise InputError(
                f"Cannot use --column {column!r}. Give each role once, as in --column email=Contact."
            )
        headers[role.lower()] = header
    return headers


def _say_rejected(uploads: int) -> None:
    if uploads:
        say(f"Rejected {count_of(uploads, 'upload')} from the old token, still waiting for a trial.")


@app.command()
def revoke(folder: Folder, author: Author) -> None:
    """Make an author's token stop working. Their bots play on, but a waiting upload is rejected."""
    from delve_hub.league import authors

    _say_rejected(authors.revoke(_open(folder), author))
    say(f"{author}'s token no longer works. For a new one: {command_line('league', 'token', folder, author)}")


@app.command()
def disqualify(
    folder: Folder, author: Author, undo: Annotated[bool, flag("--undo", None, "Let them back in.")] = False
) -> None:
    """Take an author's bots out of the standings, and their matches out of everyone's rating."""
    from delve_hub.league import organising

    organising.disqualify(_open(folder), author, undo=undo)
    say(f"{author} is back in the league." if undo else f"{author} is disqualified. --undo reverses that.")


@app.command()
def standings(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Its folder, in place of --server.")
    ] = None,
    ladder: Ladder = "",
    finals: Finals = 0,
    server: Address = USUAL,
    authority: Authority = None,
    insecure: Insecure = False,
    as_json: Json = False,
) -> None:
    """Show the standings of each ladder."""
    from delve_arena.v1 import league_pb2 as pb
    from delve_clients.league import display

    if folder:
        from delve_hub.league.standings import standings

        league = _open(folder)
        chosen = [league.ladder(ladder)] if ladder else league.ladders
        replies = [standings(league, each, finals) for each in chosen]
    else:
        with league_at(server, authority, insecure) as stub:
            ladders = stub.GetLeague(pb.GetLeagueRequest(), timeout=CALL_SECONDS).ladders
            names = [ladder] if ladder else [each.name for each in ladders]
            requests = (pb.GetStandingsRequest(ladder=name, finals=finals) for name in names)
            replies = [stub.GetStandings(request, timeout=CALL_SECONDS) for request in requests]
    if as_json:
        show_json({"ladders": list(map(display.as_json, replies))})
    else:
        display.show_standings(replies)


@app.command()
def matches(
    bot: Annotated[
        str, typer.Argument(metavar="[AUTHOR/BOT]", help="This bot's alone.", show_default=False)
    ] = "",
    ladder: Ladder = "",
    before: Annotated[int, typer.Option(metavar="ID", min=0, max=1 << 62, help="Older than this match.")] = 0,
    losses: Annotated[
        bool, flag("--losses", None, "Only those in which another bot finished ahead.")
    ] = False,
    server: Address = USUAL,
    authority: Authority = None,
    insecure: Insecure = False,
    as_json: Json = False,
) -> None:
    """List the latest matches on a league's server."""
    from delve_arena.v1 import league_pb2 as pb
    from delve_clients.league import display

    author, _, name = bot.rpartition("/")
    with league_at(server, authority, insecure) as stub:
        request = pb.ListLeagueMatchesRequest(
            author=author, bot=name, ladder=ladder, before=before, only_losses=losses
        )
        page = stub.ListLeagueMatches(request, timeout=CALL_SECONDS)
    if as_json:
        show_json(display.as_json(page))
    else:
        display.show_matches(page.matches)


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
        reply = stub.GetLeagueReplay(GetLeagueReplayRequest(match_id=match), timeout=CALL_SECONDS)
    print(reply.replay_json, end="")


@app.command()
def export(
    folder: Folder,
    files: Annotated[Path | None, flag("--files", "DIR", "Write each final upload there.")] = None,
    finals: Finals = 0,
) -> None:
    """Print a CSV with a row for each author: their final upload, and its place on each ladder."""
    from delve_clients.league.display import private_output, show_csv
    from delve_hub.league.export import export_rows

    with private_output():
        show_csv(export_rows(_open(folder), files, finals))


@app.command()
def close(
    folder: Folder,
    budget: Annotated[str | None, flag("--budget", "TIME", "For the finals. [default: finals_time]")] = None,
) -> None:
    """End the season now. The server plays the finals, and then freezes the standings."""
    from delve_games.durations import parse_duration
    from delve_hub.league import organising

    organising.close(_open(folder), parse_duration(budget) if budget else None)
    say(f"Uploads have ended. To follow the finals: {command_line('league', 'standings', folder)}")


@app.command()
def reopen(folder: Folder) -> None:
    """Take uploads again, after a close or a deadline.

    Stop the server first. Any finals are kept: see --finals on `standings` and `export`.
    """
    from delve_hub.league import organising

    league = _open(folder)
    finals = league.finals
    organising.reopen(league)
    if league.finals > finals:
        say(f"The finals are kept: {command_line('league', 'standings', folder, '--finals', str(finals))}")
    say(f"The season is open. Next: {command_line('serve', '--league', folder)}")


@app.command()
def backup(
    folder: Folder, copy: Annotated[Path, typer.Argument(metavar="COPY", help="A new folder.")]
) -> None:
    """Copy a league, even while it runs, and verify the copy, which is a league's folder too."""
    from delve_hub.league.backup import back_up

    back_up(_open(folder), copy)
    say(f"Made a verified copy. To go back to it: {command_line('serve', '--league', copy)}")
