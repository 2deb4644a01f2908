"""A training run: self-play, fitting and checks in turn, with a checkpoint after each step."""

from __future__ import annotations

import collections
import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from delve_bots.learned.weights import Weights, read_notes, with_notes
from delve_bots.training.course import Course
from delve_bots.training.jobs import Job, check_jobs, selfplay_jobs
from delve_games.errors import DelveError, InputError
from delve_games.files import replacing
from delve_games.text_files import MEGABYTE, read_bytes

WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"
CHECKPOINT_VERSION = 1
REMEMBERED = 400_000
"""The positions that fitting draws on, the latest first. A checkpoint leaves them out."""
PASSES = 6
"""How often each position is fitted, on average."""
LAST_RATE = 0.05
"""The learning rate falls to this share of its first, along a cosine."""

Spread = Callable[[Sequence[Job]], Sequence[Any]]
"""Runs jobs, on any machines, and returns their results in order."""


@dataclass(frozen=True)
class TrainingStep:
    number: int
    games: int
    seconds: float
    """This and `games` count from the start of the run."""
    error: float
    """The root mean square of the network's distance from its targets."""
    score: float | None = None
    """Against greedy, if this step was checked."""
    margin: float | None = None
    """Half the width of the score's 95% interval."""


@dataclass
class Checkpoint:
    course: Course
    command: str
    steps: list[TrainingStep]
    arrays: dict[str, Any]
    """The learner's. A new run has none."""
    earlier_games: int = 0
    """Those that taught the weights which the run started from."""
    start: Weights | None = None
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
            course = Course(**notes["course"])
            return Checkpoint(course, notes["command"], steps, arrays, notes["earlier_games"])
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
            raise InputError(f"{path} is damaged. Start a new run with another --out.") from None

    def dumps(self) -> bytes:
        notes = {
            "version": CHECKPOINT_VERSION,
            "command": self.command,
            "earlier_games": self.earlier_games,
            "steps": list(map(asdict, self.steps)),
        }
        return with_notes(self.arrays, notes | {"course": json.loads(self.course.model_dump_json())})


def train_steps(checkpoint: Checkpoint, folder: Path, spread: Spread) -> Iterator[TrainingStep]:
    """Takes the steps that remain, and yields each once it is saved. The workers do not change the result."""
    from delve_bots.training.learner import Learner, new_layers

    course, steps = checkpoint.course, checkpoint.steps
    start, features = checkpoint.start, course.tables[0].game.feature_count
    learner = Learner(start.layers if start else new_layers(features, course.seed))
    if checkpoint.arrays:
        learner.restore(checkpoint.arrays)
    memory: collections.deque[Any] = collections.deque()
    began = time.monotonic() - (steps[-1].seconds if steps else 0.0)
    for number in range(len(steps) + 1, course.steps + 1):
        dice = np.random.default_rng([course.seed, number])
        fresh = spread(selfplay_jobs(course, learner.layers, dice))
        memory.extend(fresh)
        while len(memory) > len(fresh) and _positions(memory) > REMEMBERED:
            memory.popleft()
        inputs, targets = map(np.concatenate, zip(*memory, strict=True))
        rows = dice.integers(len(inputs), size=PASSES * _positions(fresh))
        error = learner.fit(inputs, targets, rows, course.rate * _rate_share((number - 1) / course.steps))
        is_due = number % course.check_every == 0 or number == course.steps
        result = _mean_and_margin(spread(check_jobs(course, learner.layers))) if is_due else ()
        steps.append(TrainingStep(number, number * course.games, time.monotonic() - began, error, *result))
        checkpoint.arrays = learner.arrays()
        games = checkpoint.earlier_games + steps[-1].games
        weights = Weights(course.origin(games, checkpoint.command), learner.layers)
        _replace(folder / WEIGHTS, weights.dumps())
        _replace(folder / CHECKPOINT, checkpoint.dumps())
        yield steps[-1]


def _positions(experiences: Sequence[Any]) -> int:
    return sum(len(inputs) for inputs, _ in experiences)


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
