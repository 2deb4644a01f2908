"""`delve train`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag, settings_of
from delve_clients.terminal import output_as_messages, show_json


def train(
    context: typer.Context,
    spec: Annotated[Path | None, typer.Argument(metavar="[SPEC.toml]", help="Settings; flags win.")] = None,
    game: flags.Game = None,
    players: Annotated[
        int | None, flag("--players", "N", "Only this many seats. [default: every count]")
    ] = None,
    options: flags.Options = None,
    components: flags.Components = None,
    steps: Annotated[int | None, flag("--steps", "N", "Of self-play and then fitting. [default: 60]")] = None,
    games: Annotated[int | None, flag("--games", "N", "Played in each step. [default: 200]")] = None,
    samples: Annotated[
        int | None, flag("--samples", "N", "Of chance, for each action. [default: 16]")
    ] = None,
    searched: Annotated[
        float | None, flag("--searched", "P", "Decisions that get a search. [default: 0.1]")
    ] = None,
    sims: Annotated[int | None, flag("--sims", "N", "The simulations of that search. [default: 32]")] = None,
    forks: Annotated[
        int | None, flag("--forks", "N", "Replays of misjudged positions, for each game. [default: 2]")
    ] = None,
    opponent: Annotated[
        str | None, flag("--opponent", "BOT", "A built-in bot to learn to beat. [default: itself]")
    ] = None,
    exploring: Annotated[
        float | None, flag("--exploring", "P", "Choices made at random. [default: 0.05]")
    ] = None,
    variety: Annotated[float | None, flag("--variety", "P", "Games in other setups. [default: 0.4]")] = None,
    trace: Annotated[float | None, flag("--trace", "X", "The lambda of TD(lambda). [default: 0.8]")] = None,
    rate: Annotated[float | None, flag("--rate", "X", "The first learning rate. [default: 0.002]")] = None,
    check_every: Annotated[
        int | None, flag("--check-every", "N", "Steps between checks. [default: 10]")
    ] = None,
    check_rounds: Annotated[
        int | None, flag("--check-rounds", "N", "Seeds in a check. [default: 50]")
    ] = None,
    weights: Annotated[Path | None, flag("--weights", "FILE", "Start from these, not from nothing.")] = None,
    from_shipped: Annotated[
        bool | None, flag("--from-shipped", None, "Start from the shipped weights.")
    ] = None,
    seed: Annotated[str | None, flag("--seed", "N", "The same seed learns the same. [default: 0]")] = None,
    workers: Annotated[int | None, flag("--workers", "N", "CPUs for self-play. [default: every CPU]")] = None,
    ray_address: flags.RayAddress = None,
    out: flags.Out = None,
    resume: Annotated[bool | None, flag("--resume", None, "Go on from the checkpoint in --out.")] = None,
    json: flags.Json = False,
) -> None:
    """Train a learned bot by self-play, checking it against greedy as it goes.

    \b
    Examples:
      delve train --players 2 --out runs/mine
      delve train --out runs/mine --resume --steps 200
      delve compare learned:weights=runs/mine/weights.safetensors learned
    """
    import delve_tournament
    from delve_clients.training_display import TrainingProgress, show_training, training_json

    with output_as_messages(), TrainingProgress() as progress:
        training = delve_tournament.train(on_step=progress.note, **settings_of(context, "json"))
    if json:
        show_json(training_json(training))
    else:
        show_training(training)
