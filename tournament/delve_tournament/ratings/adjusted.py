"""Fits the ratings again, on scores that have had the luck taken out.

Those are not ranks, and may lie outside 0 to 1. So this finds the ratings at which each bot's expected total,
from pairwise logistic odds, equals its adjusted total. The errors come from the spread between seeds.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.ratings.fit import Fit
from delve_tournament.ratings.results import Floats, Ints, Results
from delve_tournament.ratings.scores import row_scores
from delve_tournament.ratings.seeds import MIN_CLUSTERS

_MAX_ITERATIONS, _MAX_STEP, _TOLERANCE = 30, 1.0, 1e-7  # The last two are in logits.


def fit_adjusted(
    results: Results, fit: Fit, cores: Sequence[Ints], anchors: Sequence[int], *, edge: bool
) -> tuple[Fit, float] | None:
    """Fits the gaps within each core again. A core is the players of a group whose ratings are not bounds.

    Every other player keeps its distance from its core's mean, and the gaps between `anchors` stay too.

    Returns the new fit, and how many times less variance it has. None if there are too few seeds, or no
    ratings give the adjusted totals.
    """
    from scipy import linalg, sparse  # Rating a CSV file never needs it, and it is slow to load.

    assert results.luck is not None
    count, match = len(results.players), results.match
    members = np.concatenate([core for core in cores if len(core) > 1] or [cores[0][:0]])
    in_core = np.isin(results.player, members)
    # A match against bounds alone was decided before any card was drawn, so its luck is only noise.
    counted = np.bincount(match, in_core)[match] >= 2
    seed = match if results.cluster is None else np.unique(results.cluster, return_inverse=True)[1][match]
    pairs = np.unique((seed * count + results.player)[counted]) % count
    if len(members) == 0 or (support := np.bincount(pairs, minlength=count)[members].min()) < MIN_CLUSTERS:
        return None

    unit = np.eye(count + 1)
    gaps = np.array([unit[player] - unit[core[0]] for core in cores for player in core[1:]]).T
    if len(anchors) > 1:
        gaps = gaps @ linalg.null_space(gaps[list(anchors[1:])] - gaps[anchors[0]])
        if gaps.size == 0:
            return None
    moves = np.column_stack([gaps, unit[count]]) if edge else gaps
    equations = _Equations(results, counted)
    strength = fit.elo / ELO_PER_LOGIT
    for _ in range(_MAX_ITERATIONS):
        excess, information = equations.at(strength)
        inverse = moves @ np.linalg.pinv(moves.T @ information @ moves, hermitian=True) @ moves.T
        step = inverse @ (equations.seats.T @ excess)
        strength = strength + step / max(1, np.abs(step).max() / _MAX_STEP)
        if np.abs(step).max() < _TOLERANCE:
            break
    else:
        return None

    by_seed = sparse.csr_array((excess, (seed, np.arange(len(seed))))) @ equations.seats
    # One more seed, with the variance of raw results, keeps a short or quiet run from looking exact.
    spread = (by_seed.T @ by_seed).toarray() + information / support
    covariance = inverse @ spread @ inverse * ELO_PER_LOGIT**2
    along_gaps, kept = gaps @ np.linalg.pinv(gaps), unit - moves @ np.linalg.pinv(moves)
    saved = float(np.trace(along_gaps @ fit.covariance) / np.trace(along_gaps @ covariance))
    return Fit(strength * ELO_PER_LOGIT, kept @ fit.covariance @ kept + covariance), saved


def adjusted_scores(results: Results) -> Floats:
    """Returns the score of each row, less its luck."""
    assert results.luck is not None
    return row_scores(results) - results.luck


class _Equations:
    """The equations that set each bot's expected total to its adjusted total."""

    def __init__(self, results: Results, counted: np.typing.NDArray[np.bool_]) -> None:
        from scipy import sparse

        rows, count = len(results.player), len(results.players)
        first = results.starts[:-1]
        places = np.append(np.arange(rows), first), np.append(results.player, np.full(len(first), count))
        self.seats = sparse.csr_array((np.ones(len(places[0])), places), shape=(rows, count + 1))
        """For each row: its player, and the edge if it has the first seat."""
        self._beaten = counted * adjusted_scores(results) * np.repeat(results.sizes - 1, results.sizes)
        earlier, later = map(np.concatenate, zip(*results.opponents(), strict=True))
        self._earlier, self._later = earlier[counted[earlier]], later[counted[earlier]]
        self._leads = self.seats[self._earlier] - self.seats[self._later]

    def at(self, strength: Floats) -> tuple[Floats, Floats]:
        """Returns how many more opponents each row beat than expected, and the slope of the totals."""
        chance, rows = (1 + np.tanh(self._leads @ strength / 2)) / 2, len(self._beaten)
        expected = np.bincount(self._earlier, chance, rows) + np.bincount(self._later, 1 - chance, rows)
        weighted = self._leads * (chance * (1 - chance))[:, None]
        return self._beaten - expected, (self._leads.T @ weighted).toarray()
