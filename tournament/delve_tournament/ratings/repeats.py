"""Finds the matches that only repeat a few games, as repeatable bots do in a game without chance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from delve_tournament.ratings.results import UNKNOWN, Bools, Results, distinct_lines

FEW_GAMES = 4
TIMES_EACH = 3
"""A seating only repeats itself if it had at most a few games, and played them this often on average."""
MAX_SHARE = 0.2
"""Repeats up to this share of the matches make an interval too narrow by about a tenth, and are tolerated."""


@dataclass(frozen=True)
class Repeats:
    """A count of the matches that only repeat a few games, and so say less than their number suggests."""

    bots: tuple[str, ...]  # those that have too many of them for an interval
    games: int
    matches: int

    def are_too_many_for(self, results: Results) -> bool:
        """Returns whether there are too many for an interval that rests on all the results."""
        return self.matches > MAX_SHARE * results.matches


def find_repeats(results: Results) -> Repeats | None:
    """Returns None if no bot has too many repeats, or the results do not say how each match was played."""
    if results.play is None:
        return None
    known = results.play != UNKNOWN
    if results.faults is not None:  # A fault cuts a game short, so such games look alike.
        known &= np.bincount(results.match, results.faults, results.matches) == 0
    _, play, times = np.unique(results.play[known], return_inverse=True, return_counts=True)
    if times.max(initial=0) < TIMES_EACH:
        return None

    seating, ranking = results.kinds(results.player)[known], results.kinds(results.rank)[known]
    games, outcomes = (
        np.bincount(seating[distinct_lines(np.column_stack(columns))[0]])
        for columns in ((seating, play), (seating, play, ranking))
    )
    # If the same moves ever ended differently, chance is at work, and each match is new evidence.
    repeating = (games == outcomes) & (games <= FEW_GAMES) & (np.bincount(seating) >= TIMES_EACH * games)
    repeated: Bools = known.copy()
    repeated[known] = repeating[seating]

    has_too_many = np.bincount(results.player, repeated[results.match]) > MAX_SHARE * np.bincount(
        results.player
    )
    if not has_too_many.any():
        return None
    bots = sorted(results.players[player] for player in np.flatnonzero(has_too_many))
    return Repeats(tuple(bots), int(games[repeating].sum()), int(repeated.sum()))
