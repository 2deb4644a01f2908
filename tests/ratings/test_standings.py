"""Scripted results whose ratings are known."""

import doctest
import json
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import delve_tournament.ratings
from delve_games.errors import InputError
from delve_tournament.ratings import Results, fit_ratings


def games(first, second, wins, losses, draws=0):
    """Games in which `first` always has the first seat."""
    return [{first: 1, second: 2}] * wins + [{first: 2, second: 1}] * losses + [{first: 1, second: 1}] * draws


def rate(matches, **options):
    ratings = fit_ratings(Results.from_matches(matches), **options)
    json.dumps(ratings.to_json(), allow_nan=False)
    return ratings


def numbers(line):
    return [line.elo, line.low, line.high, line.error]


RIVALS = games("mcts", "greedy", 130, 70)


def test_two_players_get_the_textbook_gap_and_error():
    ratings = rate(games("a", "b", 75, 25), prior=0)
    gap, error = 400 * math.log10(3), 400 / math.log(10) / math.sqrt(100 * 0.75 * 0.25)
    assert [ratings["a"].elo, ratings["b"].elo] == pytest.approx([1500 + gap / 2, 1500 - gap / 2])
    assert ratings["a"].high - ratings["a"].low == pytest.approx(1.96 * error, rel=1e-4)
    assert ratings.notes == ()


def test_a_draw_is_half_a_win():
    with_draws, without = rate(games("a", "b", 50, 10, draws=40)), rate(games("a", "b", 70, 30))
    assert numbers(with_draws["a"]) == pytest.approx(numbers(without["a"]))


def test_the_prior_is_virtual_draws():
    assert numbers(rate(games("a", "b", 6, 2), prior=3)["a"]) == pytest.approx(
        numbers(rate(games("a", "b", 6, 2, draws=3), prior=0)["a"])
    )


@pytest.mark.parametrize("prior", [0, 1e-9, 1, 10])
@pytest.mark.parametrize("wins", [1, 200, 20_000])
def test_a_perfect_score_is_a_finite_one_sided_bound(wins, prior):
    ratings = rate(games("a", "b", wins, 0), prior=prior)
    winner, loser = ratings.standings
    assert (winner.bot, winner.high, loser.low) == ("a", None, None)
    assert winner.low < winner.elo
    assert loser.elo < loser.high
    assert winner.elo + loser.elo == pytest.approx(3000)
    assert winner.distinguishable == (wins > 1)
    assert "lower bound is given for a" in ratings.notes[0]
    assert "upper bound is given for b" in ratings.notes[1]


def test_a_bound_is_no_bolder_than_the_exact_binomial_one():
    bound = rate(games("a", "b", 200, 0), anchor=("b", 0))["a"].low
    score = 0.025 ** (1 / 200)
    assert 400 < bound < 400 * math.log10(score / (1 - score))


def test_all_draws_give_equal_ratings_that_cannot_be_told_apart():
    ratings = rate(games("b", "a", 0, 0, draws=50), prior=0)
    assert [(line.bot, line.elo) for line in ratings.standings] == [("a", 1500), ("b", 1500)]
    assert ratings["a"].low < 1490
    assert ratings["a"].better_than_next == pytest.approx(0.5)
    assert ratings.notes == ("These results cannot tell a from b.",)


@pytest.mark.parametrize("prior", [0, 1])
def test_a_perfect_loser_changes_nothing_for_the_others(prior):
    alone = rate(RIVALS, prior=prior)
    joined = rate(RIVALS + games("mcts", "random", 200, 0) + games("greedy", "random", 200, 0), prior=prior)
    for bot in ("mcts", "greedy"):
        assert numbers(joined[bot]) == pytest.approx(numbers(alone[bot]))
    assert joined["random"].low is None
    assert joined["random"].elo < joined["random"].high < joined["greedy"].low


def test_a_perfect_loser_in_the_same_matches_changes_nothing_for_the_others():
    joined = rate([match | {"random": 3} for match in RIVALS])
    assert numbers(joined["mcts"]) == pytest.approx(numbers(rate(RIVALS)["mcts"]))


@pytest.mark.parametrize(("score", "open_end"), [((199, 1), "low"), ((1, 199), "high")])
def test_a_near_perfect_score_is_a_bound_and_does_not_widen_the_others(score, open_end):
    joined = rate(RIVALS + games("mcts", "odd", *score) + games("greedy", "odd", *score))
    assert joined["mcts"].error <= rate(RIVALS)["mcts"].error
    assert joined["mcts"].elo + joined["greedy"].elo == pytest.approx(3000)
    assert getattr(joined["odd"], open_end) is None


def test_two_near_perfect_losers_who_beat_each_other_do_not_widen_the_others():
    upsets = games("greedy", "random", 199, 1) + games("mcts", "worse", 199, 1)
    joined = rate(RIVALS + upsets + games("random", "worse", 110, 90))
    assert joined["mcts"].error <= rate(RIVALS)["mcts"].error
    assert [line.is_bound for line in joined.standings] == [False, False, True, True]


@pytest.mark.filterwarnings("error")
def test_the_centre_may_be_bots_who_met_only_a_near_perfect_one():
    gauntlet = [match for bot in "abc" for match in games("host", bot, 2000, 40)]
    ratings = rate(gauntlet + games("star", "host", 30, 1))
    assert [line.bot for line in ratings.standings if line.is_bound] == ["star", "host"]


def test_a_merely_weak_bot_keeps_its_interval():
    ratings = rate(RIVALS + games("mcts", "weak", 190, 10) + games("greedy", "weak", 180, 20))
    assert not any(line.is_bound for line in ratings.standings)
    assert np.mean([line.elo for line in ratings.standings]) == pytest.approx(1500)


def test_a_pair_that_never_beat_the_rest_are_bounds_though_neither_score_is_perfect():
    ratings = rate(RIVALS + games("x", "y", 30, 10) + games("greedy", "x", 50, 0), prior=0)
    assert [line.low is None for line in ratings.standings] == [False, False, True, True]
    assert ratings["x"].elo - ratings["y"].elo == pytest.approx(400 * math.log10(3))
    assert ratings["x"].distinguishable


def test_a_bot_that_only_beat_a_perfect_loser_has_no_interval():
    ratings = rate(RIVALS + games("greedy", "random", 400, 0) + games("stranger", "random", 1, 0))
    assert (ratings["stranger"].low, ratings["stranger"].high) == (None, None)
    assert (ratings["greedy"].better_than_next, ratings["greedy"].distinguishable) == (None, False)
    assert any("No interval is given for stranger" in note for note in ratings.notes)


def test_groups_that_never_met_are_named_and_do_not_move_each_other():
    others = games("x", "y", 9, 1) + games("y", "z", 5, 0)
    together = rate(RIVALS + others)
    assert together.groups == (("x", "y", "z"), ("mcts", "greedy"))
    assert "never met" in together.notes[0]
    assert "(x, y and z) and (mcts and greedy)" in together.notes[0]
    for line in rate(RIVALS).standings + rate(others).standings:
        assert numbers(together[line.bot]) == pytest.approx(numbers(line))
        assert line.bot in together.groups[together[line.bot].group]
    assert together["z"].better_than_next is None


def test_an_anchor_is_held_exactly_and_moves_no_gap():
    free, held = rate(RIVALS), rate(RIVALS, anchor=("greedy", 1234.567))
    assert numbers(held["greedy"]) == [1234.567, 1234.567, 1234.567, 0]
    assert held["mcts"].elo - 1234.567 == pytest.approx(free["mcts"].elo - free["greedy"].elo)
    assert held["mcts"].error == pytest.approx(2 * free["mcts"].error)


def test_a_perfect_loser_as_anchor_makes_the_others_bounds():
    ratings = rate(RIVALS + games("greedy", "random", 200, 0), anchor=("random", 0))
    assert ratings["random"].elo == 0
    assert ratings["mcts"].high is None
    assert ratings["mcts"].distinguishable
    assert "the anchor (random)" in ratings.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"anchor": ("gredy", 0)}, "Did you mean 'greedy'"),
        ({"anchor": ("greedy", math.nan)}, "anchor's rating"),
        ({"prior": -1}, "prior"),
        ({"prior": math.nan}, "prior"),
        ({"prior": math.inf}, "prior"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        rate(RIVALS, **options)


def test_no_matches_is_an_error():
    with pytest.raises(InputError, match="no finished matches"):
        rate([])


def test_the_first_seats_edge_is_told_from_strength():
    # Odds of 6 with the edge and 1.5 against it: strength is worth 3, and the seat 2.
    ratings = rate(games("a", "b", 600, 100) + games("b", "a", 40, 60), prior=0, advantage=True)
    assert ratings.advantage.elo == pytest.approx(400 * math.log10(2))
    assert ratings.advantage.low < ratings.advantage.elo < ratings.advantage.high
    assert ratings["a"].elo - ratings["b"].elo == pytest.approx(400 * math.log10(3))


def test_the_edge_shows_round_a_ring_in_which_no_pair_changes_seats():
    ring = games("a", "b", 20, 10) + games("b", "c", 20, 10) + games("c", "a", 20, 10)
    assert rate(ring, prior=0, advantage=True).advantage.elo == pytest.approx(400 * math.log10(2))


def test_the_edge_is_left_out_when_seats_never_change():
    ratings = rate(RIVALS, prior=0, advantage=True)
    assert ratings.advantage is None
    assert "edge is left out" in ratings.notes[0]


@pytest.mark.parametrize(("score", "open_end", "sign"), [((100, 0), "high", 1), ((0, 100), "low", -1)])
def test_a_seat_that_decides_every_game_is_a_bound(score, open_end, sign):
    ratings = rate(games("a", "b", *score) + games("b", "a", *score), prior=0, advantage=True)
    assert getattr(ratings.advantage, open_end) is None
    assert sign * ratings.advantage.elo > 400
    assert ratings["a"].elo == pytest.approx(1500)


def test_the_edge_needs_seats():
    with pytest.raises(InputError, match="seat"):
        fit_ratings(replace(Results.from_matches(RIVALS), seated=False), advantage=True)


def test_json_has_the_totals():
    results = Results.from_matches([{"a": 1, "b": 2, "c": 2}, {"c": 1, "a": 2}])
    printed = fit_ratings(replace(results, faults=[0, 1, 0, 0, 0], skipped=2)).to_json()
    assert json.loads(json.dumps(printed)) == printed
    assert (printed["matches"], printed["skipped"]) == (2, 2)
    assert {
        line["bot"]: (line["matches"], line["score"], line["faults"]) for line in printed["standings"]
    } == {
        "a": (2, 0.5, 0),
        "b": (1, 0.25, 1),
        "c": (2, 0.625, 0),
    }
    assert "Skipped 2 unfinished matches." in printed["notes"]


def test_names_that_look_alike_are_kept_apart_and_pointed_out():
    ratings = rate(games("New York", "new\u00a0york", 60, 20))
    assert len(ratings.standings) == 2
    assert "look alike" in ratings.notes[0]


def test_the_packages_example_runs():
    assert tuple(doctest.testmod(delve_tournament.ratings)) == (0, 2)


def test_importing_loads_no_heavy_library():
    code = "import sys, delve_tournament.ratings; print({'scipy', 'numba', 'ray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
