"""The fit against its definition, and what holds for any results."""

import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from delve_tournament.ratings import Results, fit_ratings, likelihood
from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.ratings.order import FEW_MATCHES

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
any_match = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 4), min_size=2, max_size=5)
any_matches = st.lists(any_match, min_size=1, max_size=12)


def by_definition(matches, strength, edge):
    """Lists every order that a match's ranks allow, and averages their log-likelihoods."""
    total = 0.0
    for match in matches:
        odds = {bot: math.exp(strength[bot] + edge * (seat == 0)) for seat, bot in enumerate(match)}
        orders = [
            order for order in itertools.permutations(match) if list(order) == sorted(order, key=match.get)
        ]
        for order in orders:
            for place, bot in enumerate(order):
                total += math.log(odds[bot] / sum(odds[rest] for rest in order[place:])) / len(orders)
    return total


@settings(seeded, max_examples=30)
@given(any_matches)
def test_the_fit_is_the_top_of_the_likelihood_as_defined(matches):
    for one, other in itertools.pairwise("abcdef"):  # draws both ways round keep every estimate finite
        matches = [*matches, {one: 1, other: 1}, {other: 1, one: 1}]
    ratings = fit_ratings(Results.from_matches(matches), prior=0, advantage=True)
    strength = {line.bot: (line.elo - 1500) / ELO_PER_LOGIT for line in ratings.standings}
    edge = ratings.advantage.elo / ELO_PER_LOGIT
    top = by_definition(matches, strength, edge)
    for nudge in (-1e-4, 1e-4):
        assert by_definition(matches, strength, edge + nudge) < top
        for bot in strength:
            assert by_definition(matches, strength | {bot: strength[bot] + nudge}, edge) < top


@pytest.mark.slow
@seeded
@given(any_matches, st.sampled_from([0, 1e-6, 1, 1000]), st.booleans(), st.sampled_from([1, 500]))
def test_any_results_give_sound_ratings(matches, prior, advantage, repeats):
    results = Results.from_matches(matches * repeats)
    results = replace(results, cluster=np.arange(results.matches) // len(matches))
    ratings = fit_ratings(results, prior=prior, advantage=advantage)
    json.dumps(ratings.to_json(), allow_nan=False)
    for bots in ratings.groups:
        lines = [ratings[bot] for bot in bots]
        for place, line in enumerate(lines):
            if line.high is not None and line.matches >= FEW_MATCHES:  # Only a provisional bot is moved down.
                assert all(above.elo >= line.elo - 1e-5 for above in lines[:place])
        centre = [s.elo for s in lines if s.error is None or not s.is_bound] or [s.elo for s in lines]
        assert np.mean(centre) == pytest.approx(1500)
    for line in ratings.standings:
        assert line.low is None or line.low < line.elo
        assert line.high is None or line.elo < line.high
        assert line.score > 0 or line.low is None
        assert line.score < 1 or line.high is None


@pytest.mark.slow
@seeded
@given(any_matches, st.data())
def test_the_order_of_matches_and_of_seats_changes_nothing(matches, data):
    shuffled = [dict(reversed(match.items())) for match in data.draw(st.permutations(matches))]
    one, other = (fit_ratings(Results.from_matches(order)) for order in (matches, shuffled))
    assert one.groups == other.groups
    for line, twin in zip(one.standings, other.standings, strict=True):
        assert [line.elo, line.low, line.high] == pytest.approx([twin.elo, twin.low, twin.high], abs=1e-4)


def test_a_long_tie_is_close_to_the_exact_average():
    rng = np.random.default_rng(1)
    places = np.argsort(np.argsort(-(np.linspace(1, -1, 12) + rng.gumbel(size=(200, 12)))))
    results = Results.from_matches(
        dict(zip("abcdefghijkl", np.minimum(row, 3), strict=True)) for row in places
    )
    order = np.argsort(places)
    subsets = np.array(list(itertools.product([0, 1], repeat=9))[1:])
    shares = np.array([1 / math.comb(9, size) for size in subsets.sum(axis=1)])

    def loss(strength):
        """Three players are picked in turn. The other nine tie, so each subset of them may be left."""
        odds = np.exp(strength[order])
        picks = sum(np.log(odds[:, place:].sum(axis=1)) for place in range(3))
        return np.mean(picks + np.log(odds[:, 3:] @ subsets.T) @ shares) - strength.sum()

    exact = optimize.minimize(loss, np.zeros(12)).x * ELO_PER_LOGIT
    ratings = fit_ratings(results, prior=0)
    approximate = [ratings[bot].elo - 1500 for bot in "abcdefghijkl"]
    assert likelihood.MAX_EXACT_TIE < 9
    assert approximate == pytest.approx(exact - exact.mean(), abs=11)


def test_a_large_field_recovers_its_true_strengths():
    rng = np.random.default_rng(2)
    truth = rng.normal(0, 200, 200)
    first = rng.integers(200, size=200_000)
    player = np.column_stack([first, (first + rng.integers(1, 200, len(first))) % 200])
    rank = np.argsort(-(truth[player] / ELO_PER_LOGIT + rng.gumbel(size=player.shape)))
    results = Results(
        tuple(map(str, range(200))), np.arange(0, player.size + 1, 2), player.ravel(), rank.ravel()
    )
    misses = [
        (line.elo - 1500 - (truth[int(line.bot)] - truth.mean())) / line.error
        for line in fit_ratings(results).standings
    ]
    assert 0.85 < np.sqrt(np.mean(np.square(misses))) < 1.15
