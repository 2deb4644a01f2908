"""The columns, and the plain scores that come from them."""

from dataclasses import replace

import numpy as np
import pytest

from delve_games.errors import InputError
from delve_tournament.ratings import MAX_PLAYERS, Results, fit_ratings, head_to_head, seat_scores

THREE = Results.from_matches(
    [{"a": 1, "b": 2, "c": 2}, {"b": 1, "a": 2}, {"a": 1, "d": 2}], cluster=[7, 7, 9]
)


def test_concatenating_merges_names_and_keeps_clusters_apart():
    other = Results.from_matches([{"e": 1, "a": 2}], cluster=[7])
    unseeded = replace(
        Results.from_matches([{"a": 1, "b": 2}] * 2), faults=[0, 1, 0, 0], skipped=3, seated=False
    )
    joined = Results.concatenate([THREE, other, unseeded])
    assert "".join(joined.players[player] for player in joined.player) == "abcbaadeaabab"
    assert joined.players == ("a", "b", "c", "d", "e")
    assert joined.sizes.tolist() == [3, 2, 2, 2, 2, 2]
    assert np.unique(joined.cluster, return_inverse=True)[1].tolist() == [0, 0, 1, 2, 3, 4]
    assert np.flatnonzero(joined.faults).tolist() == [10]
    assert (joined.skipped, joined.seated) == (3, False)


def test_head_takes_whole_matches_and_rates_only_those_who_played():
    assert [THREE.head(count).matches for count in (0, 2, 99)] == [0, 2, 3]
    assert THREE.head(2).cluster.tolist() == [7, 7]
    assert {line.bot for line in fit_ratings(THREE.head(2)).standings} == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"players": ("a", "b", "c", "a")}, "Two players are called 'a'"),
        ({"players": ("a", "b")}, "indices"),
        ({"players": tuple(map(str, range(MAX_PLAYERS + 1)))}, "over the limit"),
        ({"starts": [0, 3, 5, 6]}, "starts"),
        ({"starts": [0, 1, 5, 7]}, "from 2 to"),
        ({"rank": [1, 2]}, "7 rows"),
        ({"rank": [1.5] * 7}, "integers"),
        ({"cluster": [1]}, "one id for each"),
    ],
)
def test_columns_that_do_not_fit_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(THREE, **change)


def test_head_to_head_counts_every_pair_in_a_match():
    meetings = head_to_head(THREE)
    assert meetings.count.tolist() == [[0, 2, 1, 1], [2, 0, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]
    np.testing.assert_equal(meetings.score[2], [0, 0.5, np.nan, np.nan])
    assert [meetings.between("a", other) for other in "abcd"] == [None, 0.5, 1, 1]
    with pytest.raises(InputError, match="Choose from: a, b, c, d"):
        meetings.between("a", "z")


def test_a_bot_in_two_seats_does_not_meet_itself():
    results = Results(("new", "field"), [0, 3, 6], [0, 1, 1, 1, 0, 1], [1, 2, 3, 1, 2, 3])
    assert head_to_head(results).wins.tolist() == [[0, 3], [1, 0]]
    assert fit_ratings(results).standings[0].bot == "new"


def test_seats_are_scored_for_everyone_and_for_each_bot():
    scores = seat_scores(THREE)
    assert [(seat.score, seat.matches) for seat in scores.seats] == [
        (1, 3),
        (pytest.approx(0.25 / 3), 3),
        (0.25, 1),
    ]
    assert scores.of("b") == (1, 0.25, None)
    assert scores.seats[0].low == pytest.approx(0.4385, abs=1e-4)  # Wilson's, for 3 out of 3
    assert scores.seats[0].high == 1
    with pytest.raises(InputError, match="seat"):
        seat_scores(replace(THREE, seated=False))


def test_a_seats_interval_allows_for_seeds_that_favour_it():
    seeds = [{"a": 1, "b": 2}] * 4 * 60 + [{"a": 2, "b": 1}] * 4 * 40
    fresh = seat_scores(Results.from_matches(seeds)).seats[0]
    shared = seat_scores(Results.from_matches(seeds, cluster=np.arange(400) // 4)).seats[0]
    assert (fresh.low, fresh.high) == pytest.approx((0.551, 0.647), abs=0.001)  # Wilson's, for 240 out of 400
    assert (shared.low, shared.high) == pytest.approx((0.502, 0.691), abs=0.001)  # and for 60 out of 100
