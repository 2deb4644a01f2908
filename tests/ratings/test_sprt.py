"""The sequential test, and the Elo gap beside it."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.ratings import covered_at_the_stop, holds, round_scores, run_test
from delve_games.errors import InputError
from delve_tournament.ratings import EloInterval, Sprt, elo_gap

seeded = settings(derandomize=True, deadline=None, database=None)
any_counts = st.lists(st.sampled_from([0, 0, 1, 7, 300, 10**7]), min_size=2, max_size=13)
TEST = Sprt(0, 10, 0.05, 0.05)


def first_stop(test, one_round):
    for rounds in range(1, 1000):
        if (verdict := test.verdict([rounds * count for count in one_round])) != "undecided":
            return verdict, rounds
    return "undecided", None


def test_the_bounds_are_walds():
    test = Sprt(0, 5, alpha=0.05, beta=0.1)
    assert (test.lower, test.upper) == pytest.approx((math.log(0.1 / 0.95), math.log(0.9 / 0.05)))


def test_wins_and_losses_give_the_binomial_ratio():
    score = 1 / (1 + 10 ** (-10 / 400))
    assert TEST.llr([400, 600]) == pytest.approx(600 * math.log(2 * score) + 400 * math.log(2 * (1 - score)))


@pytest.mark.parametrize(
    ("one_round", "expected"),
    [
        ([0, 0, 0, 0, 1], "H1"),
        ([1, 0, 0, 0, 0], "H0"),
        ([0, 0, 1, 0, 0], "H0"),
        ([0] * 12 + [1] + [0] * 12, "H0"),
    ],
    ids=["all wins", "all losses", "identical bots", "identical bots at four seats"],
)
def test_rounds_that_are_all_alike_stop_soon_but_not_at_once(one_round, expected):
    verdict, rounds = first_stop(TEST, one_round)
    assert verdict == expected
    assert 50 < rounds < 150


def test_a_handful_of_rounds_never_decides():
    assert first_stop(Sprt(-400, 400, 0.05, 0.05), [0, 0, 1]) == ("H1", 10)
    assert (TEST.llr([0, 0, 0]), TEST.verdict([0, 0, 0])) == (0, "undecided")


@pytest.mark.parametrize(("seats", "elo1"), [(2, 80), (3, 80)])
def test_error_rates_hold(seats, elo1):
    test, rng = Sprt(0, elo1, 0.1, 0.1, against_field=seats > 2), np.random.default_rng(0)
    for gap, wrong in ((0, "H1"), (elo1, "H0")):
        assert 0.02 < np.mean([run_test(rng, test, gap, seats)[0] == wrong for _ in range(400)]) < 0.12


@pytest.mark.parametrize(("seats", "field"), [(2, 0), (3, 0), (5, 0), (3, -400), (4, 400)])
def test_the_gap_is_the_true_one_at_any_number_of_seats_and_against_any_field(seats, field):
    scores, length, field_scores = round_scores(np.random.default_rng(0), 60, seats, 20_000, field)
    gap = elo_gap(np.bincount(scores, minlength=length), seats > 2, field_scores.mean())
    assert gap.elo == pytest.approx(60, abs=5)
    assert 2 < gap.high - gap.low < (14 if field else 10)


def test_a_weak_field_does_not_hide_a_lead():
    test, rng = Sprt(0, 100, 0.05, 0.05, against_field=True), np.random.default_rng(0)
    stops = [run_test(rng, test, 100, 3, field=-300) for _ in range(100)]
    assert np.mean([verdict == "H0" for verdict, *_ in stops]) < 0.1
    assert np.mean([holds(test.gap(counts, score), 100) for _, counts, score in stops]) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("gap", [0, 10])
def test_the_interval_covers_the_gap_where_the_test_stops_and_a_fixed_one_does_not(gap):
    widened, fixed = covered_at_the_stop(np.random.default_rng(0), Sprt(0, 20, 0.05, 0.05), gap, 2000)
    assert fixed < 0.95 <= widened < 0.995


def test_a_large_sample_has_the_normal_interval():
    gap = elo_gap([3000, 4000, 3000])
    margin = 1.96 * math.sqrt(0.15 / 10_000) * 4 * 400 / math.log(10)
    assert (gap.low, gap.elo, gap.high) == pytest.approx((-margin, 0, margin), abs=0.01)


def test_a_perfect_score_is_a_bound():
    won, lost = elo_gap([0, 0, 200]), elo_gap([200, 0, 0])
    assert (won.high, lost.low) == (None, None)
    assert 600 < won.low < won.elo
    assert lost.high == pytest.approx(-won.low)
    assert elo_gap([0, 0, 0]) == EloInterval(0, None, None)


@seeded
@given(any_counts, st.booleans())
def test_any_counts_give_a_finite_gap_inside_its_interval(counts, against_field):
    gap = elo_gap(counts, against_field)
    assert math.isfinite(gap.elo)
    assert gap.low is None or -math.inf < gap.low < gap.elo
    assert gap.high is None or gap.elo < gap.high < math.inf


@seeded
@given(any_counts, st.integers(-1000, 1000), st.integers(1, 1000))
def test_swapping_the_bots_mirrors_the_ratio_and_a_win_never_lowers_it(counts, elo0, width):
    test, mirrored = Sprt(elo0, elo0 + width, 0.05, 0.05), Sprt(-elo0 - width, -elo0, 0.05, 0.05)
    assert test.llr(counts) == pytest.approx(-mirrored.llr(counts[::-1]), rel=1e-6, abs=1e-4)
    assert test.llr([*counts[:-1], counts[-1] + 1]) > test.llr(counts) - 0.05


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ((5, 5, 0.05, 0.05), "less than elo1"),
        ((math.nan, 5, 0.05, 0.05), "elo0"),
        ((0, 1e9, 0.05, 0.05), "elo1"),
        ((0, 5, 0, 0.05), "alpha"),
        ((0, 5, 0.05, 0.95), "beta"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(InputError, match=message):
        Sprt(*parameters)


@pytest.mark.parametrize("counts", [[], [3], [1, -1, 2], [1, math.nan], [1, math.inf], [0.5, 2]])
def test_bad_counts_are_refused(counts):
    with pytest.raises(InputError, match="counts"):
        TEST.llr(counts)
