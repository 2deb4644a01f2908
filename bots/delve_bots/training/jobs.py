"""The work of a training step, in pieces that can run on any machine. It needs no JAX there."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from delve_bots.training.course import Course, Method
from delve_games.game import Configuration
from delve_games.registry import read_configuration

GAMES_PER_JOB, ROUNDS_PER_JOB = 10, 5

Job = Callable[[], Any]
Layers = Mapping[str, NDArray[np.float32]]


def selfplay_jobs(course: Course, layers: Layers, dice: np.random.Generator) -> list[Job]:
    """Each returns an `Experience`."""
    usual, *others = course.tables
    seeds = dice.integers(1 << 62, size=course.games).tolist()
    method = Method(**{name: getattr(course, name) for name in Method.model_fields})
    jobs: list[Job] = []
    for first in range(0, len(seeds), GAMES_PER_JOB):
        table = others[dice.integers(len(others))] if others and dice.random() > 1 - course.variety else usual
        jobs.append(functools.partial(_play, _packed(table), layers, method, seeds[first:][:GAMES_PER_JOB]))
    return jobs


def check_jobs(course: Course, layers: Layers) -> list[Job]:
    """Each returns scores against greedy. Every check plays the same seeds, so that its changes are real."""
    seeds = range(course.check_rounds)
    return [
        functools.partial(_check, _packed(course.tables[0]), layers, seeds[first:][:ROUNDS_PER_JOB])
        for first in seeds[::ROUNDS_PER_JOB]
    ]


def _play(table: str, layers: Layers, method: Method, seeds: Sequence[int]) -> tuple[Any, ...]:
    from delve_bots.training.selfplay import play_games

    return tuple(play_games(_unpacked(table), layers, method, seeds))


def _check(table: str, layers: Layers, seeds: Sequence[int]) -> list[float]:
    from delve_bots.training.checks import score_against_greedy

    return score_against_greedy(_unpacked(table), layers, seeds)


def _packed(table: Configuration) -> str:
    return json.dumps(table.to_json())


@functools.lru_cache(32)
def _unpacked(table: str) -> Configuration:
    return read_configuration(json.loads(table))
