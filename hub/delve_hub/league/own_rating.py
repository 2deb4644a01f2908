"""Rates one player against others whose ratings are fixed, by the likelihood that rates the bots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from delve_games.results import score_of
from delve_tournament.ratings import DEFAULT_PRIOR, EloInterval
from delve_tournament.ratings.elo import ELO_PER_LOGIT, Z_95
from delve_tournament.ratings.likelihood import collect_rankings, derivatives, virtual_draws

_MAX_STEP, _TOLERANCE, _MAX_ITERATIONS = 1.0, 1e-6, 100  # The first two are in logits.


class RankedMatch(NamedTuple):
    """One match of the player's: each seat's rating and rank, and which seat was the player's."""

    elo: Sequence[float]
    """The player's own entry is not read."""
    ranks: Sequence[int]
    seat: int

    @property
    def score(self) -> float:
        return score_of(self.ranks, self.seat)


def fit_own_rating(results: Sequence[RankedMatch], advantage: float = 0.0) -> EloInterval:
    """Returns the player's rating. As for a bot, a record with no loss or no win gives a one-sided bound."""
    rivals = [elo for result in results for seat, elo in enumerate(result.elo) if seat != result.seat]
    # The player is parameter 0, each distinct rating is one more, and seat 0's advantage is the last.
    numbers = {elo: number for number, elo in enumerate(sorted(set(rivals)), start=1)}
    strength = np.array([np.mean(rivals), *numbers, advantage]) / ELO_PER_LOGIT
    rows = sorted(
        (match, rank, (0 if seat == result.seat else numbers[elo]) + (len(numbers) + 1) * (seat == 0))
        for match, result in enumerate(results)
        for seat, (elo, rank) in enumerate(zip(result.elo, result.ranks, strict=True))
    )
    match, rank, entrant = np.array(rows).T
    rankings = collect_rankings(entrant, rank, match, np.zeros_like(match))
    pairs = np.array([(0, numbers[elo]) for elo in rivals])
    rankings.append(virtual_draws(pairs, np.full(len(pairs), DEFAULT_PRIOR / len(pairs))))
    for _ in range(_MAX_ITERATIONS):
        slopes = derivatives(rankings, strength)
        information = float(slopes.information[0, 0])
        step = float(np.clip(slopes.gradient[0] / information, -_MAX_STEP, _MAX_STEP))
        strength[0] += step
        if abs(step) < _TOLERANCE:
            break
    elo, margin = float(strength[0]) * ELO_PER_LOGIT, Z_95 * ELO_PER_LOGIT / information**0.5
    scores = [result.score for result in results]
    return EloInterval(
        elo, elo - margin if max(scores) > 0 else None, elo + margin if min(scores) < 1 else None
    )
