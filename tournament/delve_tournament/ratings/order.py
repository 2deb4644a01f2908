"""The order in which a group's players are listed."""

from __future__ import annotations

import numpy as np

from delve_tournament.ratings.centre import Centre
from delve_tournament.ratings.results import Floats, Ints

FEW_MATCHES = 10
_TIMES_AS_MANY = 3  # A player is new only if another in its group has this many times its matches.


def best_first(
    group: Ints, elo: Floats, margin: Floats, matches: Floats, centre: Centre, points: Floats, tier: Ints
) -> list[int]:
    """Orders players by rating, except that a provisional rating counts as the lower end of its interval.

    A rating is provisional if it has no upper bound, or comes from few matches. Such a player still stays
    above those that it beat and that never scored against it. Provisional players of one tier keep the order
    of their ratings, since the gaps between them are known better than their distance from the rest.
    """
    # Rounding leaves equal bots in the order of their names, whatever the last bits say.
    rating = (elo - elo[centre.members].mean()).round(6)
    is_new = (matches < FEW_MATCHES) & (matches * _TIMES_AS_MANY <= matches[group].max())
    provisional = is_new | ~centre.has_high
    merit = np.where(provisional & centre.has_low, rating - margin.round(6), rating)
    merit[~centre.has_low & ~centre.has_high] = -np.inf
    rising = group[np.argsort(rating[group], kind="stable")]
    for player in rising[provisional[rising]]:
        beaten = (points[player] > 0) & (points[:, player] == 0)
        below = (beaten | (provisional & (tier == tier[player]))) & (rating < rating[player])
        merit[player] = merit[below].max(initial=merit[player])
    return [int(player) for player in group[np.lexsort((-rating[group], -merit[group]))]]
