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
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Run folders or CSV files.")],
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
    json: flags.Json = False,
) -> None:
    """Rate the results in run folders or CSV files.

    A CSV file has the columns match,player,rank or player1,player2,result.

    \b
    Examples:
      delve rate runs/first runs/second
      delve rate club.csv --prior 0 --advantage --anchor greedy=1500
    """
    import delve_tournament
    from delve_clients.results_display import show_ratings
    from delve_tournament.ratings import DEFAULT_PRIOR

    ratings = delve_tournament.rate(
        paths,
        prior=DEFAULT_PRIOR if prior is None else prior,
        advantage=advantage,
        luck=luck,
        anchor=_parse_anchors(anchors or []),
    )
    if json:
        show_json(ratings.to_json())
    else:
        show_ratings(ratings)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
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
    """Write one HTML page about a run. It works offline.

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
