"""Chooses each generation's candidates, by Thompson sampling, and finds the best on a fitted surface."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

from delve_tournament.tuning.space import Points, Space, defaults_of, point_of
from delve_tournament.tuning.surface import Surface, one_thread

MAX_CANDIDATES, LEAST_POPULATION, LEAST_SEEDS = 512, 6, 4
BOLDNESS = 2.0
"""Samples stray this many times the surface's error. Only the last answer counts, so it pays to explore."""
NEGLIGIBLE = 0.0005
"""An option keeps its default unless another value scores this much more: about a third of an Elo."""
_POOL = 200
_STRIDES = (0.05, 0.1, 0.2, 0.4)
"""How far the pool's points lie from the best, in ranges."""


class Size(NamedTuple):
    """How large a generation is."""

    candidates: int
    matches: int
    """For all of them together."""


def next_size(space: Space, matches: int, left: int) -> Size | None:
    """Returns the next generation's size, in a search of so many matches with `left` unspent.

    Each candidate costs the start of a process, so their number grows only as the root of the matches.
    """
    width = sum(max(len(each.values) / 3, 1) if each.is_choice else 1 for each in space)
    candidates = min(0.7 * math.sqrt(matches * width), MAX_CANDIDATES)
    population = max(round(1.3 * math.sqrt(candidates)), LEAST_POPULATION)
    usual = matches / max(round(candidates / population), 1)
    if left < max(usual / 4, 2 * LEAST_SEEDS):
        return None
    share = left // max(round(left / usual), 1)
    return Size(min(population, share // LEAST_SEEDS), share)


def first_candidates(space: Space, count: int, rng: np.random.Generator) -> Points:
    """Returns the defaults, and a Latin hypercube over the whole space: two or more distinct points."""
    defaults, columns = point_of(space, defaults_of(space)), []
    for each in space:
        places = (rng.permutation(count - 1) + rng.random(count - 1)) / (count - 1)
        columns.append((places * len(each.values)).astype(np.int64))
    return _distinct(space, np.vstack([defaults, np.column_stack(columns)]))


@one_thread()
def next_candidates(surface: Surface, count: int, rng: np.random.Generator) -> Points:
    """Returns the best point of each of `count` draws from the surface: two or more distinct points."""
    pool = _pool(surface.space, _summit(surface), rng)
    covariance = surface.covariance(pool)
    covariance += 1e-6 * covariance.diagonal().max() * np.eye(len(pool))
    errors = linalg.cholesky(covariance, lower=True) @ rng.standard_normal((len(pool), count))
    draws = surface.mean(pool)[:, None] + BOLDNESS * errors
    winners = draws.argmax(axis=0)
    if len(set(winners)) == 1:
        winners[-1] = draws[:, -1].argsort()[-2]
    return _distinct(surface.space, pool[winners])


def best_point(surface: Surface) -> Points:
    """Returns the candidate with the highest expected score, with defaults for options that do not matter."""
    best = _summit(surface)
    for at, default in enumerate(point_of(surface.space, defaults_of(surface.space))):
        scores = surface.mean(line_through(surface.space, best, at))
        if scores[best[at]] - scores[default] < NEGLIGIBLE:
            best[at] = default
    return best


def line_through(space: Space, point: Points, at: int) -> Points:
    """Returns a point once for each value of one option."""
    line = np.tile(point, (len(space[at].values), 1))
    line[:, at] = np.arange(len(line))
    return line


def _summit(surface: Surface) -> Points:
    """Climbs the surface one option at a time, from the best candidate that has played."""
    best: Points = surface.points[surface.mean(surface.points).argmax()].copy()
    for _ in range(10):
        before = best.copy()
        for at in range(len(best)):
            best[at] = surface.mean(line_through(surface.space, best, at)).argmax()
        if (best == before).all():
            break
    return best


def _pool(space: Space, best: Points, rng: np.random.Generator) -> Points:
    """Returns distinct points to choose among. A fifth lie anywhere, and the rest around the best."""
    strides, columns = rng.choice(_STRIDES, _POOL), []
    is_anywhere = rng.random(_POOL) < 0.2
    for each, index in zip(space, best, strict=True):
        if each.is_choice:
            near = np.where(rng.random(_POOL) < strides, rng.integers(len(each.values), size=_POOL), index)
        else:
            near = each.nearest(each.places[index] + strides * rng.standard_normal(_POOL))
        columns.append(np.where(is_anywhere, rng.integers(len(each.values), size=_POOL), near))
    return _distinct(space, np.vstack([best, np.column_stack(columns)]))


def _distinct(space: Space, points: Points) -> Points:
    """Drops repeats, which would only play the same matches again. A lone point gets a neighbour."""
    kept = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    if len(kept) == 1:
        return np.vstack([kept, (kept + 1) % [len(each.values) for each in space]])
    return kept
