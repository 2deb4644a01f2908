"""A training run: self-play, fitting and checks in turn, with a checkpoint after each step."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from delve_bots.learned.shape import OUTPUTS, Layers, narrow_layer_shapes, policy_inputs
from delve_bots.learned.weights import Weights, read_notes, with_notes
from delve_bots.training.experience import ReplayBuffer
from delve_bots.training.jobs import Job, check_jobs, selfplay_jobs
from delve_bots.training.settings import TrainingSettings
from delve_games.errors import DelveError, InputError
from delve_games.files import replacing
from delve_games.text_files import MEGABYTE, read_bytes

WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"
CHECKPOINT_VERSION = 2
POSITION_PASSES, DECISION_PASSES = 2, 8
"""How often each example is fitted, on average."""
LAST_RATE = 0.05
"""The learning rate falls to this share of its first, along a cosine."""

RunJobs = Callable[[Sequence[Job]], Sequence[Any]]
"""Runs jobs, on any machines, and returns their results in order."""


@dataclass(frozen=True)
class TrainingStep:
    """The report of one step of training."""

    number: int
    games: int
    seconds: float
    """This and `games` count from the start of the run."""
    error: float
    """The root mean square of the network's distance from its targets."""
    score: float | None = None
    """The mean score against greedy, if this step was checked."""
    margin: float | None = None
    """Half the width of the score's 95% interval."""


@dataclass
class Checkpoint:
    """All that a training run needs in order to go on."""

    settings: TrainingSettings
    command: str
    steps: list[TrainingStep]
    arrays: dict[str, Any]
    """The learner's state. A new run has none."""
    earlier_games: int = 0
    """The number of games that trained the weights which the run started from."""
    start: Layers = field(default_factory=dict)
    """Those weights. They are needed only until there are `arrays`."""

    @staticmethod
    def read(folder: Path) -> Checkpoint:
        path = folder / CHECKPOINT
        data = read_bytes(path, max_bytes=256 * MEGABYTE)
        try:
            arrays, notes = safetensors.numpy.load(data), read_notes(data)
            if notes["version"] > CHECKPOINT_VERSION:
                raise DelveError(f"{path} was written by a newer Delve Arena. Upgrade to go on with it.")
            steps = [TrainingStep(**step) for step in notes["steps"]]
            settings = TrainingSettings(**notes["course"])
            start = {}
            if notes["version"] == 1:  # Its network is narrower, so only the weights that played carry over.
                names = sorted(narrow_layer_shapes(0))
                arrays, start = {}, {name: arrays[str(len(names) + at)] for at, name in enumerate(names)}
            return Checkpoint(settings, notes["command"], steps, arrays, notes["earlier_games"], start)
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
            raise InputError(f"{path} is damaged. Start a new run with another --out.") from None

    def dumps(self) -> bytes:
        notes = {
            "version": CHECKPOINT_VERSION,
            "command": self.command,
            "earlier_games": self.earlier_games,
            "steps": list(map(asdict, self.steps)),
            "course": json.loads(self.settings.model_dump_json()),
        }
        return with_notes(self.arrays, notes)


def train_steps(checkpoint: Checkpoint, folder: Path, run_jobs: RunJobs) -> Iterator[TrainingStep]:
    """Takes the steps that remain, and yields each once it is saved. The workers do not change the result."""
    from delve_bots.training.learner import Learner, new_layers

    settings, steps = checkpoint.settings, checkpoint.steps
    game = settings.configurations[0].game
    learner = Learner(game, new_layers(game, settings.seed, checkpoint.start))
    if checkpoint.arrays:
        learner.restore(checkpoint.arrays)
        widened = new_layers(game, settings.seed, learner.layers)
        if any(widened[name].shape != layer.shape for name, layer in learner.layers.items()):
            learner = Learner(game, widened)  # The game has more features than it had.
    buffer = ReplayBuffer(len(learner.layers["first"]), OUTPUTS, policy_inputs(game))
    began = time.monotonic() - (steps[-1].seconds if steps else 0.0)
    for number in range(len(steps) + 1, settings.steps + 1):
        rng = np.random.default_rng([settings.seed, number])
        fresh = run_jobs(selfplay_jobs(settings, learner.layers, rng))
        buffer.add(fresh)
        positions = POSITION_PASSES * sum(len(each.positions.inputs) for each in fresh)
        decisions = DECISION_PASSES * sum(len(each.decisions) for each in fresh)
        rate = settings.rate * _rate_share((number - 1) / settings.steps)
        error = learner.fit(buffer, positions, decisions, rate, rng)
        is_due = number % settings.check_every == 0 or number == settings.steps
        result = _mean_and_margin(run_jobs(check_jobs(settings, learner.layers))) if is_due else ()
        steps.append(TrainingStep(number, number * settings.games, time.monotonic() - began, error, *result))
        checkpoint.arrays = learner.arrays()
        games = checkpoint.earlier_games + steps[-1].games
        weights = Weights(settings.origin(games, checkpoint.command), learner.layers)
        _replace(folder / WEIGHTS, weights.dumps())
        _replace(folder / CHECKPOINT, checkpoint.dumps())
        yield steps[-1]


def _rate_share(progress: float) -> float:
    return LAST_RATE + (1 - LAST_RATE) * (1 + math.cos(math.pi * progress)) / 2


def _mean_and_margin(parts: Sequence[Sequence[float]]) -> tuple[float, float]:
    scores = np.concatenate(parts)
    return float(scores.mean()), float(1.96 * scores.std(ddof=1) / math.sqrt(len(scores)))


def _replace(path: Path, data: bytes) -> None:
    try:
        with replacing(path) as file:
            file.write(data)
    except OSError as error:
        raise DelveError(f"Cannot write {path}: {error.strerror}. Make room, then use --resume.") from None
