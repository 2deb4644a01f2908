"""The Plackett-Luce likelihood with ties, and its derivatives.

A ranking is a run of choices: the winner is picked from everyone, the runner-up from the rest, and so on,
each with odds exp(strength). A tie averages the log-likelihood over the tied orders.

The parameters are each player's strength in logits, and then the first seat's edge. An *entrant* is a player
with or without that edge: `player`, or `players + player` in the first seat.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from delve_tournament.ratings.results import Floats, Ints, distinct_lines, rows_by_size
from delve_tournament.ratings.seeds import SharedSeeds

MAX_EXACT_TIE = 8  # the exact average has a term for each subset of the tie
_BLOCK_CELLS = 1 << 17  # keeps a block's largest array in the processor's cache
_LOWEST_LOGIT = -600.0  # exp() of anything much lower is 0


@dataclass(frozen=True, eq=False)
class Rankings:
    """Distinct rankings that have the same length and the same places tied."""

    ties: tuple[int, ...]  # how many share each rank, best first
    entrants: Ints  # one ranking on each line, best first
    weight: Floats  # how often each line happened
    line: Ints  # for each time that it happened: the line,
    match: Ints  # and the match. Both are empty for a prior's virtual draws.


@dataclass(frozen=True, eq=False)
class Derivatives:
    """The log-likelihood at one point, with its first and second derivatives."""

    value: float
    gradient: Floats
    information: Floats  # minus the Hessian


def collect_rankings(
    entrant: Ints, rank: Ints, match: Ints, tier: Ints, counts: Ints | None = None
) -> list[Rankings]:
    """Gathers rows that are sorted by match and then rank. A match is cut wherever `tier` changes."""
    cuts = np.flatnonzero((np.diff(match) != 0) | (np.diff(tier) != 0)) + 1
    collected = []
    for rows in rows_by_size(np.concatenate([[0], cuts, [len(match)]])):
        drops = np.diff(rank[rows], axis=1) != 0
        examples, pattern = distinct_lines(drops.astype(np.int64))
        alike = np.split(np.argsort(pattern, kind="stable"), np.bincount(pattern).cumsum()[:-1])
        for example, members in zip(examples, alike, strict=True):
            ties = np.diff(np.flatnonzero(np.concatenate([[True], drops[example], [True]])))
            entrants = entrant[rows[members]]
            distinct, line = distinct_lines(entrants)
            origin = match[rows[members, 0]]
            weight = np.bincount(line, None if counts is None else counts[origin]).astype(np.float64)
            collected.append(Rankings(tuple(ties.tolist()), entrants[distinct], weight, line, origin))
    return collected


def virtual_draws(pairs: Ints, weight: Floats) -> Rankings:
    """Returns `weight` draws between the two entrants on each line of `pairs`."""
    nothing = np.empty(0, np.int64)
    return Rankings((2,), pairs, weight, nothing, nothing)


def derivatives(rankings: Sequence[Rankings], parameters: Floats) -> Derivatives:
    """Returns the log-likelihood of the rankings, with its gradient and information."""
    strength = _entrant_strengths(parameters)
    count = len(strength)
    value, gradient, information = 0.0, np.zeros(count), np.zeros(count * count)
    for alike in rankings:
        for lines, block in _blocks(alike, strength):
            entrants, weight = alike.entrants[lines], alike.weight[lines]
            value += float(weight @ block.value())
            np.add.at(gradient, entrants.ravel(), (weight[:, None] * block.gradient()).ravel())
            cells = entrants[:, :, None] * count + entrants[:, None, :]
            np.add.at(information, cells.ravel(), (weight[:, None, None] * block.information()).ravel())
    return Derivatives(value, _fold(gradient), _fold(_fold(information.reshape(count, count)).T))


def gradient_covariance(rankings: Sequence[Rankings], parameters: Floats, seeds: SharedSeeds) -> Floats:
    """Returns the middle term of the sandwich estimator: how much the gradient varies from seed to seed.

    A match outside any cluster adds the model's own information. Where players have few clusters, two terms
    make up for it. The fit uses up about two clusters of each player, so the spread is scaled up to match.
    And one cluster's worth of the model's information is added, so that no error is ever zero.
    """
    from scipy import sparse  # slow to import, and only needed here

    strength = _entrant_strengths(parameters)
    clustered = seeds.cluster >= 0
    support = np.where(clustered, seeds.support, np.inf)
    inflation = np.sqrt(1 / (1 - 2 / support))
    model_share = np.where(clustered, 1 / support, 1.0)

    modelled = []
    clusters, entrants, gradients = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [np.empty(0)]
    for alike in rankings:
        if len(alike.match) == 0:
            modelled.append(alike)
            continue
        weight = np.bincount(alike.line, model_share[alike.match]).astype(np.float64)
        modelled.append(Rankings(alike.ties, alike.entrants, weight, alike.line, alike.match))
        gradient = np.concatenate([block.gradient() for _, block in _blocks(alike, strength)])
        kept = clustered[alike.match]
        line, match = alike.line[kept], alike.match[kept]
        clusters.append(np.repeat(seeds.cluster[match], gradient.shape[1]))
        entrants.append(alike.entrants[line].ravel())
        gradients.append((gradient[line] * inflation[match, None]).ravel())

    by_cluster = sparse.csr_array(
        (np.concatenate(gradients), (np.concatenate(clusters), np.concatenate(entrants))),
        shape=(int(seeds.cluster.max()) + 1, len(strength)),
    )
    spread = (by_cluster.T @ by_cluster).toarray()
    return _fold(_fold(spread).T) + derivatives(modelled, parameters).information


class _Block:
    """A block of rankings with the same ties, at given strengths. Methods answer for every ranking."""

    def __init__(self, ties: tuple[int, ...], strength: Floats) -> None:
        self._present, self._share = _choices(ties)
        self._strength = np.maximum(strength - strength.max(axis=1, keepdims=True), _LOWEST_LOGIT)
        self._odds = np.exp(self._strength)
        self._total = self._odds @ self._present.T
        self._expected_picks: Floats = self._odds * ((self._share / self._total) @ self._present)

    def value(self) -> Floats:
        return np.asarray(self._strength.sum(axis=1) - np.log(self._total) @ self._share)

    def gradient(self) -> Floats:
        return 1 - self._expected_picks

    def information(self) -> Floats:
        chance = self._odds[:, None, :] * self._present / self._total[:, :, None]
        information: Floats = -(chance.transpose(0, 2, 1) * self._share) @ chance
        places = np.arange(self._odds.shape[1])
        information[:, places, places] += self._expected_picks
        return information


def _blocks(rankings: Rankings, strength: Floats) -> Iterator[tuple[slice, _Block]]:
    step = max(1, _BLOCK_CELLS // _choices(rankings.ties)[0].size)
    for start in range(0, len(rankings.entrants), step):
        lines = slice(start, start + step)
        yield lines, _Block(rankings.ties, strength[rankings.entrants[lines]])


@functools.lru_cache(maxsize=64)
def _choices(ties: tuple[int, ...]) -> tuple[Floats, Floats]:
    """Returns which places are still in at each choice, and the share of tied orders that meet it."""
    places = sum(ties)
    present, shares, start = [], [], 0
    for size in ties:
        tied, share = _choices_within_tie(size)
        block = np.zeros((len(tied), places))
        block[:, start : start + size] = tied
        block[:, start + size :] = 1
        present.append(block)
        shares.append(share)
        start += size
    return np.concatenate(present), np.concatenate(shares)


@functools.cache
def _choices_within_tie(size: int) -> tuple[Floats, Floats]:
    if size > MAX_EXACT_TIE:
        # Efron's approximation: with k of the tie left, every member counts as k / size present.
        return np.outer(np.arange(1, size + 1) / size, np.ones(size)), np.ones(size)
    subsets = (np.arange(1, 1 << size)[:, None] >> np.arange(size)) & 1
    return subsets.astype(np.float64), np.array([1 / math.comb(size, left) for left in subsets.sum(axis=1)])


def _entrant_strengths(parameters: Floats) -> Floats:
    return np.concatenate([parameters[:-1], parameters[:-1] + parameters[-1]])


def _fold(by_entrant: Floats) -> Floats:
    """Turns derivatives by entrant, along the first axis, into derivatives by parameter."""
    elsewhere, first = np.split(by_entrant, 2)
    return np.concatenate([elsewhere + first, first.sum(axis=0, keepdims=True)])
