"""`delve rate` and `delve report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag
from delve_clients.terminal import show, show_json
from delve_games.errors import InputError


def rate(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Run folders or CSV files, or a league's folder.")
    ],
    prior: Annotated[
        float | None, flag("--prior", "X", "Virtual draws for each bot; 0 is pure maximum likelihood.")
    ] = None,
    advantage: Annotated[
        bool | None,
        flag(
            "--advantage/--no-advantage", None, "Fit the first seat's edge. [default: if sides are unequal]"
        ),
    ] = None,
    anchors: Annotated[
        list[str] | None,
        flag("--anchor", "BOT=ELO", "Hold a bot's rating; repeatable. [default: a mean of 1500]"),
    ] = None,
    luck: Annotated[bool, flag("--luck/--no-luck", None, "Take out the luck that runs measured.")] = True,
    columns: Annotated[
        list[str] | None,
        flag(
            "--column",
            "ROLE=HEADER",
            "A file's column for match, player, rank, points, player1, player2, result, score1, score2, "
            "winner or loser. Repeatable.",
        ),
    ] = None,
    ladder: Annotated[
        str, flag("--ladder", "NAME", "For a league: the ladder to rate. [default: its first]")
    ] = "",
    json: flags.Json = False,
) -> None:
    """Rate the results in run folders or CSV files, or those of a league.

    A CSV file has a row for each match, with two players and a result, two scores or a winner; or with a
    winner and a loser. Or it has a row for each seat, with the match, the player, and a rank or points.

    \b
    Examples:
      delve rate runs/first runs/second
      delve rate club.csv --prior 0 --advantage --anchor greedy=1500
      delve rate cup.csv --column winner=Sieger --column loser=Verlierer
    """
    import delve_tournament
    from delve_clients.results_display import show_ratings
    from delve_tournament.ratings import DEFAULT_PRIOR

    prior, anchor = DEFAULT_PRIOR if prior is None else prior, _parse_anchors(anchors or [])
    if leagues := [path for path in paths if path.is_dir() and _is_league(path)]:
        from delve_hub.league import League
        from delve_hub.league.tally import rate_ladder

        if len(paths) > 1:
            raise InputError(
                f"{leagues[0]} is a league, whose results are rated by themselves. Give it alone."
            )
        ratings = rate_ladder(League(leagues[0]), ladder, prior=prior, advantage=advantage, anchor=anchor)
    elif ladder:
        raise InputError("--ladder is for a league's folder. Leave it out.")
    else:
        headers = flags.headers_by_role(columns or [])
        ratings = delve_tournament.rate(
            paths, prior=prior, advantage=advantage, luck=luck, columns=headers, anchor=anchor
        )
    if json:
        show_json(ratings.to_json())
    else:
        show_ratings(ratings)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder, or a league's.")],
    out: Annotated[
        Path | None, flag("--out", "FILE", "Where to write it. [default: DIR/report.html]")
    ] = None,
    decisions: Annotated[
        int | None,
        flag(
            "--decisions", "N", "Judge this many of each bot's, to show where it loses; or 0. [default: 300]"
        ),
    ] = None,
    json: flags.Json = False,
) -> None:
    """Write one HTML page about a run or a league. It works offline.

    \b
    Example:
      delve report runs/first
    """
    from delve_clients.progress import TerminalProgress
    from delve_clients.report import write_report
    from delve_clients.report.losses import DEFAULT_DECISIONS

    with TerminalProgress("decisions") as progress:
        judged = DEFAULT_DECISIONS if decisions is None else decisions
        path = write_report(folder, out, decisions=judged, progress=progress)
    if json:
        show_json({"report": str(path)})
    else:
        show(f"The report is in {path}")


def _is_league(folder: Path) -> bool:
    from delve_hub.league.database import holds_league

    return holds_league(folder)


def _parse_anchors(texts: list[str]) -> dict[str, float]:
    anchors: dict[str, float] = {}
    for text in texts:
        name, _, number = map(str.strip, text.rpartition("="))
        problem = f"Write --anchor as BOT=ELO, such as greedy=1500, not as {text[:80]!r}."
        try:
            elo = float(number.replace(",", "."))
        except ValueError:
            raise InputError(problem) from None
        if not name:
            raise InputError(problem)
        if name in anchors and anchors[name] != elo:
            raise InputError(f"--anchor gives {name!r} two ratings. Remove one.")
        anchors[name] = elo
    return anchors
