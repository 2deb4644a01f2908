"""Is NEW stronger than OLD? The generalised sequential probability ratio test, on logistic Elo.

Everything here reads a histogram of rounds: `counts[i]` rounds in which NEW scored `i / (len(counts) - 1)`.
Three counts are losses, draws and wins; five are pairs of games.

Against a field, NEW and OLD take turns in the same seat, and a round's score is
`0.5 + (NEW's mean score - OLD's mean score) / 2`. What gap that stands for depends on `field_score`, the mean
of their two scores: against a far weaker or stronger field, the same gap moves the scores less.

Scores with the luck taken out fit no histogram. Their `Moments` take its place, under a normal model.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, SupportsFloat

from delve_games.errors import InputError
from delve_tournament.ratings.elo import Z_95, Z_95_SEQUENTIAL, EloInterval, expected_score, gap_for_score

Verdict = Literal["H1", "H0", "undecided"]

MIN_ROUNDS = 10  # the test estimates the spread of the scores, which fewer rounds cannot show
MAX_ELO = 2000.0
_EMPTY_COUNT = 0.001  # keeps every score possible, so that each hypothesis has a distribution that fits
_ONE_MORE_ROUND = 0.125  # the variance of a raw round, added so that a short or quiet run never looks exact


@dataclass(frozen=True)
class Moments:
    """The count, mean and spread of rounds' scores, which may be any numbers."""

    rounds: int = 0
    mean: float = 0.0
    squares: float = 0.0  # the sum of their squared distances from the mean

    def plus(self, score: float) -> Moments:
        mean = self.mean + (score - self.mean) / (self.rounds + 1)
        return Moments(self.rounds + 1, mean, self.squares + (score - self.mean) * (score - mean))

    def loss(self, mean: float) -> float:
        """Returns the log-likelihood that is lost by holding the scores to `mean`."""
        excess = self.rounds * (self.mean - mean) ** 2
        return self.rounds / 2 * math.log1p(excess / (self.squares + _ONE_MORE_ROUND))


Rounds = Iterable[SupportsFloat] | Moments


@dataclass(frozen=True)
class Sprt:
    """A test of H0, that NEW leads by `elo0`, against H1, that it leads by `elo1`.

    `alpha` is the chance of accepting H1 when H0 is true, and `beta` the chance of the reverse.

    Raises:
        InputError: unless `elo0 < elo1`, and `alpha` and `beta` are between 0 and 0.5.
    """

    elo0: float
    elo1: float
    alpha: float
    beta: float
    against_field: bool = False

    def __post_init__(self) -> None:
        for name, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if not abs(elo) <= MAX_ELO:
                raise InputError(f"{name} must be from {-MAX_ELO:g} to {MAX_ELO:g}, not {elo}.")
        if self.elo0 >= self.elo1:
            raise InputError(f"elo0 ({self.elo0:g}) must be less than elo1 ({self.elo1:g}). Try 0 and 10.")
        for name, chance in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < chance < 0.5:
                raise InputError(f"{name} must be above 0 and below 0.5, not {chance}. Try 0.05.")

    @property
    def lower(self) -> float:
        """The log-likelihood ratio at which H0 is accepted."""
        return math.log(self.beta) - math.log1p(-self.alpha)

    @property
    def upper(self) -> float:
        """The log-likelihood ratio at which H1 is accepted."""
        return math.log1p(-self.beta) - math.log(self.alpha)

    def llr(self, counts: Rounds, field_score: float = 0.5) -> float:
        """Returns the log-likelihood ratio of H1 to H0, each with the distribution that suits it best."""
        scale = _Scale(field_score if self.against_field else None)
        mean0, mean1 = scale.mean(self.elo0), scale.mean(self.elo1)
        if isinstance(counts, Moments):
            return counts.loss(mean0) - counts.loss(mean1)
        rounds = _histogram(counts)
        return _loss(rounds, mean0) - _loss(rounds, mean1) if any(rounds) else 0.0

    def verdict(self, counts: Rounds, field_score: float = 0.5) -> Verdict:
        """Returns the hypothesis to accept if the test can stop here, which takes at least 10 rounds."""
        rounds = counts if isinstance(counts, Moments) else _histogram(counts)
        if (rounds.rounds if isinstance(rounds, Moments) else sum(rounds)) < MIN_ROUNDS:
            return "undecided"
        llr = self.llr(rounds, field_score)
        return "H1" if llr >= self.upper else "H0" if llr <= self.lower else "undecided"

    def gap(self, counts: Rounds, field_score: float = 0.5) -> EloInterval:
        """Like `elo_gap`, but the interval is wide enough to be a 95% one where this test stops."""
        return _gap(counts, _Scale(field_score if self.against_field else None), Z_95_SEQUENTIAL)


def elo_gap(counts: Rounds, against_field: bool = False, field_score: float = 0.5) -> EloInterval:
    """Returns NEW's lead over OLD, with its 95% likelihood-ratio interval for a fixed number of rounds.

    A perfect score gives a bound, and its `elo` counts one more round, drawn.
    """
    return _gap(counts, _Scale(field_score if against_field else None), Z_95)


@dataclass(frozen=True)
class _Scale:
    """The conversion between NEW's lead in Elo and the mean score of a round."""

    field_score: float | None

    def __post_init__(self) -> None:
        if self.field_score is not None and not 0 < self.field_score < 1:
            raise InputError(f"field_score must be above 0 and below 1, not {self.field_score}.")

    def mean(self, gap: float) -> float:
        if self.field_score is None:
            return expected_score(gap)
        # This solves the equation of `gap` for the mean, which is a quadratic.
        edge, spread = 2 * expected_score(gap) - 1, 4 * self.field_score * (1 - self.field_score)
        return 0.5 + spread * edge / (1 + math.sqrt(1 - spread * edge**2)) / 2

    @property
    def reach(self) -> float:
        """How far from 0.5 the mean is when the gap is infinite."""
        return 0.5 if self.field_score is None else min(self.field_score, 1 - self.field_score)

    def gap(self, mean: float) -> float | None:
        """Returns None if no finite gap gives this mean."""
        lead = mean - 0.5
        if abs(lead) >= self.reach:
            return None
        if self.field_score is None:
            return gap_for_score(mean)
        return gap_for_score(self.field_score + lead) - gap_for_score(self.field_score - lead)

    def estimate(self, mean: float, rounds: float) -> float:
        """Returns the gap, or if that is infinite, the gap after one more round, drawn."""
        if (gap := self.gap(mean)) is None:
            gap = self.gap(0.5 + math.copysign(self.reach * rounds / (rounds + 1), mean - 0.5))
        assert gap is not None
        return gap


def _gap(counts: Rounds, scale: _Scale, z: float) -> EloInterval:
    if isinstance(counts, Moments):
        return _gap_from_moments(counts, scale, z)
    rounds = _histogram(counts)
    total, top = sum(rounds), len(rounds) - 1
    if total == 0:
        return EloInterval(0.0, None, None)
    points = sum(count * index / top for index, count in enumerate(rounds))
    has_low, has_high = any(rounds[1:]), any(rounds[:-1])
    mean = points / total if has_low and has_high else (points + 0.5) / (total + 1)
    return EloInterval(
        elo=scale.estimate(mean, total),
        low=scale.gap(_interval_end(rounds, mean, 0.0, z)) if has_low else None,
        high=scale.gap(_interval_end(rounds, mean, 1.0, z)) if has_high else None,
    )


def _gap_from_moments(scores: Moments, scale: _Scale, z: float) -> EloInterval:
    if scores.rounds < MIN_ROUNDS:
        return EloInterval(0.0, None, None)
    variance = (scores.squares + _ONE_MORE_ROUND) / scores.rounds
    margin = math.sqrt(variance * math.expm1(z**2 / scores.rounds))
    most = scale.reach * scores.rounds / (scores.rounds + 1)
    mean = min(max(scores.mean, 0.5 - most), 0.5 + most)
    return EloInterval(
        scale.estimate(mean, scores.rounds), scale.gap(mean - margin), scale.gap(mean + margin)
    )


def _histogram(counts: Iterable[SupportsFloat]) -> list[float]:
    rounds = [float(count) for count in counts]
    if len(rounds) < 2 or not all(count >= 0 and count.is_integer() for count in rounds):
        raise InputError(f"The counts of rounds must be two or more whole numbers from 0 up, not {rounds}.")
    return rounds


def _loss(rounds: list[float], mean: float) -> float:
    """Returns the log-likelihood that is lost by holding the distribution of the scores to `mean`.

    The best such distribution divides each observed share by `1 + tilt * (score - mean)`, at the tilt that
    makes the loss largest. Newton's method finds it, inside a bracket that keeps every divisor positive.
    """
    top = len(rounds) - 1
    terms = [(count or _EMPTY_COUNT, index / top - mean) for index, count in enumerate(rounds)]
    tilt, least, most = 0.0, -1 / (1 - mean), 1 / mean
    for _ in range(200):
        slope = curvature = 0.0
        for count, excess in terms:
            ratio = excess / (1 + tilt * excess)
            slope += count * ratio
            curvature += count * ratio * ratio
        least, most = (tilt, most) if slope > 0 else (least, tilt)
        if slope * slope < 1e-14 * curvature or most - least < 1e-13 * abs(tilt):
            break
        tilt += slope / curvature
        if not least < tilt < most:
            tilt = (least + most) / 2
    return sum(count * math.log1p(tilt * excess) for count, excess in terms)


def _interval_end(rounds: list[float], inside: float, outside: float, z: float) -> float:
    for _ in range(40):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if 2 * _loss(rounds, middle) < z**2 else (inside, middle)
    return inside
