"""The `delve league` commands that end a season: `close`, `reopen` and `marks`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from delve_clients.commands import flags
from delve_clients.commands.flags import flag
from delve_clients.commands.league_arguments import Folder, Yes, can_ask, confirm, open_league
from delve_clients.terminal import output_as_messages, say
from delve_games.errors import DelveError, InputError
from delve_games.wording import count_of
from delve_tournament.command_line import command_line


def close(
    folder: Folder,
    matches: Annotated[
        int | None, flag("--matches", "N", "The least for each bot on each ladder. [default: finals_matches]")
    ] = None,
    budget: Annotated[
        str | None, flag("--budget", "TIME", "Quick bots play more, within this time. [default: finals_time]")
    ] = None,
    dry_run: Annotated[
        bool, flag("--dry-run", None, "Say how long the finals would take, and change nothing.")
    ] = False,
) -> None:
    """End the season now. The server plays the finals, and then freezes the standings.

    \b
    Examples:
      delve league close myleague --matches 1000 --dry-run
      delve league close myleague
    """
    from delve_games.durations import parse_duration
    from delve_hub.league import organising

    seconds = parse_duration(budget) if budget else None
    say(organising.close(open_league(folder), seconds, matches, dry_run=dry_run).describe())
    if dry_run:
        say("Nothing was changed.")
    else:
        say(f"Uploads have ended. To follow the finals: {command_line('league', 'standings', folder)}")


def reopen(folder: Folder) -> None:
    """Take uploads again, after a close or a deadline.

    Stop the server first. Any finals are kept: see --finals on `standings` and `export`.
    """
    from delve_hub.league import organising

    league = open_league(folder)
    finals = league.finals
    organising.reopen(league)
    if league.finals > finals:
        say(f"The finals are kept: {command_line('league', 'standings', folder, '--finals', str(finals))}")
    say(f"The season is open. Next: {command_line('serve', '--league', folder)}")


def marks(
    folder: Folder,
    thresholds: Annotated[
        list[str] | None,
        flag("--threshold", "BASELINE=SCORE", "A score to reach, such as greedy=60%. Repeatable."),
    ] = None,
    matches: Annotated[
        int | None, flag("--matches", "N", "For each team against each baseline. [default: 400]")
    ] = None,
    more: Annotated[int, flag("--more", "N", "Play this many more wherever it is too close to call.")] = 0,
    sheets: Annotated[
        Path | None, flag("--sheets", "DIR", "Write a sheet for each team there, with its replays.")
    ] = None,
    ladder: Annotated[str, flag("--ladder", "NAME", "The ladder to mark. [default: the first]")] = "",
    again: Annotated[
        bool, flag("--again", None, "Discard the matches of earlier marks, and play them all on new seeds.")
    ] = False,
    team: Annotated[str | None, flag("--team", "NAME", "Play, or discard, only this team's matches.")] = None,
    yes: Yes = False,
    luck_weights: flags.LuckWeights = None,
    workers: Annotated[
        int | None, flag("--workers", "N", "[default: 1, or after the finals every CPU but one]")
    ] = None,
    ray_address: flags.RayAddress = None,
) -> None:
    """Play each team's final bot against each baseline, and print a CSV with a row for each person.

    The matches are kept, so a second run plays only what is missing, such as those of a late upload.

    \b
    Examples:
      delve league marks myleague --threshold greedy=50% --sheets sheets > marks.csv
      delve league marks myleague --threshold greedy=50% --more 2000 > marks.csv
      delve league marks myleague --threshold greedy=50% --again --team red > marks.csv
    """
    from delve_clients.league.display import private_output, show_csv
    from delve_clients.league.marks_display import say_summary
    from delve_clients.progress import TerminalProgress
    from delve_clients.report.mark_sheets import check_folder, write_sheets
    from delve_hub.league.marking import DEFAULT_MATCHES, MarkingOptions, matches_to_discard, play_marks
    from delve_hub.league.marks import csv_rows, read_thresholds

    league = open_league(folder)
    chosen = league.ladder(ladder)
    options = MarkingOptions(
        matches=DEFAULT_MATCHES if matches is None else matches,
        thresholds=read_thresholds(league, chosen, thresholds or []),
        more=more,
        again=again,
        team=team,
        workers=workers,
        ray_address=ray_address,
        luck_weights=luck_weights,
    )
    if sheets:
        check_folder(sheets)
    if not ladder and (others := [each.name for each in league.ladders[1:]]):
        say(f"These are the marks on {chosen.name}. --ladder chooses another: {', '.join(others)}.")
    if (stored := matches_to_discard(league, chosen, options)) and not yes:
        whose = "every team's marks" if team is None else f"the marks of {team}"
        say(f"--again discards for good the {count_of(stored, 'match')} behind {whose} on {chosen.name}.")
        if not can_ask():
            raise InputError("Nothing was changed. To discard them, run the command again with --yes.")
        confirm("Discard them?")
    try:
        with output_as_messages(), TerminalProgress() as progress:
            marking = play_marks(league, chosen, options, progress)
    except KeyboardInterrupt:
        say("Stopped. The finished matches are kept. To go on from them, run it again, without --again.")
        raise
    with private_output():
        show_csv(csv_rows(league, chosen, marking.marks, options.thresholds))
    say_summary(marking.marks, options.thresholds)
    if sheets:
        write_sheets(league, chosen, marking.marks, options.thresholds, sheets)
        say(f"Each team's sheet and replays are in {sheets}.")
    if marking.problems:
        raise DelveError(
            "\n".join(
                ["Some marks are missing. To retry them, run it again, without --again.", *marking.problems]
            )
        )
