"""Finds the strengths that make the results most likely, and their covariance.

Only the gaps within a tier have a finite estimate, so the fit has two steps. The first fits each tier on the
comparisons inside it, which is the limit that the full likelihood tends to. The second moves whole tiers
into place, with a prior. So a bot that never scores changes nothing for the others.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from delve_games.errors import DelveError
from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.ratings.evidence import Links
from delve_tournament.ratings.likelihood import (
    Rankings,
    collect_rankings,
    derivatives,
    gradient_covariance,
    virtual_draws,
)
from delve_tournament.ratings.results import Bools, Floats, Ints, Results
from delve_tournament.ratings.scores import HeadToHead
from delve_tournament.ratings.seeds import SharedSeeds

DEFAULT_PRIOR = 1.0  # virtual draws for each bot

_MAX_ITERATIONS = 200
_MAX_STRETCH = 4.0  # logits that one step may add to the gap between two bots that met
_TOLERANCE = 1e-7  # logits


@dataclass(frozen=True, eq=False)
class Fit:
    """Each player's Elo and then the first seat's edge, with their covariance. Only gaps mean anything."""

    elo: Floats
    covariance: Floats

    def errors_from(self, centre: Ints) -> Floats:
        """Returns the standard error of each player's distance from the mean of the players in `centre`."""
        with_centre = self.covariance[:-1, centre].mean(axis=1)
        variance: Floats = self.covariance.diagonal()[:-1] - 2 * with_centre + with_centre[centre].mean()
        return np.sqrt(np.maximum(variance, 0.0))

    def errors_of_gaps(self, ones: Ints, others: Ints) -> Floats:
        """Returns the standard error of the difference within each pair of players."""
        own = self.covariance.diagonal()
        variance: Floats = own[ones] + own[others] - 2 * self.covariance[ones, others]
        return np.sqrt(np.maximum(variance, 0.0))


def fit_strengths(
    results: Results,
    meetings: HeadToHead,
    links: Links,
    seeds: SharedSeeds | None,
    *,
    prior: float,
    edge: bool,
    anchors: Mapping[int, float],
    counts: Ints | None = None,
) -> Fit:
    """Returns the most likely strengths at which the gaps between the `anchors` are those given.

    With `edge` and no prior, the edge must be bounded both ways.
    """
    count = len(results.players)
    everyone = np.arange(count)
    match = results.match
    order = np.lexsort((results.rank, match))
    player, rank = results.player[order], results.rank[order]
    entrant = player + count * (results.seat[order] == 0) if edge else player
    same_tier = links.tier[:, None] == links.tier
    met = np.argwhere(meetings.count > 0)

    within = collect_rankings(entrant, rank, match, links.tier[player], counts)
    within.append(_prior_draws(meetings.count * same_tier, prior))
    if edge:
        within.append(virtual_draws(np.array([[count, 0]]), np.array([prior])))
    start, leader = np.zeros(count + 1), np.arange(count + 1)
    if anchors:  # They start at their gaps, and move as one.
        held, elo = list(anchors), np.array(list(anchors.values()))
        start[held], leader[held] = (elo - elo.mean()) / ELO_PER_LOGIT, min(held)
    # The likelihood sees only differences, so the first member of each tier stays where it starts.
    free = np.append((links.tier != everyone) & (leader[:-1] == everyone), edge)
    moves = (leader[:, None] == np.flatnonzero(free)).astype(np.float64)
    strength, information = _maximise(within, start, moves, met)
    covariance = _inverse_along(moves, information)
    if seeds is not None:
        covariance = covariance @ gradient_covariance(within, strength, seeds) @ covariance

    loose_tiers = everyone[(links.tier == everyone) & (links.group != everyone)]
    if len(loose_tiers):
        across = collect_rankings(entrant, rank, match, links.group[player], counts)
        across.append(_prior_draws(meetings.count, max(prior, DEFAULT_PRIOR), among=~same_tier))
        moves = (np.append(links.tier, -1)[:, None] == loose_tiers).astype(np.float64)
        strength, information = _maximise(across, strength, moves, met)
        placement = _inverse_along(moves, information)
        # A tier is placed against the estimates of the first step, so it inherits their errors.
        inherited = np.eye(count + 1) - placement @ information
        covariance = inherited @ covariance @ inherited.T + placement
    return Fit(strength * ELO_PER_LOGIT, covariance * ELO_PER_LOGIT**2)


def _prior_draws(met: Ints, prior: float, *, among: Bools | None = None) -> Rankings:
    """Shares out each player's virtual draws among its opponents, by how often they met."""
    share = met / np.maximum(met.sum(axis=1, keepdims=True), 1)
    weight = np.triu(share + share.T) * (prior / 2)
    if among is not None:
        weight *= among
    return virtual_draws(np.argwhere(weight > 0), weight[weight > 0])


def _maximise(rankings: Sequence[Rankings], start: Floats, moves: Floats, met: Ints) -> tuple[Floats, Floats]:
    """Returns the best point that the columns of `moves` lead to from `start`, and the information there.

    The likelihood is concave, so Newton's method finds it, given steps that are short and go uphill.
    """
    point, here = start, derivatives(rankings, start)
    for _ in range(_MAX_ITERATIONS):
        step = moves @ np.linalg.solve(moves.T @ here.information @ moves, moves.T @ here.gradient)
        if np.abs(step).max() < _TOLERANCE:
            return point + step, here.information
        stretch = np.abs(step[met[:, 0]] - step[met[:, 1]]).max(initial=0) + abs(step[-1])
        step *= _MAX_STRETCH / max(stretch, _MAX_STRETCH)
        rounding = 1e-11 * (1 + abs(here.value))
        while (there := derivatives(rankings, point + step)).value < here.value - rounding:
            step /= 2
        point, here = point + step, there
    raise DelveError("The ratings did not converge. Try a larger prior.")


def _inverse_along(moves: Floats, information: Floats) -> Floats:
    return moves @ np.linalg.solve(moves.T @ information @ moves, moves.T)
