"""Estimates the score of any candidate from those that have played, by Gaussian process regression.

The kernel is a sum of one Matérn 5/2 term for each option, and of their product, which holds the options'
interactions. So an option's own effect is learned from every candidate, however many options there are.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize
from threadpoolctl import ThreadpoolController

from delve_tournament.tuning.space import Floats, Points, Space

_LEAST_VARIANCE = 1e-4
"""Of one match's score. It keeps the fit sound when all the candidates play alike."""
_USUAL_LENGTH, _USUAL_INTERACTION, _USUAL_ROUGHNESS = 1.5, 1.0, 0.05
"""The medians of the log-normal priors. A length is in ranges, and the others in the scores' own spread."""
_LENGTH_SPREAD, _SIZE_SPREAD = 0.6, 1.0
"""Their standard deviations, on the log scale."""
_MAX_ITERATIONS = 25
_LIBRARIES = ThreadpoolController()


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Keeps BLAS to one thread. More are several times slower on small matrices and a busy machine."""
    with _LIBRARIES.limit(limits=1):
        yield


class Scores(NamedTuple):
    """One generation's results: a row for each candidate, with its score on each of the shared seeds."""

    points: Points
    scores: Floats


class Surface:
    """A Gaussian process that is fitted to the candidates' mean scores."""

    @one_thread()
    def __init__(self, space: Space, generations: Sequence[Scores]) -> None:
        self.space = space
        self.points = np.concatenate([each.points for each in generations])
        means = np.concatenate([each.scores.mean(axis=1) for each in generations])
        noise = linalg.block_diag(*(_noise(each.scores) for each in generations))
        self._centre, self._scale = float(means.mean()), float(np.sqrt(means.var() + noise.diagonal().mean()))
        self._means, self._noise = (means - self._centre) / self._scale, noise / self._scale**2

        count = len(space)
        usual = [_USUAL_LENGTH] * count + [2 / np.sqrt(count)] * count
        self._prior = np.log([*usual, _USUAL_INTERACTION, _USUAL_ROUGHNESS])
        self._spreads = np.array([_LENGTH_SPREAD] * count + [_SIZE_SPREAD] * (count + 2))
        fit = optimize.minimize(
            self._use,
            self._prior,
            jac=True,
            method="L-BFGS-B",
            bounds=[(middle - 4, middle + 3) for middle in self._prior],
            options={"maxiter": _MAX_ITERATIONS, "ftol": 1e-4},
        )
        self._use(fit.x)

    @one_thread()
    def mean(self, points: Points) -> Floats:
        """Returns each candidate's expected score."""
        return self._centre + self._scale * (self._kernel(points, self.points) @ self._weights)

    @one_thread()
    def covariance(self, points: Points) -> Floats:
        """Returns the covariance of the errors of `mean`."""
        between = self._kernel(points, self.points)
        explained = between @ self._inverse @ between.T
        return self._scale**2 * (self._kernel(points, points) - explained)

    def _use(self, logs: Floats) -> tuple[float, Floats]:
        """Sets the hyperparameters, and returns the negative log of their posterior, with its gradient."""
        count, values = len(self.space), np.exp(logs)
        self._lengths, self._variances = values[:count], values[count:-2] ** 2
        self._interaction, roughness = values[-2:] ** 2
        radii = list(self._radii(self.points, self.points))
        terms = list(map(_matern, radii))
        identity = np.eye(len(self.points))
        factor = linalg.cholesky(self._combine(terms) + self._noise + roughness * identity, lower=True)
        self._inverse: Floats = linalg.cho_solve((factor, True), identity)
        self._weights: Floats = self._inverse @ self._means
        offsets = (logs - self._prior) / self._spreads
        loss = (self._means @ self._weights + offsets @ offsets) / 2 + np.log(factor.diagonal()).sum()

        slope = self._inverse - np.outer(
            self._weights, self._weights
        )  # Twice that by each entry of the kernel.
        product = self._interaction * np.prod(terms, axis=0)
        by_length, by_size = [], []
        for variance, term, radius in zip(self._variances, terms, radii, strict=True):
            growth = radius**2 * (1 + radius) / (3 + 3 * radius + radius**2)  # Of the log of the term.
            by_length.append(np.vdot(slope, (variance * term + product) * growth) / 2)
            by_size.append(variance * np.vdot(slope, term))
        gradient = np.array([*by_length, *by_size, np.vdot(slope, product), roughness * slope.trace()])
        return float(loss), gradient + offsets / self._spreads

    def _radii(self, rows: Points, columns: Points) -> Iterator[Floats]:
        for at, each in enumerate(self.space):
            yield each.distances(rows[:, at], columns[:, at]) * (np.sqrt(5) / self._lengths[at])

    def _kernel(self, rows: Points, columns: Points) -> Floats:
        return self._combine(map(_matern, self._radii(rows, columns)))

    def _combine(self, terms: Iterable[Floats]) -> Floats:
        total, product = np.ones(()), np.ones(())  # The total's 1 lets the mean move.
        for variance, term in zip(self._variances, terms, strict=True):
            total, product = total + variance * term, product * term
        return np.asarray(total + self._interaction * product)


def _matern(radius: Floats) -> Floats:
    return (1 + radius + radius**2 / 3) * np.exp(-radius)


def _noise(scores: Floats) -> Floats:
    """Returns the covariance of the errors of a generation's mean scores, by a two-way analysis of variance.

    What its seeds give every candidate alike is one shared error, which does not blur their differences.
    """
    candidates, seeds = scores.shape
    by_seed = scores.mean(axis=0)
    residuals = scores - by_seed - scores.mean(axis=1, keepdims=True) + scores.mean()
    own = float((residuals**2).sum()) / ((candidates - 1) * (seeds - 1)) + _LEAST_VARIANCE
    shared = max(float(by_seed.var(ddof=1)) - own / candidates, 0.0)
    return (own * np.eye(candidates) + shared) / seeds
