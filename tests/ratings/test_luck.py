"""Ratings and the sequential test, on scores with the luck taken out."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_tournament.ratings import Moments, Results, Sprt, elo_gap, fit_ratings
from delve_tournament.ratings.elo import ELO_PER_LOGIT, expected_score
from delve_tournament.ratings.scores import row_scores

ELO = {"a": 1560.0, "b": 1500.0, "c": 1440.0}


def simulate(seed, matches, seats=2, explained=0.7, elo=ELO, edge=0.0):
    """The measured luck is a share of each score's distance from its expectation."""
    dice = np.random.default_rng(seed)
    player = dice.permuted(np.tile(np.arange(len(elo)), (matches, 1)), axis=1)[:, :seats]
    strength = (np.array([*elo.values()])[player] + edge * (np.arange(seats) == 0)) / ELO_PER_LOGIT
    rank = np.argsort(np.argsort(-(strength + dice.gumbel(size=player.shape))))
    results = Results(tuple(elo), np.arange(0, player.size + 1, seats), player.ravel(), rank.ravel())
    chances = 1 / (1 + np.exp(strength[:, None, :] - strength[:, :, None]))
    expected = (chances.sum(axis=2) - 0.5).ravel() / (seats - 1)
    return replace(results, luck=explained * (row_scores(results) - expected))


@pytest.mark.parametrize("seats", [2, 3])
def test_with_all_the_luck_out_the_ratings_and_the_edge_are_the_truth(seats):
    ratings = fit_ratings(simulate(0, 300, seats, explained=1, edge=40), advantage=True)
    assert {line.bot: line.elo for line in ratings.standings} == pytest.approx(ELO)
    assert ratings.advantage.elo == pytest.approx(40)
    assert (
        ratings["a"].raw.elo
        == fit_ratings(replace(simulate(0, 300, seats, edge=40), luck=None), advantage=True)["a"].elo
    )


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 3])
def test_the_intervals_cover_the_truth_and_the_saving_is_what_it_should_be(seats):
    fits = [fit_ratings(simulate(seed, 600, seats)) for seed in range(300)]
    covered = [line.low <= ELO[line.bot] <= line.high for ratings in fits for line in ratings.standings]
    assert 0.93 <= np.mean(covered) <= 0.97
    assert np.mean([ratings.variance_saved for ratings in fits]) == pytest.approx(1 / 0.3**2, rel=0.15)


def test_a_bot_that_never_scores_stays_a_bound_and_its_luck_moves_nobody():
    results = simulate(1, 800, elo={**ELO, "hopeless": -9000.0})
    against_it = np.bincount(results.match, results.player == 3)[results.match] > 0
    noisy = replace(results, luck=results.luck + against_it * np.where(results.player == 0, 5.0, 0.0))
    calm, shaken = fit_ratings(results), fit_ratings(noisy)
    assert (shaken["hopeless"].low, shaken["a"].elo) == (None, pytest.approx(calm["a"].elo))
    assert calm.variance_saved > 5


@pytest.mark.parametrize(("matches", "explained"), [(20, 0.7), (600, -1.0), (600, 400.0)])
def test_the_luck_stays_in_with_few_seeds_or_where_it_only_adds_noise(matches, explained):
    results = simulate(2, matches, explained=explained)
    ratings, raw = fit_ratings(results), fit_ratings(replace(results, luck=None))
    assert (ratings.variance_saved, ratings["a"].elo, ratings["a"].low) == (None, raw["a"].elo, raw["a"].low)
    assert any("luck is left in" in note for note in ratings.notes)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(-2, 3), min_size=1, max_size=40))
def test_moments_are_the_mean_and_the_spread_and_give_a_finite_gap(scores):
    seen = Moments()
    for score in scores:
        seen = seen.plus(score)
    assert (seen.mean, seen.squares) == pytest.approx(
        (np.mean(scores), np.var(scores) * len(scores)), abs=1e-9
    )
    gap = elo_gap(seen)
    assert (gap.low or -np.inf) <= gap.elo <= (gap.high or np.inf)
    assert np.isfinite([gap.elo, Sprt(0, 10, 0.05, 0.05).llr(seen)]).all()


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "wrong"), [(0, "H1"), (20, "H0")])
def test_the_sequential_test_keeps_its_error_rates_on_heavy_tailed_scores(gap, wrong):
    test, dice, verdicts = Sprt(0, 20, 0.05, 0.05), np.random.default_rng(gap), []
    for _ in range(1000):
        seen = Moments()
        while (verdict := test.verdict(seen)) == "undecided":
            seen = seen.plus(expected_score(gap) + 0.08 * dice.standard_t(4))
        verdicts.append(verdict)
    assert 0.01 < verdicts.count(wrong) / 1000 < 0.06
