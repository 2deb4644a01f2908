"""Several results files rated together, and the columns that a run adds to its file."""

from pathlib import Path

import pytest

from delve_games.errors import InputError
from delve_tournament import rate

HEADER = "match,seat,player,rank,points,fault,round,deal,play,setup,program,role,withdrawn,sequential\n"


def run_file(path, plays, setup="tiny-1", program="h1"):
    """In each round, a wins if the play is even."""
    rows = (
        f"{at},0,a,{1 + play % 2},0,,{at},{at},p{play:012x},{setup},{program},,,\n"
        f"{at},1,b,{2 - play % 2},0,,{at},{at},p{play:012x},{setup},h2,,,\n"
        for at, play in enumerate(plays, 1)
    )
    path.write_text(HEADER + "".join(rows))
    return path


def test_the_stored_sample_of_a_runs_file_keeps_its_seeds_and_roles():
    ratings = rate(Path(__file__).parents[1] / "formats" / "samples" / "results-2.csv")
    assert (ratings.matches, ratings.clustered, round(ratings.advantage.high)) == (96, True, -804)
    assert (round(ratings["Zoë"].low), round(ratings["Zoë"].high)) == (1300, 1700)


def test_short_games_that_go_alike_by_chance_are_not_copies(tmp_path):
    one, other = run_file(tmp_path / "1.csv", [0, 1] * 10), run_file(tmp_path / "2.csv", [0, 0, 1, 1] * 5)
    assert rate(one, other).matches == 40


def test_a_rerun_on_the_same_seed_adds_only_the_matches_that_went_otherwise(tmp_path):
    one, other = run_file(tmp_path / "1.csv", range(20)), run_file(tmp_path / "2.csv", [99, *range(1, 25)])
    assert rate(one, other).matches == 26


def test_two_clubs_evenings_with_the_same_few_results_both_count(tmp_path):
    for name in "12":
        (tmp_path / f"{name}.csv").write_text("player1,player2,result\na,b,1\nb,a,0.5\n")
    assert rate(tmp_path.glob("*.csv")).matches == 4


def test_a_file_that_has_grown_is_not_counted_again_with_its_earlier_copy(tmp_path):
    text = "player1,player2,result\n" + "a,b,1\nb,a,0.5\nb,c,0\n" * 4
    (tmp_path / "march.csv").write_text(text)
    (tmp_path / "april.csv").write_text(text + "c,a,1\n")
    assert rate(tmp_path / "march.csv", tmp_path / "april.csv").matches == 13


def test_a_file_with_no_match_adds_nothing(tmp_path):
    empty, other = run_file(tmp_path / "1.csv", []), run_file(tmp_path / "2.csv", range(4))
    assert rate(empty, other) == rate(other)
    with pytest.raises(InputError, match="no finished matches"):
        rate(empty, run_file(tmp_path / "3.csv", []))


def test_files_of_different_games_are_refused(tmp_path):
    with pytest.raises(InputError, match="are of other and tiny"):
        rate(run_file(tmp_path / "1.csv", range(4)), run_file(tmp_path / "2.csv", range(4), "other-1"))


def test_a_users_own_columns_of_the_same_names_are_ignored(tmp_path):
    path = tmp_path / "club.csv"
    path.write_text("match,player,rank,round,role,withdrawn\n1,a,1,final,captain,yes\n1,b,2,final,,\n")
    ratings = rate(path)
    assert (ratings.matches, ratings.withdrawn, ratings.advantage) == (1, (), None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("withdrawn", "other", "line 1: .* without its column 'withdrawn'"),
        ("p000000000002", "2e5", "line 6: '2e5' is not a play"),
        ("p000000000002,tiny-1", "p000000000002,tiny-2", "line 6: the setup differs"),
        ("p000000000002,tiny-1,h1", "p000000000002,tiny-1,h3", "line 6: the player's program differs"),
        (",,3,3,", ",,x,3,", "line 6: 'x' is not a round"),
    ],
)
def test_a_runs_file_that_has_been_spoilt_is_refused_by_its_line(tmp_path, old, new, message):
    path = run_file(tmp_path / "results.csv", range(4))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        rate(path)
