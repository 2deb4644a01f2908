"""Finds which gaps between ratings the results can bound, from who finished ahead of whom."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from delve_tournament.ratings.results import Bools, Floats, Ints, Results
from delve_tournament.ratings.scores import HeadToHead


@dataclass(frozen=True, eq=False)
class Links:
    """The chains of results that join the players. Groups and tiers are labelled by their first member."""

    # Whether a chain of wins and ties leads from the row to the column. Then the row cannot be
    # infinitely weaker than the column.
    reaches: Bools
    group: Ints  # players joined by any chain of matches
    tier: Ints  # players who reach each other; the gaps within a tier are the only finite estimates


def find_links(meetings: HeadToHead, anchors: Sequence[int] = ()) -> Links:
    """Returns the groups and tiers of the players. The gaps between anchors are given, so they are linked."""
    steps = meetings.points > 0
    steps[np.ix_(anchors, anchors)] = True
    reaches = _closure(steps)
    return Links(reaches, _closure(reaches | reaches.T).argmax(axis=1), (reaches & reaches.T).argmax(axis=1))


def edge_is_bounded(results: Results) -> tuple[bool, bool]:
    """Returns whether the results bound the first seat's edge from below, and from above.

    The edge can grow without end if the ratings can move with it so that no result becomes less likely. That
    is a system of difference constraints, which has a solution unless its graph has a negative cycle.
    """
    count = len(results.players)
    first = (results.seat == 0).astype(np.float64)
    falling, rising = np.full((2, count * count), np.inf)
    for earlier, later in results.opponents():
        for one, other in ((earlier, later), (later, earlier)):
            not_behind = results.rank[one] <= results.rank[other]
            ahead, behind = one[not_behind], other[not_behind]
            cells = results.player[ahead] * count + results.player[behind]
            help_from_seat = first[ahead] - first[behind]
            np.minimum.at(falling, cells, -help_from_seat)
            np.minimum.at(rising, cells, help_from_seat)
    return _has_negative_cycle(falling.reshape(count, -1)), _has_negative_cycle(rising.reshape(count, -1))


def _closure(steps: Bools) -> Bools:
    """Returns where any number of steps leads, by squaring."""
    reached = steps | np.eye(len(steps), dtype=np.bool_)
    while True:
        paths = reached.astype(np.float32)
        further = paths @ paths > 0
        if np.array_equal(further, reached):
            return reached
        reached = further


def _has_negative_cycle(length: Floats) -> bool:
    """Runs Bellman-Ford, unless a cycle of two steps is negative, as one nearly always is."""
    if np.any(length + length.T < 0):
        return True
    source, target = np.nonzero(np.isfinite(length))
    step = length[source, target]
    distance = np.zeros(len(length))
    for _ in range(len(length)):
        shorter = distance.copy()
        np.minimum.at(shorter, target, distance[source] + step)
        if np.array_equal(shorter, distance):
            return False
        distance = shorter
    return True
