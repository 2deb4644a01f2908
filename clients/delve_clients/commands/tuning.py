"""`delve tune`."""

from __future__ import annotations

from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag
from delve_clients.commands.runs import play_with_progress
from delve_clients.terminal import show_json


def tune(
    context: typer.Context,
    bot: Annotated[
        str | None, typer.Argument(metavar="BOT", help="A folder whose bot.toml has [options].")
    ] = None,
    matches: Annotated[
        int | None, flag("--matches", "N", "The whole budget, with the final check. [default: 5000]")
    ] = None,
    bots: Annotated[
        list[str] | None,
        flag(
            "--bot", "BOT", "An opponent. Repeatable. [default: the bot's defaults; past two seats, greedy]"
        ),
    ] = None,
    game: flags.Game = None,
    players: flags.Players = None,
    options: flags.Options = None,
    components: flags.Components = None,
    seed: flags.Seed = None,
    opening: flags.Opening = None,
    luck: Annotated[
        bool | None,
        flag("--luck/--no-luck", None, "Take the luck out of the scores. [default: if a network fits]"),
    ] = None,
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
    """Find the best values for a bot's options, and check them against its defaults.

    \b
    Examples:
      delve tune ./mybot
      delve tune ./mybot:depth=3 --bot greedy --matches 20000 --out runs/tuned
      delve tune --out runs/tuned --resume
    """
    import delve_tournament
    from delve_clients.report.tuning import write_tuning_page
    from delve_clients.tuning_display import show_tuning

    tuning = play_with_progress(delve_tournament.tune, "tune", context)
    page = write_tuning_page(tuning)
    if json:
        show_json(tuning.to_json())
    else:
        show_tuning(tuning, page)
