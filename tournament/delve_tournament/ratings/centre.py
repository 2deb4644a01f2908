"""Chooses what a group's ratings are measured from, and so which of them are only bounds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from delve_tournament.ratings.evidence import Links
from delve_tournament.ratings.fit import Fit
from delve_tournament.ratings.results import Bools, Floats, Ints

NEAR_PERFECT = 0.025  # the share of the points that one side of a lopsided pairing may take
_WIDENING = 1.1  # how much wider the others' intervals may get before such a side leaves the centre


@dataclass(frozen=True, eq=False)
class Centre:
    """The players whose mean rating is held fixed, and which ends each player's interval then has."""

    members: Ints
    has_low: Bools
    has_high: Bools


def centre_on_anchor(anchor: int, links: Links) -> Centre:
    """Measures the anchor's group from the anchor alone."""
    return Centre(np.array([anchor]), links.reaches[:, anchor], links.reaches[anchor])


def choose_centre(group: Ints, links: Links, points: Floats, fit: Fit) -> Centre:
    """Measures a group from its largest tier, less any near-perfect players at the top or the bottom."""
    scored, conceded = points.sum(axis=1) > 0, points.sum(axis=0) > 0
    candidates = group[(scored & conceded)[group]]
    if len(candidates) == 0:
        # Every score is perfect, as at 200-0. Winners and losers are measured from their midpoint.
        return Centre(group, scored | ~conceded, conceded | ~scored)

    tier_size = np.bincount(links.tier)[links.tier]
    related = (links.reaches | links.reaches.T).sum(axis=1)
    chosen = max(
        candidates, key=lambda player: (tier_size[player], related[player], fit.elo[player].round(3))
    )
    tier = np.flatnonzero(links.tier == links.tier[chosen])
    ranked = tier[np.argsort(-fit.elo[tier], kind="stable")]
    has_low, has_high = links.reaches[:, chosen].copy(), links.reaches[chosen].copy()
    while (cut := _lopsided_cut(ranked, points, fit)) is not None:
        upper, lower = ranked[:cut], ranked[cut:]
        if len(upper) >= len(lower):
            ranked, has_low[lower] = upper, False
        else:
            ranked, has_high[upper] = lower, False
    return Centre(ranked, has_low, has_high)


def _lopsided_cut(ranked: Ints, points: Floats, fit: Fit) -> int | None:
    """Returns where to split players, best first, if a near-perfect few widen the others' intervals."""
    if len(ranked) < 3:
        return None
    scores = points[np.ix_(ranked, ranked)]
    upsets, expected = _across_cuts(scores.T), _across_cuts(scores)
    met = upsets + expected
    share = np.divide(upsets, met, out=np.ones(len(met)), where=met > 0)
    errors = fit.errors_from(ranked)
    for index in np.argsort(share, kind="stable")[: np.count_nonzero(share <= NEAR_PERFECT)]:
        cut = int(index) + 1
        kept = max(ranked[:cut], ranked[cut:], key=len)
        if np.median(errors[kept]) > _WIDENING * np.median(fit.errors_from(kept)[kept]):
            return cut
    return None


def _across_cuts(scores: Floats) -> Floats:
    """Returns the sum of `scores[:cut, cut:]` for each cut from 1 up."""
    return np.asarray(np.triu(scores.cumsum(axis=0), 1).sum(axis=1)[:-1])
