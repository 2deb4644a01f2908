"""Plain scores, with no model: head to head, and by seat.

A score runs from 0 to 1. It is the share of opponents finished ahead of, with a tie as half.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from delve_games.errors import InputError, suggest
from delve_tournament.ratings.elo import Z_95
from delve_tournament.ratings.repeats import find_repeats
from delve_tournament.ratings.results import Floats, Ints, Results
from delve_tournament.ratings.seeds import MIN_CLUSTERS


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """The wins and ties of each player (row) against each other (column), in the order of `players`."""

    players: tuple[str, ...]
    wins: Ints
    ties: Ints

    @property
    def count(self) -> Ints:
        """How often the two met."""
        return self.wins + self.wins.T + self.ties

    @property
    def points(self) -> Floats:
        """Wins, and half of the ties."""
        return self.wins + self.ties / 2

    @property
    def score(self) -> Floats:
        """The row's mean score against the column; NaN where they never met."""
        return _mean(self.points, self.count)

    def between(self, bot: str, opponent: str) -> float | None:
        """Returns `bot`'s mean score against `opponent`, or None if they never met."""
        row, column = _index(bot, self.players), _index(opponent, self.players)
        wins, losses, ties = self.wins[row, column], self.wins[column, row], self.ties[row, column]
        return float((wins + ties / 2) / (wins + losses + ties)) if wins + losses + ties else None


@dataclass(frozen=True)
class SeatScore:
    """One seat's mean score, whoever sat there, and its 95% interval. A fair seat scores 0.5.

    If the matches only repeat a few games, the interval is all of 0 to 1.
    """

    seat: int
    score: float
    low: float
    high: float
    matches: int


@dataclass(frozen=True, eq=False)
class SeatScores:
    """Each seat's score, and each player's (row, in the order of `players`) in each seat (column)."""

    seats: tuple[SeatScore, ...]
    players: tuple[str, ...]
    score: Floats  # NaN where the player never had the seat
    count: Ints

    def of(self, bot: str) -> tuple[float | None, ...]:
        """Returns `bot`'s mean score in each seat, with None for a seat that it never had."""
        scores = self.score[_index(bot, self.players)]
        return tuple(None if math.isnan(score) else score for score in scores.tolist())


def row_scores(results: Results) -> Floats:
    """Returns the score of each row."""
    lead = np.zeros(len(results.player))
    for earlier, later in results.opponents():
        ahead = np.sign(results.rank[later] - results.rank[earlier])
        lead[earlier] += ahead
        lead[later] -= ahead
    return 0.5 + lead / (2 * np.repeat(results.sizes - 1, results.sizes))


def head_to_head(results: Results, counts: Ints | None = None) -> HeadToHead:
    """Counts, for each pair of players, who finished ahead in the matches that they shared.

    `counts` is how often each match happened, if not once.
    """
    times = None if counts is None else np.repeat(counts, results.sizes)
    count = len(results.players)
    tally = np.zeros(3 * count * count, np.int64)
    for earlier, later in results.opponents():
        outcome = 1 + np.sign(results.rank[later] - results.rank[earlier])
        cells = (outcome * count + results.player[earlier]) * count + results.player[later]
        np.add.at(tally, cells, 1 if times is None else times[earlier])
    behind, level, ahead = tally.reshape(3, count, count)
    wins, ties = ahead + behind.T, level + level.T
    np.fill_diagonal(wins, 0)
    np.fill_diagonal(ties, 0)
    return HeadToHead(results.players, wins, ties)


def seat_scores(results: Results) -> SeatScores:
    """Returns the mean score of each seat, and of each player in each seat.

    Raises:
        InputError: if the results do not say who sat where.
    """
    require_seats(results)
    scores, seat, match = row_scores(results), results.seat, results.match
    shape = len(results.players), int(results.sizes.max(initial=0))
    total, count = np.zeros(shape), np.zeros(shape, np.int64)
    np.add.at(total, (results.player, seat), scores)
    np.add.at(count, (results.player, seat), 1)
    cluster = match if results.cluster is None else results.cluster[match]
    seats = tuple(_seat_score(at, scores[seat == at], cluster[seat == at]) for at in range(shape[1]))
    if (repeats := find_repeats(results)) and repeats.are_too_many_for(results):
        seats = tuple(replace(seat, low=0.0, high=1.0) for seat in seats)
    return SeatScores(seats, results.players, _mean(total, count), count)


def require_seats(results: Results) -> None:
    """Raises an InputError unless the rows are in seat order."""
    if not results.seated:
        raise InputError(
            "These results do not say who sat where, so they show no seat's edge. Leave --advantage out, "
            "or add a `seat` column, with 0 for the first. In a match of two, `player1` has the first seat."
        )


def _seat_score(seat: int, scores: Floats, cluster: Ints) -> SeatScore:
    return SeatScore(seat, *mean_score(scores, cluster), len(scores))


def mean_score(scores: Floats, cluster: Ints) -> tuple[float, float, float]:
    """Returns the mean of some scores, which must be from 0 to 1, and the ends of its 95% interval.

    That is Wilson's interval, for the number of coin flips that is as precise as these scores. Only scores
    with the same `cluster` may depend on each other.
    """
    mean, matches = float(scores.mean()), len(scores)
    residuals = np.bincount(np.unique(cluster, return_inverse=True)[1], scores - mean).astype(np.float64)
    if len(residuals) < MIN_CLUSTERS:
        residuals = scores - mean
    units = len(residuals)
    flips = float(matches)
    if units >= MIN_CLUSTERS and 0 < mean < 1:
        # One more unit, with a coin's variance, keeps a run of draws from looking exact.
        variance = (float(residuals @ residuals) + 0.25 * matches / units) / matches**2
        flips = mean * (1 - mean) / variance
    pull = Z_95**2 / flips
    middle = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return mean, max(0.0, min(mean, middle - margin)), min(1.0, max(mean, middle + margin))


def _mean(total: Floats, count: Ints) -> Floats:
    return np.where(count > 0, total / np.maximum(count, 1), np.nan)


def _index(bot: str, players: tuple[str, ...]) -> int:
    if bot not in players:
        raise InputError(f"No bot in these results is called {bot!r}. {suggest(bot, players)}")
    return players.index(bot)
