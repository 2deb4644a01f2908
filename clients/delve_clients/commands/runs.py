"""`delve tournament` and `delve compare`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag, settings_of
from delve_clients.terminal import output_as_messages, say, show_json

if TYPE_CHECKING:
    from delve_tournament import Summary

R = TypeVar("R")


def tournament(
    context: typer.Context,
    spec: Annotated[Path | None, typer.Argument(metavar="[SPEC.toml]", help="Settings; flags win.")] = None,
    game: flags.Game = None,
    players: flags.Players = None,
    options: flags.Options = None,
    components: flags.Components = None,
    bots: flags.Bots = None,
    rounds: Annotated[
        int | None, flag("--rounds", "N", "Each group plays a seed in every seat. [default: the game's own]")
    ] = None,
    gauntlet: Annotated[
        str | None, flag("--gauntlet", "BOT", "Play only this bot against the field.")
    ] = None,
    groups: Annotated[
        int | None,
        flag("--groups", "N", "With far more groups, play a balanced sample of this many. [default: 500]"),
    ] = None,
    seed: flags.Seed = None,
    opening: flags.Opening = None,
    fresh_seeds: flags.FreshSeeds = None,
    luck: flags.Luck = None,
    luck_weights: flags.LuckWeights = None,
    move_time: flags.MoveTime = None,
    bank: flags.Bank = None,
    increment: flags.Increment = None,
    start_time: flags.StartTime = None,
    sandbox: flags.Sandbox = None,
    workers: flags.Workers = None,
    batch: flags.Batch = None,
    ray_address: flags.RayAddress = None,
    out: flags.Out = None,
    resume: flags.Resume = None,
    json: flags.Json = False,
) -> None:
    """Play a round robin on Ray, and rate the bots.

    \b
    Examples:
      delve tournament
      delve tournament --bot ./mybot --bot greedy --bot mcts:sims=500 --out runs/first
      delve tournament --players 4 --option scrolls=true --move-time 200ms
      delve tournament --out runs/first --resume --rounds 500 --bot ./rival
    """
    from delve_tournament import run_tournament

    _run(run_tournament, "tournament", context)


def compare(
    context: typer.Context,
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="The bot that may be stronger.")] = None,
    old: Annotated[str | None, typer.Argument(metavar="OLD", help="The bot to beat.")] = None,
    elo0: Annotated[float | None, flag("--elo0", "ELO", "NEW's lead under H0. [default: 0]")] = None,
    elo1: Annotated[float | None, flag("--elo1", "ELO", "NEW's lead under H1. [default: 10]")] = None,
    alpha: Annotated[float | None, flag("--alpha", "P", "The chance of a false H1. [default: 0.05]")] = None,
    beta: Annotated[float | None, flag("--beta", "P", "The chance of a false H0. [default: 0.05]")] = None,
    rounds: Annotated[
        int | None, flag("--rounds", "N", "Stop undecided after this many. [default: 10000]")
    ] = None,
    game: flags.Game = None,
    players: flags.Players = None,
    options: flags.Options = None,
    components: flags.Components = None,
    bots: Annotated[
        list[str] | None,
        flag(
            "--bot", "BOT", "A field for NEW and OLD to take turns against. [default past two seats: greedy]"
        ),
    ] = None,
    seed: flags.Seed = None,
    opening: flags.Opening = None,
    fresh_seeds: flags.FreshSeeds = None,
    luck: flags.Luck = None,
    luck_weights: flags.LuckWeights = None,
    move_time: flags.MoveTime = None,
    bank: flags.Bank = None,
    increment: flags.Increment = None,
    start_time: flags.StartTime = None,
    sandbox: flags.Sandbox = None,
    workers: flags.Workers = None,
    batch: flags.Batch = None,
    ray_address: flags.RayAddress = None,
    out: flags.Out = None,
    resume: flags.Resume = None,
    spec: Annotated[Path | None, flag("--spec", "FILE", "Settings in TOML; flags win.")] = None,
    json: flags.Json = False,
) -> None:
    """Is NEW stronger than OLD? Play until it is clear.

    \b
    Examples:
      delve compare ./mybot ./mybot@HEAD~1
      delve compare ./mybot:depth=3 ./mybot:depth=2 --elo1 20
      delve compare mcts greedy --players 4
    """
    import delve_tournament

    _run(delve_tournament.compare, "compare", context)


def _run(play: Callable[..., Summary], command: str, context: typer.Context) -> None:
    from delve_clients.results_display import show_summary

    summary = play_with_progress(play, command, context)
    if context.params["json"]:
        show_json(summary.to_json())
    else:
        show_summary(summary)


def play_with_progress(play: Callable[..., R], command: str, context: typer.Context) -> R:
    """Calls `play` with the command's flags. On Ctrl-C, it prints the command that resumes."""
    from delve_clients.progress import TerminalProgress
    from delve_tournament import RunInterrupted
    from delve_tournament.command_line import command_line

    settings = settings_of(context, "json")
    try:
        with output_as_messages(), TerminalProgress() as progress:
            return play(progress=progress, **settings)
    except RunInterrupted as stop:
        where = []
        for key in ("workers", "batch", "ray_address"):
            if key in settings:
                where += [f"--{key.replace('_', '-')}", settings[key]]
        resume = command_line(command, "--out", stop.folder, "--resume", *where)
        say(f"{stop} To go on:\n  {resume}" if stop.has_begun else str(stop))
        raise
