"""A tuning's generations: who plays in each, on which seeds, and which comes next.

The plan is that of a comparison of the bot with itself. NEW is given each candidate's options in turn. It
plays the field if there is one, and otherwise OLD, which keeps the defaults.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from delve_games.results import score_of
from delve_runner.matches.fixtures import Fixture, PlayedMatch
from delve_tournament.plan import Plan
from delve_tournament.ratings.sprt import MIN_ROUNDS
from delve_tournament.schedule import NEW
from delve_tournament.tuning import search
from delve_tournament.tuning.space import Floats, Space, Values, defaults_of, point_of, values_at
from delve_tournament.tuning.surface import Scores, Surface

CHECK_SHARE = 0.2
"""The share of the budget that is kept for checking the best against the defaults."""
_ROUNDS_APART = 1 << 32
"""Each generation has this many of the schedule's rounds to itself, so no two share a seed."""


class Outcome(NamedTuple):
    """What a tuning keeps of one match."""

    score: float
    """The candidate's."""
    luck: float = 0.0
    faulty: int | None = None
    """The entry that had a fault, if one did. The candidate's own fault comes first."""
    problem: str | None = None

    @staticmethod
    def of(match: PlayedMatch) -> Outcome:
        place = next(place for place, seat in enumerate(match.seats) if seat.bot == NEW)
        score, luck = score_of([seat.rank for seat in match.seats], place), match.seats[place].luck or 0.0
        faults = [(seat.bot, seat.problem) for seat in match.seats if seat.problem]
        return Outcome(score, luck, *min(faults)) if faults else Outcome(score, luck)


@dataclass(frozen=True)
class Generation:
    """Candidates that all play the same seeds, in the same seats, against the same opponents."""

    number: int
    candidates: tuple[Values, ...]
    length: int
    """The matches of each candidate."""
    is_check: bool = False
    """Whether it is the last one, which checks the best. Against a field, the defaults play in it too."""
    outcomes: dict[tuple[int, int], Outcome] = field(default_factory=dict)
    """By candidate and match, each from 0."""

    @property
    def matches(self) -> int:
        return len(self.candidates) * self.length

    @property
    def is_finished(self) -> bool:
        return len(self.outcomes) == self.matches

    def scores(self, *, with_luck: bool = False) -> Floats:
        """Returns a row of scores for each candidate. The generation must be finished."""
        scores = np.empty((len(self.candidates), self.length))
        for place, outcome in self.outcomes.items():
            scores[place] = outcome.score if with_luck else outcome.score - outcome.luck
        return scores

    def fixture(self, plan: Plan, match: int) -> Fixture:
        """Returns one of each candidate's matches. They go through the seats in turn.

        In the search each has a seed of its own, so that a candidate needs only one process. The check plays
        a seed in every seat, as a comparison does.
        """
        schedule = plan.schedule
        round_within, seat = divmod(match, schedule.seats)
        round_number = self.number * _ROUNDS_APART + (round_within if self.is_check else match)
        group = next(group for group, bots in schedule.groups(round_number).items() if NEW in bots)
        rotations = (schedule.fixture((round_number, group, turn)) for turn in range(schedule.seats))
        return next(fixture for fixture in rotations if fixture.bots[seat] == NEW)


def least_budget(plan: Plan) -> int:
    """Returns the fewest matches that pay for a check, and for a search as long."""
    return 2 * MIN_ROUNDS * plan.schedule.matches_per_round


def fit_surface(space: Space, generations: Sequence[Generation]) -> Surface:
    """Fits the generations of the search, which must be finished. The check has no part in it."""
    searched = [each for each in generations if not each.is_check]
    points = [np.array([point_of(space, values) for values in each.candidates]) for each in searched]
    return Surface(space, [Scores(own, each.scores()) for own, each in zip(points, searched, strict=True)])


def next_generation(
    plan: Plan, space: Space, budget: int, earlier: Sequence[Generation], surface: Surface | None
) -> Generation:
    """Returns what follows the `earlier` generations. `surface` is their fit, if there are any.

    It depends on nothing else, so neither the number of workers nor a resume changes a tuning.
    """
    number, left = len(earlier), budget - sum(each.matches for each in earlier)
    seats, per_round = plan.schedule.seats, plan.schedule.matches_per_round
    kept = max(round(CHECK_SHARE * budget), MIN_ROUNDS * per_round)
    if size := search.next_size(space, budget - kept, left - kept):
        rng = np.random.default_rng([number, plan.seed])
        if surface:
            points = search.next_candidates(surface, size.candidates, rng)
        else:
            points = search.first_candidates(space, size.candidates, rng)
        length = size.matches // len(points)
        if length > 2 * seats:
            length -= length % seats
        return Generation(number, tuple(values_at(space, point) for point in points), length)
    assert surface
    best = values_at(space, search.best_point(surface))
    candidates = (best, defaults_of(space)) if plan.schedule.against_field else (best,)
    return Generation(number, candidates, left // per_round * seats, is_check=True)
