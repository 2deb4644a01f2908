"""Estimates the score of any candidate from those that have played, by Gaussian process regression.

The kernel is a sum of one Matérn 5/2 term for each option, and of their product, which holds the options'
interactions. So an option's own effect is learned from every candidate, however many options there are.
Each range is warped, since many options act as a depth does: a step matters more at one end.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special
from threadpoolctl import ThreadpoolController

from delve_tournament.tuning.space import Floats, Points, Space

_LEAST_VARIANCE = 1e-4
"""Of one match's score. It keeps the fit sound when all the candidates play alike."""
_USUAL_LENGTH, _USUAL_INTERACTION, _USUAL_ROUGHNESS = 1.5, 1.0, 0.05
"""The medians of the log-normal priors. A length is in ranges, and the others in the scores' own spread."""
_LENGTH_SPREAD, _SIZE_SPREAD = 0.6, 1.0
"""Their standard deviations, on the log scale."""
_WARP_SPREAD = 1.5
"""That of the normal prior on a warp, which is the log of how much more one end of a range is stretched."""
_NUDGE = 1e-5
_LEAST_POOLING = 0.2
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
        self._prior = np.array([*[0.0] * count, *np.log([*usual, _USUAL_INTERACTION, _USUAL_ROUGHNESS])])
        self._spreads = np.repeat([_WARP_SPREAD, _LENGTH_SPREAD, _SIZE_SPREAD], [count, count, count + 2])
        fit = optimize.minimize(
            self._use,
            self._prior,
            jac=True,
            method="L-BFGS-B",
            bounds=[(middle - 4, middle + 4) for middle in self._prior],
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

    def _use(self, numbers: Floats) -> tuple[float, Floats]:
        """Sets the hyperparameters, and returns the negative log of their posterior, with its gradient.

        They are each option's warp, and then the logs of each one's length, of each one's size, and of the
        sizes of the interactions and of what the surface cannot fit.
        """
        warps, lengths, sizes = numbers[:-2].reshape(3, -1)
        self._warps, self._lengths, self._variances = warps, np.exp(lengths), np.exp(2 * sizes)
        self._interaction, roughness = np.exp(2 * numbers[-2:])
        gaps = list(self._gaps(self.points, self.points))
        terms, identity = list(map(_matern, gaps)), np.eye(len(self.points))
        factor = linalg.cholesky(self._combine(terms) + self._noise + roughness * identity, lower=True)
        self._inverse: Floats = linalg.cho_solve((factor, True), identity)
        self._weights: Floats = self._inverse @ self._means
        offsets = (numbers - self._prior) / self._spreads
        loss = (self._means @ self._weights + offsets @ offsets) / 2 + np.log(factor.diagonal()).sum()

        slope = self._inverse - np.outer(self._weights, self._weights)  # Twice that by the kernel's entries.
        product = self._interaction * np.prod(terms, axis=0)
        by_warp, by_length, by_size = np.zeros((3, len(self.space)))
        for at, (each, term, gap) in enumerate(zip(self.space, terms, gaps, strict=True)):
            radius = np.abs(gap)
            log_slope = -gap * (1 + radius) / (3 + 3 * radius + radius**2)
            by_gap = slope * (self._variances[at] * term + product) * log_slope / 2
            by_length[at], by_size[at] = -np.vdot(by_gap, gap), self._variances[at] * np.vdot(slope, term)
            if not each.is_choice:
                above, below = (self._warped(at, self.points, nudge) for nudge in (_NUDGE, -_NUDGE))
                by_warp[at] = by_gap.sum(axis=1) @ (above - below) / _NUDGE
        gradient = [*by_warp, *by_length, *by_size, np.vdot(slope, product), roughness * slope.trace()]
        return float(loss), np.array(gradient) + offsets / self._spreads

    def _warped(self, at: int, points: Points, nudge: float = 0.0) -> Floats:
        """Returns where the points lie along one option, in the kernel's units."""
        from_middle = self.space[at].places[points[:, at]] - 0.5
        stretch = special.exprel((self._warps[at] + nudge) * from_middle)
        return np.asarray(from_middle * stretch * np.sqrt(5) / self._lengths[at])

    def _gaps(self, rows: Points, columns: Points) -> Iterator[Floats]:
        """Yields each option's gaps between the points. Any two choices are a whole range apart."""
        for at, each in enumerate(self.space):
            if each.is_choice:
                yield np.where(rows[:, at, None] == columns[:, at], 0.0, np.sqrt(5) / self._lengths[at])
            else:
                yield self._warped(at, rows)[:, None] - self._warped(at, columns)

    def _kernel(self, rows: Points, columns: Points) -> Floats:
        return self._combine(map(_matern, self._gaps(rows, columns)))

    def _combine(self, terms: Iterable[Floats]) -> Floats:
        total: Floats = np.ones(())  # The 1 lets the mean move.
        product: Floats = np.ones(())
        for variance, term in zip(self._variances, terms, strict=True):
            total, product = total + variance * term, product * term
        return np.asarray(total + self._interaction * product)


def _matern(gap: Floats) -> Floats:
    radius = np.abs(gap)
    return np.asarray((1 + radius + radius**2 / 3) * np.exp(-radius))


def _noise(scores: Floats) -> Floats:
    """Returns the covariance of the errors of a generation's mean scores.

    Candidates that play alike have alike errors on the same seeds, so their difference is known closely. Few
    seeds show that only roughly, so it is shrunk toward a two-way analysis of variance, in which every
    candidate has an error of one size, and all share another.
    """
    candidates, seeds = scores.shape
    by_seed = scores.mean(axis=0)
    residuals = scores - by_seed - scores.mean(axis=1, keepdims=True) + scores.mean()
    own = float((residuals**2).sum()) / ((candidates - 1) * (seeds - 1)) + _LEAST_VARIANCE
    shared = max(float(by_seed.var(ddof=1)) - own / candidates, 0.0)
    pooling = max(candidates / (candidates + seeds), _LEAST_POOLING)
    return np.asarray(
        (pooling * (own * np.eye(candidates) + shared) + (1 - pooling) * np.cov(scores)) / seeds
    )
