"""Errors when matches share seeds."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ratings import covered, round_robin
from delve_tournament.ratings import Results, fit_ratings


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "rounds", "favours"), [(2, 30, "bot"), (2, 30, "seat"), (4, 60, "bot")])
def test_intervals_cover_the_truth_where_the_models_own_do_not(seats, rounds, favours):
    rng = np.random.default_rng(0)
    runs = [round_robin(rng, seats, rounds, favours) for _ in range(400)]
    assert 0.93 <= np.mean([covered(results) for results in runs]) <= 0.97
    assert not 0.93 <= np.mean([covered(replace(results, cluster=None)) for results in runs]) <= 0.97


def test_too_few_seeds_or_unshared_seeds_use_the_models_errors():
    few = round_robin(np.random.default_rng(0), 4, 29, "bot")
    for results in (few, replace(few, cluster=np.arange(few.matches))):
        assert fit_ratings(results) == fit_ratings(replace(few, cluster=None))
    assert fit_ratings(round_robin(np.random.default_rng(0), 4, 30, "bot")).clustered


def test_playing_each_match_twice_on_its_seed_adds_no_certainty():
    once = replace(round_robin(np.random.default_rng(0), 2, 200, "bot"), cluster=None)
    once = replace(once, rank=np.random.default_rng(1).permuted(once.rank.reshape(-1, 2), axis=1).ravel())
    twice = replace(Results.concatenate([once, once]), cluster=np.tile(np.arange(once.matches), 2))
    assert fit_ratings(twice)["0"].error == pytest.approx(fit_ratings(once)["0"].error, rel=0.02)


def test_a_small_group_does_not_change_how_anothers_errors_are_found():
    large = round_robin(np.random.default_rng(0), 2, 30, "bot")
    small = Results.from_matches([{"x": 1, "y": 2}, {"y": 1, "x": 2}], cluster=[0, 0])
    together = fit_ratings(Results.concatenate([large, small]))
    for line in fit_ratings(large).standings + fit_ratings(small).standings:
        assert together[line.bot].error == pytest.approx(line.error)


def test_twins_who_split_every_seed_get_a_small_error_but_not_none():
    results = Results.from_matches([{"a": 1, "b": 2}, {"b": 1, "a": 2}] * 100, cluster=np.arange(200) // 2)
    line = fit_ratings(results, prior=0)["a"]
    assert 0 < line.error < 2
    assert not line.distinguishable
