"""Trains a learned bot, with its self-play spread over the workers."""

from __future__ import annotations

import importlib.util
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from delve_bots.learned.weights import Weights, weights_for
from delve_bots.training.settings import Hyperparameters, TrainingSettings
from delve_bots.training.trainer import CHECKPOINT, WEIGHTS, Checkpoint, TrainingStep, train_steps
from delve_games.errors import DelveError, InputError
from delve_games.game import Game
from delve_tournament.runs.folder import claim, new_folder
from delve_tournament.spec import GameSpec, WorkSpec
from delve_tournament.workers.executor import open_executor
from delve_tournament.workers.worker import Worker

CURVE = "curve.html"


class TrainSpec(GameSpec, WorkSpec, Hyperparameters):
    """The settings of `delve train`. docs/training.md says what each means."""

    weights: Path | None = None
    from_shipped: bool = False


@dataclass(frozen=True)
class Training:
    """A training run, as far as it has gone."""

    folder: Path
    game: str
    """As `--game` takes it."""
    steps: tuple[TrainingStep, ...]
    games_wanted: int

    @property
    def weights(self) -> Path:
        return self.folder / WEIGHTS


def train(
    *,
    spec: str | os.PathLike[str] | None = None,
    on_step: Callable[[Training], object] = lambda training: None,
    **settings: object,
) -> Training:
    """Trains a network by self-play. The settings are the flags of `delve train`.

    `on_step` is called at the start, and after each step has been saved.

    Raises:
        InputError: if a setting is wrong, or the folder cannot be used.
        DelveError: if JAX is not installed, or the run cannot go on.
    """
    gathered = TrainSpec.gather(spec, settings)
    checkpoint = _resume(gathered) if gathered.resume else _begin(gathered)
    if not all(map(importlib.util.find_spec, ("jax", "optax"))):
        raise DelveError("Training needs JAX. Install Delve Arena with its extra: pip install 'PATH[train]'")
    game, games = _game_of(checkpoint), checkpoint.settings.steps * checkpoint.settings.games
    game.functions()  # It refuses a game in plain Python.
    folder = gathered.out or new_folder(f"train-{game.name}")

    def so_far() -> Training:
        return Training(folder, game.reference, tuple(checkpoint.steps), games)

    with claim(folder):
        on_step(so_far())
        if len(checkpoint.steps) < checkpoint.settings.steps:
            with open_executor(gathered.workers, ray_address=gathered.ray_address) as executor:
                for _ in train_steps(checkpoint, folder, lambda jobs: executor.map(list(map(_Call, jobs)))):
                    on_step(so_far())
    return so_far()


def _begin(spec: TrainSpec) -> Checkpoint:
    if spec.out and any((spec.out / name).exists() for name in (CHECKPOINT, WEIGHTS)):
        raise InputError(f"{spec.out} already holds a training run. Add --resume, or choose another --out.")
    if spec.out and (spec.out / CURVE).exists():
        raise InputError(f"{spec.out} already holds a {CURVE}. Choose another --out.")
    game = spec.configuration().game
    settings = _settings_of(spec, game)
    if not (spec.weights or spec.from_shipped):
        return Checkpoint(settings, _command(spec, game), [], {})
    start = weights_for(game, Weights.read(spec.weights) if spec.weights else None)
    command = f"{start.origin.command}; from those --weights: {_command(spec, game)}"
    return Checkpoint(settings, command, [], {}, start.origin.games, start.layers)


def _game_of(checkpoint: Checkpoint) -> Game:
    return checkpoint.settings.configurations[0].game


def _settings_of(spec: TrainSpec, game: Game) -> TrainingSettings:
    plain = game.configure(spec.players, spec.options, game.read_components(spec.components)).to_json()
    chosen = {key: getattr(spec, key) for key in ("players", "options", *Hyperparameters.model_fields)}
    return TrainingSettings(**game.to_json(), components=plain["components"], seed=spec.seed or 0, **chosen)


def _resume(spec: TrainSpec) -> Checkpoint:
    if spec.out is None or not (spec.out / CHECKPOINT).exists():
        raise InputError(f"--resume needs the folder of a training run, with its {CHECKPOINT}, as --out DIR.")
    if spec.weights or spec.from_shipped:
        raise InputError("--resume goes on from the run's own weights. For others, use a new --out.")
    checkpoint = Checkpoint.read(spec.out)
    settings = checkpoint.settings
    game = spec.configuration().game if spec.game else _game_of(checkpoint)
    given = _settings_of(spec, game)
    if game.name == settings.game and game.code != _game_of(checkpoint).code:
        raise InputError(
            "Cannot resume: the game's code has changed. Leave out --game to go on with the run's own copy, "
            "or choose another --out."
        )
    for key in sorted(spec.model_fields_set & TrainingSettings.model_fields.keys() - {"steps"}):
        if getattr(given, key) != getattr(settings, key):
            raise InputError(f"Cannot resume: {key} differs from the run's. Only --steps may change.")
    if "steps" in spec.model_fields_set:
        checkpoint.settings = TrainingSettings.model_validate(settings.model_dump() | {"steps": spec.steps})
    if (done := len(checkpoint.steps)) < (wanted := checkpoint.settings.steps):
        checkpoint.command += f"; from step {done}: --resume --steps {wanted}"
    return checkpoint


def _command(spec: TrainSpec, game: Game) -> str:
    """Returns the command that learns the same. It names no folder of this machine."""
    words = ["delve", "train"]
    for key in TrainingSettings.model_fields:
        if key == "options":
            words += [f"--option={name}={value}" for name, value in spec.options.items()]
        elif key == "game" and game.code:
            words.append(f"--game=./{game.code.folder_name}")
        elif (value := getattr(spec, key, None)) is not None:
            words.append(f"--{key.replace('_', '-')}={value.name if isinstance(value, Path) else value}")
    return shlex.join(words)


@dataclass(frozen=True)
class _Call:
    """A job that calls a function of no arguments."""

    function: Callable[[], Any]

    async def run(self, worker: Worker) -> Any:
        return self.function()
