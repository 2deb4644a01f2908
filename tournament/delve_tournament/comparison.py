"""The running score of NEW against OLD, a whole round at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from delve_games.results import halves_won
from delve_runner.matches.fixtures import SeatResult
from delve_tournament.plan import Plan
from delve_tournament.ratings import EloInterval, Moments, Sprt, Verdict
from delve_tournament.ratings.repeats import Repeats
from delve_tournament.ratings.sprt import Rounds
from delve_tournament.schedule import NEW, OLD


@dataclass(frozen=True)
class Comparison:
    """The state of a sequential test of NEW against OLD."""

    new: str
    old: str
    test: Sprt
    counts: tuple[int, ...]
    """The rounds in which NEW had each score, from worst to best. Two seats give five: the pentanomial."""
    adjusted: Moments | None = None
    """The rounds' scores with the luck taken out. If it was, the test runs on these."""
    withdrawn: tuple[str, ...] = field(default=(), kw_only=True)
    """The bots whose withdrawal stopped the test, if any did."""
    repeats: Repeats | None = field(default=None, kw_only=True)
    """Set if the matches only repeat a few games, so that there is no verdict and no interval."""
    field_score: float = field(default=0.5, kw_only=True)
    """The mean of NEW's and OLD's scores against the field, if there is one."""

    @property
    def rounds(self) -> int:
        return sum(self.counts)

    @property
    def is_over(self) -> bool:
        """Whether the test has stopped itself, with or without a verdict."""
        return bool(self.withdrawn) or self._accepted != "undecided"

    @property
    def verdict(self) -> Verdict:
        return "undecided" if self.withdrawn or self.repeats else self._accepted

    @property
    def _accepted(self) -> Verdict:
        return self.test.verdict(self.adjusted or self.counts, self.field_score)

    @property
    def llr(self) -> float:
        return self.test.llr(self.adjusted or self.counts, self.field_score)

    @property
    def gap(self) -> EloInterval:
        """NEW's lead over OLD. Its interval allows for the test having chosen when to stop."""
        return self._gap(self.adjusted or self.counts)

    @property
    def raw_gap(self) -> EloInterval:
        """NEW's lead over OLD, with the luck left in."""
        return self._gap(self.counts)

    def _gap(self, rounds: Rounds) -> EloInterval:
        gap = self.test.gap(rounds, self.field_score)
        return replace(gap, low=None, high=None) if self.withdrawn or self.repeats else gap

    @property
    def variance_saved(self) -> float | None:
        """How many times less the rounds' scores vary with the luck taken out."""
        if not (self.adjusted and self.adjusted.squares > 1e-9):
            return None
        scores = np.linspace(0, 1, len(self.counts))
        squares = self.counts @ (scores - np.average(scores, weights=self.counts)) ** 2
        return float(squares / self.adjusted.squares)


class Tally:
    """The running totals of a comparison. It is given the matches in schedule order."""

    def __init__(self, plan: Plan) -> None:
        assert plan.test
        self._names, self._test = plan.names, plan.test
        self._new, self._old, self._outdated = plan.playing[NEW], plan.playing[OLD], plan.successors.keys()
        self._is_void = False  # Whether the round has a match of a bot that an upgrade has outdated.
        self._round_length = plan.schedule.matches_per_round
        seats = plan.configuration.seats
        most = 2 * seats * (seats - 1)  # The half points that one bot can take in a round.
        self._offset = most if plan.test.against_field else 0  # Keeps NEW's less OLD's from going negative.
        self._counts = [0] * (self._offset + most + 1)
        self._adjusted = Moments() if plan.luck else None
        self._luck = 0.0
        self._matches = self._halves = self._round_taken = 0
        self._taken, self._field_score = 0, 0.5  # The half points of NEW and OLD together, and their share.

    def add(self, seats: Sequence[SeatResult]) -> bool:
        """Counts the next match, and returns whether it ends a round that counts."""
        for place, seat in enumerate(seats):
            self._is_void |= seat.bot in self._outdated
            if seat.bot == self._new or (seat.bot == self._old and self._test.against_field):
                halves = halves_won([other.rank for other in seats], place)
                sign = 1 if seat.bot == self._new else -1
                self._halves += sign * halves
                self._round_taken += halves
                self._luck += sign * (seat.luck or 0.0)
        self._matches += 1
        if self._matches < self._round_length:
            return False
        if is_counted := not self._is_void:
            self._count_round()
        self._matches = self._halves = self._round_taken = 0
        self._luck, self._is_void = 0.0, False
        return is_counted

    def leave_luck_in(self) -> None:
        """Makes the test run on the raw scores of all its rounds."""
        self._adjusted = None

    def _count_round(self) -> None:
        self._counts[self._offset + self._halves] += 1
        self._taken += self._round_taken
        if self._test.against_field:  # One more round, drawn, keeps the share off 0 and 1.
            self._field_score = (self._taken + self._offset) / (2 * self._offset * (sum(self._counts) + 1))
        if self._adjusted:
            score = (self._offset + self._halves) / (len(self._counts) - 1)
            self._adjusted = self._adjusted.plus(score - self._luck / self._round_length)

    @property
    def comparison(self) -> Comparison:
        return Comparison(
            self._names[self._new],
            self._names[self._old],
            self._test,
            tuple(self._counts),
            self._adjusted,
            field_score=self._field_score,
        )
