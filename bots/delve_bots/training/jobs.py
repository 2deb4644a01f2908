"""The work of a training step, in pieces that can run on any machine. It needs no JAX there."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from delve_bots.learned.shape import Layers
from delve_bots.training.experience import Experience
from delve_bots.training.settings import Hyperparameters, TrainingSettings
from delve_games.game import Configuration
from delve_games.registry import read_configuration

GAMES_PER_JOB, ROUNDS_PER_JOB = 20, 5

Job = Callable[[], Any]


def selfplay_jobs(settings: TrainingSettings, layers: Layers, rng: np.random.Generator) -> list[Job]:
    """Returns jobs that each play some games, and return their `Experience`."""
    usual, *others = map(_dumps, settings.configurations)
    seeds = rng.integers(1 << 62, size=settings.games).tolist()
    method = Hyperparameters(**{name: getattr(settings, name) for name in Hyperparameters.model_fields})
    jobs: list[Job] = []
    for first in range(0, len(seeds), GAMES_PER_JOB):
        is_varied = others and rng.random() > 1 - settings.variety
        configuration = others[rng.integers(len(others))] if is_varied else usual
        jobs.append(functools.partial(_play, configuration, layers, method, seeds[first:][:GAMES_PER_JOB]))
    return jobs


def check_jobs(settings: TrainingSettings, layers: Layers) -> list[Job]:
    """Returns jobs that each return scores against greedy. Every check plays the same seeds."""
    seeds, usual = range(settings.check_rounds), _dumps(settings.configurations[0])
    parts = (seeds[first:][:ROUNDS_PER_JOB] for first in seeds[::ROUNDS_PER_JOB])
    return [functools.partial(_check, usual, layers, part) for part in parts]


def _play(configuration: str, layers: Layers, method: Hyperparameters, seeds: list[int]) -> Experience:
    from delve_bots.training.selfplay import SelfPlay

    return SelfPlay(_loads(configuration), layers, method).play(seeds)


def _check(configuration: str, layers: Layers, seeds: Sequence[int]) -> list[float]:
    from delve_bots.training.checks import score_against_greedy

    return score_against_greedy(_loads(configuration), layers, seeds)


def _dumps(configuration: Configuration) -> str:
    return json.dumps(configuration.to_json())


@functools.lru_cache(32)
def _loads(configuration: str) -> Configuration:
    return read_configuration(json.loads(configuration))
