"""Results that say little, and several anchors."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.ratings import round_robin
from delve_games.errors import InputError
from delve_tournament.ratings import Results, fit_ratings, read_results_csv, seat_scores
from tests.ratings.test_luck import simulate
from tests.ratings.test_standings import RIVALS, games, rate
from tests.support import delve

CASES = Path(__file__).with_name("cases")
CLUB = games("Champ", "Second", 15, 5) + games("Champ", "Third", 18, 2) + games("Second", "Third", 15, 5)


def order(ratings):
    return [line.bot for line in ratings.standings]


@pytest.mark.parametrize("anchor", [None, ("Newcomer", 0), ("Junior", 0)])
def test_one_win_does_not_put_a_newcomer_above_a_champion(anchor):
    ratings = fit_ratings(read_results_csv(CASES / "one-win-on-top.csv"), anchor=anchor)
    assert order(ratings) == ["Champ", "Second", "Third", "Newcomer", "Visitor", "Junior"]
    assert any("Too little is known of Newcomer and Visitor" in note for note in ratings.notes)


@pytest.mark.parametrize(
    ("results", "leads"),
    [
        (games("new", "Second", 1, 0), False),
        (games("new", "Third", 12, 0), False),
        (games("new", "Second", 3, 0, draws=1), False),
        (games("new", "Champ", 1, 0), True),
        (games("new", "Second", 300, 0), True),
    ],
)
def test_a_newcomer_leads_only_if_its_results_show_that_it_should(results, leads):
    ratings = rate(CLUB + results)
    assert ratings["new"].elo > ratings["Champ"].elo
    assert order(ratings)[0] == ("new" if leads else "Champ")


def test_a_bot_between_two_bounds_has_no_interval_and_a_note_says_why():
    results = read_results_csv(CASES / "zero-width-interval.csv")
    ratings = fit_ratings(results)
    assert order(ratings) == ["Ada", "Ben", "Cleo"]
    assert (ratings["Ben"].low, ratings["Ben"].high, ratings["Ben"].error) == (None, None, None)
    assert "No interval is given for Ben" in ratings.notes[0]
    assert fit_ratings(results, anchor=("Ben", 1500))["Ben"].low == 1500


@pytest.mark.slow
def test_every_anchor_flag_is_held():
    words = ["rate", CASES / "two-anchors.csv", "--json", "--anchor=A=2000"]
    standings = json.loads(delve(*words, "--anchor=B=1900").stdout)["standings"]
    assert [(line["bot"], line["elo"]) for line in standings] == [("A", 2000), ("B", 1900)]
    assert "two ratings" in delve(*words, "--anchor=A=1900", status=2).stderr


@pytest.mark.parametrize("name", ["0 first by name", "z last by name"])
def test_the_others_are_fitted_to_all_the_anchors(name):
    ratings = rate(
        RIVALS + games(name, "mcts", 5, 5) + games(name, "greedy", 5, 5), anchor={"mcts": 1, "greedy": 401}
    )
    assert order(ratings) == ["greedy", name, "mcts"]
    assert ratings[name].elo == pytest.approx(201)


def test_anchors_put_groups_that_never_met_on_one_scale():
    ratings = rate(RIVALS + games("x", "y", 75, 25), anchor={"greedy": 1000, "y": 2000}, prior=0)
    assert ratings.groups == (("x", "y", "mcts", "greedy"),)
    assert [ratings["x"].elo, ratings["mcts"].elo] == pytest.approx([2190.85, 1107.54], abs=0.01)


def test_anchors_hold_when_the_luck_is_taken_out():
    results = simulate(0, 300, explained=1)
    ratings = fit_ratings(results, anchor={"a": 1060, "c": 940})
    assert ratings.variance_saved
    assert [line.elo for line in ratings.standings] == pytest.approx([1060, 1000, 940])
    assert fit_ratings(results, anchor={"a": 3, "b": 2, "c": 1})["b"].elo == 2


def test_anchors_may_be_far_apart_up_to_a_limit():
    assert 0 < rate(CLUB, anchor={"Champ": 4000, "Third": 0})["Second"].elo < 4000
    with pytest.raises(InputError, match="at most 4,000 Elo apart"):
        rate(CLUB, anchor={"Champ": 4001, "Third": 0})


def with_plays(matches, plays):
    return replace(Results.from_matches(matches), play=np.array(plays))


def test_a_few_games_played_over_and_over_give_no_interval():
    results = with_plays([{"a": 1, "b": 2}, {"b": 1, "a": 2}] * 102, [7, 8] * 102)
    ratings = fit_ratings(results, advantage=True)
    assert {(s.low, s.high, s.error, s.better_than_next) for s in ratings.standings} == {(None,) * 4}
    assert (ratings.advantage.low, ratings.advantage.high) == (None, None)
    assert "204 matches only repeat 2 distinct games" in ratings.notes[0]
    assert {(seat.low, seat.high) for seat in seat_scores(results).seats} == {(0, 1)}


def test_only_the_bots_that_repeat_lose_their_intervals():
    matches = games("a", "b", 50, 0) + games("a", "c", 30, 20) + games("b", "c", 25, 25)
    ratings = fit_ratings(with_plays(matches, [0] * 50 + [*range(1, 101)]))
    assert {line.bot for line in ratings.standings if not line.is_bound} == {"c"}
    assert ratings.repeats.bots == ("a", "b")


def test_the_same_moves_are_no_repeat_if_chance_or_a_fault_ended_them():
    assert fit_ratings(with_plays(games("a", "b", 60, 40), [0] * 100)).repeats is None
    crashed = replace(with_plays(games("a", "b", 100, 0), [0] * 100), faults=[False, True] * 100)
    assert fit_ratings(crashed).repeats is None


def test_the_ratings_of_a_test_that_stopped_itself_have_wider_intervals():
    results = round_robin(np.random.default_rng(0), 2, 30, "bot")
    line = fit_ratings(replace(results, sequential=True))["0"]
    assert line.high - line.elo == pytest.approx(2.6 * fit_ratings(results)["0"].error)
