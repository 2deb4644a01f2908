"""Trains a learned bot, with its self-play spread over Ray."""

from __future__ import annotations

import importlib.util
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from delve_bots.learned.weights import Weights, weights_for
from delve_bots.training.course import Course, Method
from delve_bots.training.trainer import CHECKPOINT, WEIGHTS, Checkpoint, TrainingStep, train_steps
from delve_games.errors import DelveError, InputError
from delve_tournament.runs.folder import claim, new_folder
from delve_tournament.spec import GameSpec, WorkSpec
from delve_tournament.workers.executor import open_executor
from delve_tournament.workers.worker import Worker

CURVE = "curve.html"


class TrainSpec(GameSpec, WorkSpec, Method):
    """docs/training.md says what each setting means."""

    weights: Path | None = None
    from_shipped: bool = False


@dataclass(frozen=True)
class Training:
    """A training run, as far as it has gone."""

    folder: Path
    game: str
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
    course = checkpoint.course
    folder = gathered.out or new_folder(f"train-{course.game}")

    def so_far() -> Training:
        return Training(folder, course.game, tuple(checkpoint.steps), course.steps * course.games)

    with claim(folder):
        on_step(so_far())
        if len(checkpoint.steps) < course.steps:
            with open_executor(gathered.workers, ray_address=gathered.ray_address) as executor:
                for _ in train_steps(checkpoint, folder, lambda jobs: executor.map(list(map(_Call, jobs)))):
                    on_step(so_far())
    return so_far()


def _begin(spec: TrainSpec) -> Checkpoint:
    if spec.out and any((spec.out / name).exists() for name in (CHECKPOINT, WEIGHTS)):
        raise InputError(f"{spec.out} already holds a training run. Add --resume, or choose another --out.")
    if spec.out and (spec.out / CURVE).exists():
        raise InputError(f"{spec.out} already holds a {CURVE}. Choose another --out.")
    course = _course(spec)
    if not (spec.weights or spec.from_shipped):
        return Checkpoint(course, _command(spec), [], {})
    start = weights_for(course.tables[0].game, Weights.read(spec.weights) if spec.weights else None)
    command = f"{start.origin.command}; from those --weights: {_command(spec)}"
    return Checkpoint(course, command, [], {}, start.origin.games, start)


def _course(spec: TrainSpec) -> Course:
    table = spec.configuration().to_json()
    chosen = {key: getattr(spec, key) for key in ("players", "options", *Method.model_fields)}
    return Course(game=table["game"], components=table["components"], seed=spec.seed or 0, **chosen)


def _resume(spec: TrainSpec) -> Checkpoint:
    if spec.out is None or not (spec.out / CHECKPOINT).exists():
        raise InputError(f"--resume needs the folder of a training run, with its {CHECKPOINT}, as --out DIR.")
    if spec.weights or spec.from_shipped:
        raise InputError(
            "--resume goes on from the run's own weights. To start from others, use a new --out."
        )
    checkpoint = Checkpoint.read(spec.out)
    course = checkpoint.course
    given = _course(spec.model_copy(update={"game": spec.game or course.game}))
    for key in sorted(spec.model_fields_set & Course.model_fields.keys() - {"steps"}):
        if getattr(given, key) != getattr(course, key):
            raise InputError(
                f"Cannot resume: {key} differs from the run's. A resume may only change --steps."
            )
    if "steps" in spec.model_fields_set:
        checkpoint.course = Course.model_validate(course.model_dump() | {"steps": spec.steps})
    if len(checkpoint.steps) < checkpoint.course.steps:
        checkpoint.command += (
            f"; from step {len(checkpoint.steps)}: --resume --steps {checkpoint.course.steps}"
        )
    return checkpoint


def _command(spec: TrainSpec) -> str:
    """Returns the command that learns the same. It names no folder of this machine."""
    words = ["delve", "train"]
    for key in Course.model_fields:
        if key == "options":
            words += [f"--option={name}={value}" for name, value in spec.options.items()]
        elif (value := getattr(spec, key)) is not None:
            words.append(f"--{key.replace('_', '-')}={value.name if isinstance(value, Path) else value}")
    return shlex.join(words)


@dataclass(frozen=True)
class _Call:
    """A job that calls a function of no arguments."""

    function: Callable[[], Any]

    async def run(self, worker: Worker) -> Any:
        return self.function()
