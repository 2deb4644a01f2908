"""The flags that several commands share. None is "not given", so that a spec file's value can stand."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from delve_games.errors import InputError
from delve_games.text_files import check_unused


def flag(name: str, value: str | None, explanation: str) -> Any:
    return typer.Option(name, metavar=value, help=explanation, show_default=False)


Game = Annotated[
    str | None,
    flag(
        "--game",
        "GAME",
        "One that `delve games` lists, a game's folder, or openspiel:NAME. [default: fortune]",
    ),
]
ReplayGame = Annotated[
    str | None, flag("--game", "DIR", "The game's folder, for a replay file of one that you have not played.")
]
Players = Annotated[int | None, flag("--players", "N", "Seats in each match. [default: 2]")]
Options = Annotated[list[str] | None, flag("--option", "KEY=VALUE", "One of the game's options. Repeatable.")]
Components = Annotated[
    Path | None, flag("--components", "FILE", "A component set in place of the game's own.")
]
Bots = Annotated[
    list[str] | None,
    flag(
        "--bot",
        "BOT",
        "A folder, or random, greedy, mcts, learned, easy, normal, hard or expert, "
        "written as [NAME=]BOT[@GITREF][:key=value,...]. Repeatable.",
    ),
]
Seed = Annotated[
    str | None, flag("--seed", "N", "The same seed gives the same matches. [default: a new one]")
]
Opening = Annotated[
    int | None,
    flag(
        "--opening",
        "N",
        "Play each seed's first N actions at random. [default: a few, if there is no chance]",
    ),
]
MoveTime = Annotated[
    str | None,
    flag(
        "--move-time", "TIME", "For each move, such as 200ms; 0 is no limit. [default: 1s, or 0 with a bank]"
    ),
]
Bank = Annotated[str | None, flag("--bank", "TIME", "For all of a bot's moves in a match.")]
Increment = Annotated[str | None, flag("--increment", "TIME", "Added to the bank after each move.")]
StartTime = Annotated[str | None, flag("--start-time", "TIME", "For a bot to start and join. [default: 30s]")]
Workers = Annotated[int | None, flag("--workers", "N", "Workers, each using one CPU. [default: every CPU]")]
Batch = Annotated[int | None, flag("--batch", "N", "Matches in play at once on a worker. [default: 256]")]
RayAddress = Annotated[str | None, flag("--ray-address", "ADDRESS", "Run on this Ray cluster, such as auto.")]
Out = Annotated[Path | None, flag("--out", "DIR", "The run's folder. [default: a new one under runs/]")]
Resume = Annotated[bool | None, flag("--resume", None, "Play what the run in --out is missing.")]
FreshSeeds = Annotated[
    bool | None, flag("--fresh-seeds", None, "Give each match a secret seed, for bots that you do not trust.")
]
Sandbox = Annotated[
    bool | None, flag("--sandbox", None, "Build and run folder bots as a league does, with no network.")
]
Luck = Annotated[
    bool | None,
    flag("--luck/--no-luck", None, "Take the luck out of the scores. [default: if that saves time]"),
]
LuckWeights = Annotated[Path | None, flag("--luck-weights", "FILE", "Measure luck by your own network.")]
Json = Annotated[bool, flag("--json", None, "Print one JSON object, and nothing else.")]
MatchNumber = Annotated[int | None, flag("--match", "N", "A match of the run, by its number in results.csv.")]
Decision = Annotated[int | None, flag("--decision", "D", "A decision, by its number in the match's story.")]


def settings_of(context: typer.Context, *others: str) -> dict[str, Any]:
    """Returns the flags that were given, except for `others`, as a spec's keys."""
    given = {key: value for key, value in context.params.items() if value not in (None, (), [])}
    return {key: value for key, value in given.items() if key not in others}


def headers_by_role(columns: list[str]) -> dict[str, str]:
    """Reads the values of --column."""
    headers: dict[str, str] = {}
    for column in columns:
        role, equals, header = map(str.strip, column.partition("="))
        if not equals or role.lower() in headers:
            raise InputError(f"Cannot use --column {column!r}. Give each role once, as --column ROLE=HEADER.")
        headers[role.lower()] = header
    return headers


def check_replay_path(replay: Path | None) -> None:
    """Refuses, before the match is played, a path where its replay could not be saved."""
    if replay is None:
        return
    if replay.is_dir() or not replay.parent.is_dir():
        raise InputError(f"Cannot save the replay as {replay}. Give a file in a folder that exists.")
    check_unused(replay)
