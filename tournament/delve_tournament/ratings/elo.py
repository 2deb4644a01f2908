"""The logistic Elo scale, and intervals on it."""

from __future__ import annotations

import math
from dataclasses import dataclass

ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959963984540054  # standard errors from the middle of a 95% interval to either end
# The same after a sequential test has stopped itself. It stops when chance has pushed the estimate far,
# so the usual interval misses too often. At the worst true gap, a test stops z errors away on one side with
# a chance near exp(-z^2 / 2), whatever its alpha and beta. At this z, both sides come to under 5%.
Z_95_SEQUENTIAL = 2.6


@dataclass(frozen=True)
class EloInterval:
    """An Elo difference and its 95% interval. An end that the results leave open is None."""

    elo: float
    low: float | None
    high: float | None


def expected_score(gap: float) -> float:
    """Returns the mean score of a player who is `gap` Elo stronger than the opponent."""
    return 1 / (1 + math.exp(-gap / ELO_PER_LOGIT))


def gap_for_score(score: float) -> float:
    """Returns the Elo gap at which the mean score is `score`, which lies strictly between 0 and 1."""
    return ELO_PER_LOGIT * math.log(score / (1 - score))
