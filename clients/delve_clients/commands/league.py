"""`delve league`: the organiser's commands work on its folder, and the public ones on a server too."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import league_events, league_finals, league_people, league_status
from delve_clients.commands.connection import USUAL, Address, Authority, Insecure, league_at
from delve_clients.commands.flags import Json, flag
from delve_clients.commands.league_arguments import Folder, open_league
from delve_clients.defaults import CALL_SECONDS
from delve_clients.terminal import say, show_json
from delve_games.errors import InputError
from delve_tournament.command_line import command_line

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Run a league, or look at one.")

Ladder = Annotated[str, flag("--ladder", "NAME", "This ladder alone, such as fortune-2.")]
Finals = Annotated[
    int,
    typer.Option(
        metavar="N", min=0, max=1 << 30, show_default=False, help="As of these finals, counted from 1."
    ),
]


@app.command()
def init(
    folder: Folder,
    games: Annotated[
        list[str] | None, flag("--game", "NAME", "Repeatable. [default: fortune and uncharted]")
    ] = None,
    players: Annotated[
        list[int] | None, flag("--players", "N", "Seats in a match. Repeatable. [default: 2]")
    ] = None,
    earlier: Annotated[
        Path | None, flag("--from", "OLD", "Start a new season with that league's rules and baselines.")
    ] = None,
) -> None:
    """Make a league, with a ladder for each game and number of seats.

    \b
    Example:
      delve league init myleague --game fortune --players 2 --players 4
    """
    from delve_hub.league import League

    if earlier:
        from delve_hub.league.seasons import new_season

        if games or players:
            raise InputError(
                "With --from, the ladders are the old league's. Change them in the new league.toml."
            )
        say(new_season(open_league(earlier), folder))
        return
    league = League.create(folder, games=games or (), players=players or ())
    ladders = ", ".join(ladder.name for ladder in league.ladders)
    say(f"Made a league with the ladders {ladders}. Its rules are in {folder / 'league.toml'}. Next:\n")
    say(f"  {command_line('league', 'token', folder, 'AUTHOR')}")
    say(f"  {command_line('serve', '--league', folder)}")


for command in (
    league_people.token,
    league_people.revoke,
    league_people.people,
    league_events.baseline,
    league_events.extend,
    league_events.rename,
    league_events.move,
    league_events.remove,
    league_events.void,
    league_events.submit,
    league_events.disqualify,
    league_events.audit,
    league_status.status,
    league_finals.close,
    league_finals.marks,
    league_finals.reopen,
):
    app.command()(command)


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

        league = open_league(folder)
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
    files: Annotated[
        Path | None, flag("--files", "DIR", "A new folder for the code, laid out for JPlag and MOSS.")
    ] = None,
    finals: Finals = 0,
) -> None:
    """Print a CSV with a row for each author: their final upload, and its place on each ladder."""
    from delve_clients.league.display import private_output, show_csv
    from delve_hub.league import identical
    from delve_hub.league.export import export_rows, without_source

    league = open_league(folder)
    with private_output():
        show_csv(export_rows(league, files, finals))
    for sentence in identical.describe(league):
        say(sentence)
    if files and (unreadable := without_source(files)):
        say(f"These have no source to compare, so ask their authors for it: {', '.join(unreadable)}.")


@app.command()
def backup(
    folder: Folder, copy: Annotated[Path, typer.Argument(metavar="COPY", help="A new folder.")]
) -> None:
    """Copy a league, even while it runs, and verify the copy, which is a league's folder too."""
    from delve_hub.league.backup import back_up

    back_up(open_league(folder), copy)
    say(f"Made a verified copy. To go back to it: {command_line('serve', '--league', copy)}")
